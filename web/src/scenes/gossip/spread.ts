import { max, range } from "d3";
import type { MeshChange, Scenario } from "taut-sim";
import { axisHeight, drawBottomAxis, rightMargin } from "../../charts/axes";
import type { Drawing } from "../../charts/figure";
import { drawLegend, type Key } from "../../charts/legend";
import { shapeClass, shapePath, translate } from "../../charts/marks";
import { percentile } from "../../charts/percentile";
import { withLaterSeed } from "../../sim/scenario";
import { seconds } from "../../ui/format";
import { changeName, countNodes } from "./model";

/** One time after one change, in the run that is shown and in runs with other seeds. */
export interface Spread {
  readonly label: string;
  readonly own: number | null;
  readonly others: readonly number[];
  /** In how many other runs it did not happen. */
  readonly missed: number;
}

const mostChanges = 3;
const rowHeight = 40;
const measures = [
  { key: "firstSuspicionMs", name: "first suspicion" },
  { key: "firstDeathMs", name: "first death" },
  { key: "agreedMs", name: "all agree" },
] as const;
const thisRun: Key = { label: "this run", look: { tone: "ink", shape: "diamond" } };
const otherRun: Key = { label: "another seed", look: { tone: "taut", shape: "circle" } };

/** The same scenario with other luck. Larger meshes get fewer runs, to finish in seconds. */
export function otherSeeds(scenario: Scenario): Scenario[] {
  const runs = Math.max(8, Math.min(50, Math.round(1000 / countNodes(scenario))));
  return range(1, runs + 1).map((steps) => withLaterSeed(scenario, steps));
}

export function spreads(
  own: readonly MeshChange[],
  others: readonly (readonly MeshChange[])[],
): Spread[] {
  const all = own.map((change, index) =>
    measures.flatMap(({ key, name }) => {
      const times = others.flatMap((changes) => changes[index]?.[key] ?? []).sort((a, b) => a - b);
      const label = `After “${changeName(change)}”, ${name}`;
      if (change[key] === null && times.length === 0) return [];
      return [{ label, own: change[key], others: times, missed: others.length - times.length }];
    }),
  );
  return all.slice(-mostChanges).flat();
}

function caption({ label, others, missed }: Spread, isWide: boolean): string {
  const median = `${label}: median ${seconds(percentile(others, 0.5))}`;
  if (others.length === 0) return label;
  return missed > 0 ? `${median}, ${isWide ? `not in ${missed} runs` : `${missed} never`}` : median;
}

export function spreadDrawing(rows: readonly Spread[]): Drawing {
  return {
    title: "Was that luck?",
    note:
      rows.length > 0
        ? "The same actions, run with other seeds."
        : "Crash or cut off a node to see.",
    draw(svg, width) {
      const frame = {
        left: 8,
        right: width - rightMargin,
        top: 0,
        bottom: rows.length * rowHeight + 4,
      };
      const latest = max(rows.flatMap(({ own, others }) => [own ?? 0, ...others])) || 1000;
      const axis = {
        label: "Time after the action (s)",
        domain: [0, (latest * 1.05) / 1000],
      } as const;
      const x = drawBottomAxis(svg, axis, frame);
      rows.forEach((row, index) => {
        const group = svg.append("g").attr("transform", translate(0, index * rowHeight));
        group
          .append("text")
          .attr("class", "halo")
          .attr("y", 14)
          .text(caption(row, width > 420));
        group
          .selectAll("circle")
          .data(row.others)
          .join("circle")
          .attr("class", `${shapeClass(otherRun.look)} faint`)
          .attr("r", 3.5)
          .attr("transform", (time, i) => translate(x(time / 1000), 25 + (i % 3) * 4));
        if (row.own === null) return;
        group
          .append("path")
          .attr("class", shapeClass(thisRun.look))
          .attr("d", shapePath("diamond", 110))
          .attr("transform", translate(x(row.own / 1000), 29));
      });
      svg.attr("height", drawLegend(svg, [thisRun, otherRun], width, frame.bottom + axisHeight));
      return undefined;
    },
    rows: () =>
      rows.flatMap(({ label, own, others }) => [
        { measure: label, run: thisRun.label, "Time (ms)": own ?? undefined },
        ...others.map((time) => ({ measure: label, run: otherRun.label, "Time (ms)": time })),
      ]),
  };
}
