import { max } from "d3";
import type { Plot, Point } from "../../charts/plot";
import { changeName, type GossipRun } from "./model";

/** A large mesh changes its mind thousands of times; a chart has room for this many steps. */
const mostSteps = 1000;

/** The share of beliefs that differ from the truth, in per cent, against the time in seconds. */
function wrongBeliefs({ agreement, timeline: { start, end } }: GossipRun): Point[] {
  const lastOfEachStep = new Map<number, Point>();
  for (const { atMs, wrong, total } of agreement) {
    const step = Math.floor((mostSteps * (atMs - start)) / (end - start));
    lastOfEachStep.set(step, { x: atMs / 1000, y: total ? (100 * wrong) / total : 0 });
  }
  const points = [...lastOfEachStep.values()];
  return [...points, { x: end / 1000, y: points.at(-1)?.y ?? 0 }];
}

export function convergencePlot(run: GossipRun): Plot {
  const { start, end } = run.timeline;
  const points = wrongBeliefs(run);
  const isSettled = (run.report.mesh?.formedMs ?? end) <= start;
  return {
    title: "Convergence",
    note: "A fault makes beliefs wrong. At zero, every node is right about every other.",
    x: { label: "Time (s)", domain: [start / 1000, end / 1000] },
    y: { label: "Wrong beliefs (%)", domain: [0, 1.25 * (max(points, ({ y }) => y) || 1)] },
    series: [
      {
        label: "this run",
        look: { tone: "taut", line: "plain" },
        points: isSettled ? [{ x: start / 1000, y: 0 }, ...points] : points,
        steps: true,
      },
    ],
    flags: run.changes.map((change) => ({ x: change.atMs / 1000, label: changeName(change) })),
    height: 160,
    hidesLegend: true,
    msPerUnit: 1000,
  };
}
