// Figures that the lessons read from a run of the textbook scene.

import type { Scenario } from "taut-sim";
import type { Side, TextbookRun } from "../scenes/textbook/model";
import { type Tally, tally } from "../scenes/textbook/summary";
import { present } from "./readings";

export function side({ sides }: TextbookRun, index: number): Side {
  return present(sides[index], `flow ${index}`);
}

export function tallyOf(run: TextbookRun, index: number): Tally {
  return tally(side(run, index), run.scenario.link);
}

/** L/R. */
export function sendingMs(run: TextbookRun): number {
  const { bytes } = present(side(run, 0).lane.packets[0], "packet");
  return (8 * bytes) / (1000 * present(run.scenario.link?.rateMbps, "rate"));
}

/** The messages that a side sent again, in that order. */
export function resent(run: TextbookRun, index: number): number[] {
  const carried = side(run, index).lane.packets.flatMap(({ messages }) => messages);
  return carried.filter((each) => each.resent).map(({ message }) => message);
}

/** The option for a question whose options are: neither, only the left, only the right, both. */
export function which(run: TextbookRun, holds: (side: Side) => unknown): number {
  return (holds(side(run, 0)) ? 1 : 0) + (holds(side(run, 1)) ? 2 : 0);
}

/** Two scenarios of one flow each, side by side. Each keeps its own settings and drops. */
export function apart(left: Scenario, right: Scenario): Scenario {
  const halves = Object.entries({ left, right });
  return {
    ...left,
    flows: halves.flatMap(([name, { flows = [] }]) => flows.map((flow) => ({ ...flow, name }))),
    actions: halves.flatMap(([flow, { actions = [] }]) =>
      actions.map((action) =>
        action.type === "drop" && !("packet" in action) ? { ...action, flow } : action,
      ),
    ),
  };
}
