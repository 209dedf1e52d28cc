import { format, range } from "d3";
import type { FlowReport } from "taut-sim";
import { logAxis } from "../../charts/axes";
import { Figure } from "../../charts/figure";
import { type Plot, type Point, plotDrawing, type Series } from "../../charts/plot";
import type { Stage } from "../scene";
import type { Contender, TradeRun } from "./model";

const rarest = 0.001;

/** For each latency, the share of the messages delivered by `time` that took at least as long. */
export function tailPoints({ samples }: Contender, time: number): Point[] {
  const sorted = samples.filter(({ atMs }) => atMs <= time);
  return range(121).flatMap((step) => {
    const share = rarest ** (step / 120);
    const slower = Math.floor(share * sorted.length + 1e-9);
    const sample = sorted[Math.max(0, sorted.length - 1 - slower)];
    return sample && slower > 0 && sample.latencyMs > 0 ? [{ x: sample.latencyMs, y: share }] : [];
  });
}

function tailPlot(
  contenders: readonly Contender[],
  time: number,
  open?: (flow: FlowReport) => void,
): Plot {
  const whole = contenders.flatMap((each) => tailPoints(each, Number.POSITIVE_INFINITY));
  const series = contenders.map((each): Series => {
    const points = tailPoints(each, time);
    const marked = points.filter(({ y }) => Math.abs(y - 0.01) < 1e-9);
    return {
      label: each.label,
      look: each.look,
      points,
      marked,
      onClick: open && (() => open(each.report)),
    };
  });
  return {
    title: "The slow tail",
    note: "Further left is better, and the marks are the p99. Play the run to watch it fill in.",
    x: logAxis(
      "Latency (ms)",
      whole.map(({ x }) => x),
    ),
    y: {
      label: "Messages at least this slow",
      domain: [rarest, 1],
      log: true,
      ticks: [0.001, 0.01, 0.1, 1],
      format: format("~%"),
    },
    series,
  };
}

/** The distribution of the messages delivered so far, which fills in as the run plays. */
export function tailChart(signal: AbortSignal, open?: (flow: FlowReport) => void): Stage<TradeRun> {
  const figure = new Figure("latency-tail", signal);
  let run: TradeRun | undefined;
  return {
    node: figure.node,
    show(shown) {
      run = shown;
    },
    seek(time) {
      if (run) figure.show(plotDrawing(tailPlot(run.contenders, time, open)));
    },
  };
}
