import type { MeshChange, Scenario, TraceEvent, Views } from "taut-sim";
import { logLines } from "../../sim/describe";
import { complete, moments, ofType, type Packet } from "../../sim/events";
import type { Loader, Run } from "../../state/replay";
import { list } from "../../ui/format";
import type { MeshEvent } from "./beliefs";

export interface GossipRun extends Run {
  /** Every node of the run, those that join later included. */
  readonly names: readonly string[];
  readonly start: Views;
  readonly history: readonly MeshEvent[];
  readonly packets: readonly Packet[];
  /** How many of the nodes have their packets in `packets`. */
  readonly tracedNodes: number;
  readonly agreement: readonly TraceEvent<"agreement">[];
  readonly changes: readonly MeshChange[];
}

export const mostNodes = 200;
const mostPackets = 100_000;

export function countNodes({ mesh, actions = [] }: Scenario): number {
  const first = typeof mesh?.nodes === "number" ? mesh.nodes : (mesh?.nodes.length ?? 0);
  return first + actions.filter(({ type }) => type === "join").length;
}

function resumptions(changes: readonly MeshChange[]): MeshEvent[] {
  return changes.flatMap(({ type, atMs, nodes: [node = ""] }) =>
    type === "resume" ? [{ type, atMs, node }] : [],
  );
}

/** The timeline starts after the warm-up, but never after an action, so that none is missed. */
function startOf({ warmupMs = 0, actions = [] }: Scenario): number {
  return actions.reduce((start, { atMs = 0 }) => Math.min(start, atMs), warmupMs);
}

export const loadGossip: Loader<GossipRun> = async (simulator, { scenario, view }) => {
  if (!scenario.mesh) throw new Error("the gossip scene needs a scenario with a mesh");
  if (countNodes(scenario) > mostNodes + 20) {
    throw new Error(`the page draws meshes of up to ${mostNodes} nodes; taut sim runs larger ones`);
  }
  const fromMs = startOf(scenario);
  const types = ["member", "agreement", "action", "incarnation"] as const;
  const watched = await simulator.call("watch", scenario, { types, fromMs, limit: 500_000 });
  const { events, ...report } = complete(watched.report);

  const changes = report.mesh?.changes ?? [];
  const history = [
    ...events.filter((event) => event.type === "member" || event.type === "action"),
    ...resumptions(changes),
  ].sort((a, b) => a.atMs - b.atMs);
  // A large mesh in turmoil sends millions of packets, so those of only some nodes are traced.
  const everyNth = Math.max(1, Math.ceil(report.packets / mostPackets));
  const nodes = watched.names.filter(
    (_, place) => (place + 1) % Math.min(everyNth, watched.names.length) === 0,
  );
  const sent = await simulator.call("trace", scenario, { types: ["packet"], nodes, fromMs });
  const packets = ofType(complete(sent).events, "packet");
  const stops = moments([...history, ...packets].map(({ atMs }) => atMs));
  const [first] = changes;
  return {
    scenario,
    view,
    report,
    names: watched.names,
    start: watched.views,
    history,
    packets,
    tracedNodes: nodes.length,
    agreement: ofType(events, "agreement"),
    changes,
    timeline: { start: fromMs, end: report.durationMs, stops },
    stillAt: first ? first.atMs + (first.firstSuspicionMs ?? 0) + 100 : fromMs,
    log: () => logLines([...packets, ...events].sort((a, b) => a.atMs - b.atMs)),
  };
};

export function changeName({ type, nodes }: Pick<MeshChange, "type" | "nodes">): string {
  const who = nodes.length > 3 ? `${nodes.length} nodes` : list(nodes);
  const verbs: Partial<Record<MeshChange["type"], string>> = { partition: "cut off", join: "add" };
  return type === "heal" ? "heal" : `${verbs[type] ?? type} ${who}`.trim();
}
