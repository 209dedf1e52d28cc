// The four charts, as plain data.

import { groups, max, range, sort } from "d3";
import type { Axis } from "../../charts/axes";
import type { Plot, Point, Series } from "../../charts/plot";
import type { CongestionRun } from "./model";
import { byTime, fairness, goodput, queueing, type Racer, type Sample } from "./racer";
import { isCut } from "./reasons";
import { rateAt } from "./setup";

/** A delivery that fills a hole releases much at once, so rates are means over this long. */
export const smoothingMs = 1000;

const limit = { tone: "ink", line: "thin" } as const;

function plot(
  run: CongestionRun,
  title: string,
  label: string,
  series: Series[],
  top?: number,
): Plot {
  const highest = max(series, ({ points }) => max(points, ({ y }) => y)) || 1;
  const x: Axis = { label: "Time (s)", domain: [0, run.timeline.end / 1000] };
  return {
    title,
    x,
    y: { label, domain: [0, top ?? 1.08 * highest] },
    series: series.filter(({ points }) => points.length > 0),
    height: 150,
    left: 40,
    msPerUnit: 1000,
  };
}

function traced(racer: Racer, value: (sample: Sample) => number | null): Series {
  const points = racer.samples.flatMap((sample) => {
    const y = value(sample);
    return y === null ? [] : { x: sample.atMs / 1000, y };
  });
  return { label: racer.label, look: racer.look, points };
}

/** Something that follows the link's rate, which actions may change. */
function ofLink(run: CongestionRun, label: string, value: (rateMbps: number) => number): Series {
  const { scenario, timeline } = run;
  const times = sort([0, ...(scenario.actions ?? []).map(({ atMs = 0 }) => atMs), timeline.end]);
  const points = times
    .filter((time) => rateAt(scenario, time) > 0 && !scenario.link?.capacity)
    .map((time) => ({ x: time / 1000, y: value(rateAt(scenario, time)) }));
  return { label, look: limit, points, steps: true };
}

export function windowPlot(run: CongestionRun, seek?: (time: number) => void): Plot {
  const cuts = run.racers.flatMap(({ changes, samples }) =>
    changes.filter(isCut).flatMap(({ atMs }): Point[] => {
      const before = samples[byTime.right(samples, atMs) - 1];
      const onClick = seek && (() => seek(atMs));
      return before ? [{ x: atMs / 1000, y: before.windowBytes / 1000, onClick }] : [];
    }),
  );
  const mostMarked = 60;
  return plot(run, "Window", "May be in flight (kB)", [
    ...run.racers.map((racer) => traced(racer, ({ windowBytes }) => windowBytes / 1000)),
    {
      label: "cut after a loss",
      look: { tone: "loss", shape: "cross" },
      points: cuts.length <= mostMarked ? cuts : [],
    },
  ]);
}

export function ratePlot(run: CongestionRun): Plot {
  return plot(run, "Rate", "Delivered in the last second (Mbit/s)", [
    ...run.racers.map((racer) =>
      traced(racer, ({ atMs }) => goodput(racer, atMs - smoothingMs, atMs)),
    ),
    ofLink(run, "the link", Number),
  ]);
}

export function queuePlot(run: CongestionRun): Plot {
  const { racers, isShared, scenario } = run;
  const instants = sort(
    groups(
      racers.flatMap(({ samples }) => samples),
      ({ atMs }) => atMs,
    ),
    ([atMs]) => atMs,
  );
  const one: Series = {
    label: "the queue",
    look: { tone: "muted", line: "plain" },
    points: instants.flatMap(([atMs, samples]) => {
      const y = queueing(samples);
      return y === undefined ? [] : { x: atMs / 1000, y };
    }),
  };
  const queueBits = 8 * (scenario.link?.queueBytes ?? 0);
  return plot(run, "Queue", "Wait at the bottleneck (ms)", [
    ...(isShared ? [one] : racers.map((racer) => traced(racer, ({ queueMs }) => queueMs))),
    ofLink(run, "full", (rateMbps) => queueBits / (1000 * rateMbps)),
  ]);
}

/** Jain's index over the last second, among the flows that sent flat out for all of it. */
export function fairnessAt({ racers }: CongestionRun, time: number): number | undefined {
  const from = time - smoothingMs;
  const rivals = racers.filter(
    ({ isGreedy, startMs, stopMs }) => isGreedy && startMs <= from && time <= stopMs,
  );
  return fairness(rivals.map((racer) => goodput(racer, from, time)));
}

export function fairnessPlot(run: CongestionRun): Plot {
  const times = run.isShared ? range(run.sampleMs, run.timeline.end + 1, run.sampleMs) : [];
  const points = times.flatMap((time) => {
    const y = fairnessAt(run, time);
    return y === undefined ? [] : { x: time / 1000, y };
  });
  const series: Series = {
    label: "1 is equal shares, 1/n is all to one",
    look: { tone: "ink", line: "plain" },
    points,
  };
  const label = points.length > 0 ? "Jain's index of those rates" : "No two flows compete here";
  return plot(run, "Fairness", label, [series], 1.05);
}
