// The scenarios of the gossip scene, and how the user's hand changes them.

import { range } from "d3";
import type { Action, Scenario } from "taut-sim";
import { withAction } from "../../sim/scenario";

const warmupMs = 3000;

/** How long a run goes on after the user's latest action. */
const aftermathMs = 12_000;

/** A mesh in which the last node is cut off for a while. */
export function cutOffAndHealed(nodes: number, base: Scenario = {}): Scenario {
  return {
    seed: base.seed ?? 1,
    link: base.link ?? { delayMs: 1 },
    durationMs: 16_000,
    warmupMs,
    mesh: { nodes, joinOverMs: nodes > 16 ? 1000 : 0 },
    actions: [
      { type: "partition", atMs: 4000, nodes: [`n${nodes}`] },
      { type: "heal", atMs: 11_000 },
    ],
  };
}

export function actAt(scenario: Scenario, action: Action, time: number): Scenario {
  const atMs = Math.floor(time);
  const durationMs = Math.max(scenario.durationMs ?? 0, atMs + aftermathMs);
  return withAction({ ...scenario, durationMs }, { ...action, atMs });
}

export function unusedName(names: readonly string[]): string {
  const candidates = range(names.length + 1, 2 * names.length + 2).map((number) => `n${number}`);
  return candidates.find((name) => !names.includes(name)) ?? "";
}
