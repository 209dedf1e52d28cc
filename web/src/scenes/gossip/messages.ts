// The application's messages in a mesh, and the routes that they take.

import type { Flow, Scenario } from "taut-sim";
import { routeWords } from "../../sim/describe";
import { count, ms } from "../../ui/format";
import type { Direction, MeshState } from "./beliefs";
import type { GossipRun } from "./model";

/** A flow between two nodes of the mesh. */
export type MeshFlow = Flow & Direction<string>;

export function meshFlows({ flows = [] }: Scenario): MeshFlow[] {
  return flows.filter((flow): flow is MeshFlow => flow.from !== undefined && flow.to !== undefined);
}

const name = "messages";

export function withoutMessages(scenario: Scenario): Scenario {
  return { ...scenario, flows: (scenario.flows ?? []).filter((flow) => flow.name !== name) };
}

/** A stream that is slow enough to follow by eye, and starts once the mesh has formed. */
export function withMessages(scenario: Scenario, from: string, to: string): Scenario {
  const { flows = [] } = withoutMessages(scenario);
  const workload = { type: "stream", perSecond: 8, bytes: 32, startMs: 1500 } as const;
  return { ...scenario, flows: [...flows, { name, from, to, workload }] };
}

export function sendsMessages(scenario: Scenario, from: string, to: string): boolean {
  return meshFlows(scenario).some(
    (flow) => flow.name === name && flow.from === from && flow.to === to,
  );
}

/** The nodes that a flow's packets pass, from end to end. Nothing, while its sender is down. */
export function wayOf({ from, to }: Direction<string>, state: MeshState): string[] {
  return state.isUp(state.place(from)) ? [from, ...state.route(from, to), to] : [];
}

const mostTold = 2;

export function routesVerdict(scenario: Scenario, state: MeshState): string {
  const ways = meshFlows(scenario).map((flow) => wayOf(flow, state));
  const sentences = ways
    .filter((way) => way.length > 0)
    .map((way) => `${way[0]} sends to ${way.at(-1)} ${routeWords(way.slice(1, -1))}.`);
  return [...new Set(sentences)].slice(0, mostTold).join(" ");
}

export function deliveryNotes({ scenario, report }: GossipRun): string[] {
  return meshFlows(scenario).flatMap(({ name: own, from, to }) => {
    const flow = report.flows.find((each) => each.name === own);
    if (!flow) return [];
    const { sent, delivered } = flow.messages;
    return `Of ${count(sent, "message")} from ${from} to ${to}, ${delivered.toLocaleString("en")} arrived, and the longest pause was ${ms(flow.longestGapMs)}.`;
  });
}
