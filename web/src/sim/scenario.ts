// Reading and changing scenarios. Nothing here alters its argument.

import type {
  Action,
  Flow,
  Link,
  MessageClass,
  Scenario,
  TautSettings,
  TautTransport,
  TcpTransport,
  TextbookTransport,
} from "taut-sim";

export function isTcp(flow: Flow): flow is Flow & { transport: TcpTransport } {
  return flow.transport?.type === "tcp";
}

export function isTaut(flow: Flow): flow is Flow & { transport?: TautTransport } {
  return (flow.transport?.type ?? "taut") === "taut";
}

export function isTextbook(flow: Flow): flow is Flow & { transport: TextbookTransport } {
  return ["stopAndWait", "goBackN", "selectiveRepeat"].includes(flow.transport?.type ?? "");
}

export function tautFlow(scenario: Scenario): Flow | undefined {
  return scenario.flows?.find(isTaut);
}

export function tautSettings(flow: Flow | undefined): TautSettings {
  return (flow && isTaut(flow) && flow.transport) || {};
}

/** The window, where it is a setting and does not follow the link. */
export function fixedWindow(flow: Flow): number | undefined {
  if (isTextbook(flow)) return flow.transport.windowPackets ?? 1;
  const { congestion, windowPackets } = tautSettings(flow);
  return congestion === "adaptive" ? undefined : windowPackets;
}

export function flowFloor(flow: Flow | undefined): number | undefined {
  return flow && isTcp(flow) ? flow.transport.rtoFloorMs : tautSettings(flow).rtoFloorMs;
}

export function isTuned(flow: Flow | undefined): boolean {
  return flow !== undefined && isTcp(flow) && flow.transport.tuned === true;
}

export function mostCopies({ flows = [] }: Scenario): number {
  return Math.max(1, ...flows.map(({ copies = 1 }) => copies));
}

/** The same scenario with other luck. */
export function withLaterSeed(scenario: Scenario, steps = 1): Scenario {
  return { ...scenario, seed: ((scenario.seed ?? 0) + steps) % 2 ** 53 };
}

export function withLink(scenario: Scenario, link: Link): Scenario {
  return { ...scenario, link: { ...scenario.link, ...link } };
}

export function withFlows(scenario: Scenario, change: (flow: Flow) => Flow): Scenario {
  return { ...scenario, flows: (scenario.flows ?? []).map(change) };
}

export function withClass(scenario: Scenario, messageClass: MessageClass): Scenario {
  return withFlows(scenario, (flow) => {
    if (!isTaut(flow)) return flow;
    const workload = { ...flow.workload, class: messageClass };
    // An unreliable request may never be answered, so its sender has to give up some time.
    if (workload.type === "requestReply" && messageClass === 0) workload.giveUpMs ||= 500;
    return { ...flow, workload };
  });
}

/** A flow that runs over another's connection, or over a mesh, has no transport to set. */
function hasOwnTaut(flow: Flow): boolean {
  return isTaut(flow) && !flow.over && !flow.from;
}

export function withTaut(scenario: Scenario, keys: TautSettings): Scenario {
  return withFlows(scenario, (flow) =>
    hasOwnTaut(flow) ? { ...flow, transport: { ...tautSettings(flow), ...keys } } : flow,
  );
}

/** With no `windowPackets`, taut adapts, under the simulator's own cap on the window. */
export function withWindow(scenario: Scenario, windowPackets: number | undefined): Scenario {
  return withFlows(scenario, (flow) => {
    if (!hasOwnTaut(flow)) return flow;
    const { windowPackets: _, congestion: __, ...transport } = tautSettings(flow);
    return { ...flow, transport: { ...transport, ...(windowPackets && { windowPackets }) } };
  });
}

/** Leaves out the floor and the congestion controller, so that they are that kind's own. */
export function withTcp(scenario: Scenario, tuned: boolean): Scenario {
  return withFlows(scenario, (flow) =>
    isTcp(flow)
      ? { ...flow, transport: { type: "tcp", tuned, timestamps: flow.transport.timestamps } }
      : flow,
  );
}

export function withAction(scenario: Scenario, action: Action): Scenario {
  return { ...scenario, actions: [...(scenario.actions ?? []), action] };
}

export function withoutActions(
  scenario: Scenario,
  unwanted: (action: Action) => boolean,
): Scenario {
  return { ...scenario, actions: (scenario.actions ?? []).filter((action) => !unwanted(action)) };
}

export function withoutPacketDrop(scenario: Scenario, id: string): Scenario {
  return withoutActions(scenario, (action) => "packet" in action && action.packet === id);
}
