// What is known at the moment from which a run goes on, before any more of it is simulated. With
// this a click shows at once, even where the simulation has first to catch up with the playhead.

import type { Action, MeshChange, Scenario, TraceEvent } from "taut-sim";

export function nodesOf(action: Action): string[] {
  if ("node" in action) return [action.node];
  if (action.type === "partition") return [...action.nodes];
  if (action.type === "cut" || action.type === "mend") return [action.from, action.to];
  return action.type === "link" ? [action.from ?? [], action.to ?? []].flat() : [];
}

/** Only the simulator can say when, or on which network, the others take effect. */
function isPlain(action: Action): boolean {
  return (
    !action.spreadMs && !action.flow && !(action.type === "heal" && action.when === "suspected")
  );
}

/** The events of all the actions at one time, or none. */
export function actionsAt({ actions = [] }: Scenario, atMs: number): TraceEvent<"action">[] {
  const due = actions.filter((action) => (action.atMs ?? 0) === atMs);
  return (due.every(isPlain) ? due : []).map((action) => ({
    type: "action",
    atMs,
    action: action.type,
    nodes: nodesOf(action),
    ...(action.type === "link" && action.loss !== undefined && { loss: action.loss }),
    ...("oneWay" in action && action.oneWay && { oneWay: true }),
  }));
}

/** The report's changes as they stood at `knownMs`, followed by those that begin then. */
export function changesAt(
  earlier: readonly MeshChange[],
  beginning: readonly TraceEvent<"action">[],
  knownMs: number,
): MeshChange[] {
  const kept = earlier
    .filter(({ atMs }) => atMs < knownMs)
    .map((change) => {
      const ifPast = (after: number | null): number | null =>
        after !== null && change.atMs + after < knownMs ? after : null;
      return {
        ...change,
        firstSuspicionMs: ifPast(change.firstSuspicionMs),
        firstDeathMs: ifPast(change.firstDeathMs),
        agreedMs: ifPast(change.agreedMs),
      };
    });
  const unmeasured = { firstSuspicionMs: null, firstDeathMs: null, agreedMs: null };
  const begun = beginning.flatMap(({ action: type, nodes, atMs }) =>
    type === "link" || type === "drop" || type === "send"
      ? []
      : { type, nodes, atMs, ...unmeasured },
  );
  return [...kept, ...begun];
}
