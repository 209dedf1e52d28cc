import type { FlowReport } from "taut-sim";
import { Figure } from "../../charts/figure";
import { plotDrawing } from "../../charts/plot";
import type { Stage } from "../scene";
import type { TradeRun } from "./model";
import { tailPlot } from "./plots";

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
