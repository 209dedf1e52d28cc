// What the user can do to the mesh, and when.

import type { Action, Scenario } from "taut-sim";
import type { MeshState } from "./beliefs";
import { latterHalf, mostNodesWithJoins, unusedName } from "./roster";

/** The node that is picked, and the far end of the link that is picked. */
export interface Target {
  readonly node: string;
  readonly peer: string;
}

export interface Deed {
  readonly label: string;
  /** Whether doing it twice means more than doing it once. */
  readonly repeats?: boolean;
  /** `scenario` is the latest, which may hold actions that `state` does not show yet. */
  actions(target: Target, state: MeshState, scenario: Scenario): Action[];
  isPossible(place: number, state: MeshState, peer: number): boolean;
}

const pauseMs = 1500;

function present(state: MeshState): string[] {
  return state.names.filter((_, place) => state.status[place] !== "absent");
}

export const nodeDeeds: readonly Deed[] = [
  {
    label: "Crash",
    actions: ({ node }) => [{ type: "crash", node }],
    isPossible: (place, state) => state.isUp(place),
  },
  {
    label: `Pause ${pauseMs / 1000} s`,
    actions: ({ node }) => [{ type: "pause", node, forMs: pauseMs }],
    isPossible: (place, state) => state.status[place] === "running",
  },
  {
    label: "Restart",
    actions: ({ node }) => [{ type: "restart", node }],
    isPossible: (place, state) => state.status[place] !== "absent",
  },
  {
    label: "Cut off",
    actions: ({ node }) => [{ type: "partition", nodes: [node] }],
    isPossible: (place, state) => state.isUp(place) && state.side[place] === 0,
  },
  {
    label: "Split in two",
    actions: (_, state) => [{ type: "partition", nodes: latterHalf(present(state)) }],
    isPossible: (_, state) => !state.isSplit && present(state).length > 1,
  },
  {
    label: "Heal",
    actions: () => [{ type: "heal" }],
    isPossible: (_, state) => state.isSplit,
  },
  {
    label: "Add a node",
    repeats: true,
    actions: ({ node }, _, scenario) => [{ type: "join", node: unusedName(scenario), via: node }],
    isPossible: (place, state) => state.isUp(place) && state.names.length < mostNodesWithJoins,
  },
];

function bothWays({ node, peer }: Target, loss: number): Action[] {
  return [
    { type: "link", from: node, to: peer, loss },
    { type: "link", from: peer, to: node, loss },
  ];
}

function isLink(place: number, state: MeshState, peer: number): boolean {
  return place !== peer && [place, peer].every((end) => state.status[end] !== "absent");
}

export const linkDeeds: readonly Deed[] = [
  {
    label: "Cut one way",
    actions: (target) => bothWays(target, 1).slice(0, 1),
    isPossible: (place, state, peer) => isLink(place, state, peer) && !state.isCut(place, peer),
  },
  {
    label: "Cut both ways",
    actions: (target) => bothWays(target, 1),
    isPossible: (place, state, peer) =>
      isLink(place, state, peer) && !(state.isCut(place, peer) && state.isCut(peer, place)),
  },
  {
    label: "Mend",
    actions: ({ node, peer }, _, { link, actions = [] }) => [
      // A file may have cut it with an action of its own.
      ...(actions.some(({ type }) => type === "cut")
        ? [{ type: "mend", from: node, to: peer } as const]
        : []),
      ...bothWays({ node, peer }, link?.loss ?? 0),
    ],
    isPossible: (place, state, peer) => state.isCut(place, peer) || state.isCut(peer, place),
  },
];
