// The charts of the sweeps, as plain data.

import { max } from "d3";
import type { FlowReport, Scenario } from "taut-sim";
import { type Axis, logAxis } from "../../charts/axes";
import type { Look } from "../../charts/marks";
import type { Plot, Point, Series } from "../../charts/plot";
import { identify, looks } from "../../sim/identity";
import { list, ms, percent } from "../../ui/format";
import type { MeasuredTransport, Measurement } from "./measured";
import { type Outcome, spikyLink } from "./sweeps";

export type OpenP99 = (scenario: Scenario, flow: FlowReport) => void;
type Reading = (flow: FlowReport) => number | null | undefined;

const p99: Reading = (flow) => flow.latencyMs?.p99;
const lossAxis: Axis = { label: "Loss in each direction (%)", domain: [0, 20] };
const floorAxis: Axis = {
  label: "taut's floor (ms)",
  domain: [1, 100],
  log: true,
  ticks: [1, 2, 5, 10, 25, 50, 100],
};

const measuredKeys: Record<MeasuredTransport, { label: string; look: Look }> = {
  taut: { label: "taut, measured", look: looks.taut },
  repair: { label: "taut with repair, measured", look: looks.repair },
  tcp: { label: "Linux TCP, measured", look: looks.tcp },
  tuned: { label: "Tuned Linux TCP, measured", look: looks.tuned },
  enet: { label: "ENet, measured", look: { tone: "enet", shape: "star" } },
};

function heights(series: readonly Series[]): number[] {
  return series.flatMap(({ points }) => points.map(({ y }) => y));
}

function axisFromZero(label: string, series: readonly Series[]): Axis {
  return { label, domain: [0, 1.1 * (max(heights(series)) || 1)] };
}

function sweptSeries(
  outcomes: readonly Outcome[],
  read: Reading,
  scale = 1,
  open?: OpenP99,
): Series[] {
  const scenario = outcomes[0]?.scenario ?? {};
  return (scenario.flows ?? []).map((flow, index) => {
    const runs = outcomes.flatMap(({ value, scenario, report }) => {
      const own = report.flows[index];
      const y = own && read(own);
      return own && typeof y === "number"
        ? [{ point: { x: value * scale, y }, scenario, own }]
        : [];
    });
    const series = { ...identify(flow, scenario), points: runs.map(({ point }) => point) };
    const onClick = (point: Point): void => {
      const run = runs.find((each) => each.point === point);
      if (run) open?.(run.scenario, run.own);
    };
    return open ? { ...series, onClick } : series;
  });
}

function measuredSeries(measurements: readonly Measurement[], key: "p99" | "wire"): Series[] {
  return Object.entries(measuredKeys).flatMap(([transport, { label, look }]) => {
    const points = measurements
      .filter(
        (each) => each.transport === transport && each.loss <= 0.2 && Number.isFinite(each[key]),
      )
      .map((each) => ({ x: each.loss * 100, y: each[key] }));
    const hollow: Look = { tone: look.tone, shape: look.shape ?? "circle", hollow: true };
    return points.length > 0 ? [{ label, look: hollow, points }] : [];
  });
}

function measuredNote(measurements: readonly Measurement[]): string {
  if (measurements.length === 0)
    return "Lower is better. All simulated: nothing was measured with these settings.";
  const stalled = measurements
    .filter((each) => each.p99 === Number.POSITIVE_INFINITY)
    .map(
      ({ transport, loss }) =>
        ` ${measuredKeys[transport].label}, has no p99 at ${percent(loss)}: it stalled.`,
    );
  return `Lines are simulated. Outlines were measured on real sockets.${stalled.join("")}`;
}

export function p99Plot(
  outcomes: readonly Outcome[],
  measured: readonly Measurement[],
  open: OpenP99,
): Plot {
  const series = [...sweptSeries(outcomes, p99, 100, open), ...measuredSeries(measured, "p99")];
  return {
    title: "What taut buys: p99 against loss",
    note: measuredNote(measured),
    x: lossAxis,
    y: logAxis("p99 latency (ms)", heights(series)),
    series,
  };
}

export function wirePlot(outcomes: readonly Outcome[], measured: readonly Measurement[]): Plot {
  const simulated = sweptSeries(outcomes, (flow) => flow.wire.ratio, 100);
  const series = [...simulated, ...measuredSeries(measured, "wire")];
  return {
    title: "What it pays: bytes on the wire",
    note: "IP bytes in both directions. Lower is better: this is the price of repair.",
    x: lossAxis,
    y: axisFromZero("Bytes sent for each byte delivered", series),
    series,
  };
}

/** Says on which of the swept links the first series has the higher p99. */
export function whereItLoses([ours, rival]: readonly Series[]): string {
  if (!ours || !rival) return "This needs a taut flow and a TCP flow.";
  const lost = ours.points.filter(({ x, y }) =>
    rival.points.some((point) => point.x === x && point.y < y),
  );
  if (lost.length === 0)
    return "With these settings its p99 is never the higher one. Raise the floor to see it lose.";
  const delays = list(lost.map(({ x }) => x));
  return `Its p99 is the higher one at ${delays} ms each way. On a short link the floor is many round trips.`;
}

export function delayPlot(outcomes: readonly Outcome[], open: OpenP99): Plot {
  const series = sweptSeries(outcomes, p99, 1, open);
  return {
    title: "Where taut loses: short links",
    note: whereItLoses(series),
    x: { label: "One-way delay (ms)", domain: [0.25, 20], log: true },
    y: logAxis("p99 latency (ms)", heights(series)),
    series,
  };
}

export function floorLatencyPlot(outcomes: readonly Outcome[], open: OpenP99): Plot {
  const { delayMs, jitterMs, spikeMs, everyMs, loss } = spikyLink;
  const series = sweptSeries(outcomes, p99, 1, open);
  return {
    title: "A lower floor recovers sooner…",
    note: `A link of ${delayMs} ± ${ms(jitterMs)} and ${percent(loss)} loss, whose delay jumps to ${ms(spikeMs)} every ${ms(everyMs)}.`,
    x: floorAxis,
    y: axisFromZero("p99 latency (ms)", series),
    series,
    hidesLegend: true,
  };
}

export function floorWastePlot(outcomes: readonly Outcome[]): Plot {
  const series = sweptSeries(
    outcomes,
    (flow) => (1000 * flow.retransmits) / (flow.messages.sent || 1),
  );
  return {
    title: "…and mistakes jitter for loss",
    note: "The same link with no loss. A floor under its slowest round trip resends what was only late.",
    x: floorAxis,
    y: axisFromZero("Needless resends per 1,000 requests", series),
    series,
    hidesLegend: true,
  };
}
