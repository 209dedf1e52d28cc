// The scenarios of the textbook scene, and how its controls change them.

import type { Action, Flow, Scenario, Transport } from "taut-sim";
import { fixedWindow, isTaut, isTextbook, withFlows } from "../../sim/scenario";

export type Protocol = "stopAndWait" | "goBackN" | "selectiveRepeat" | "taut" | "tcp";

/** What both sides have in common, as far as their protocols have it at all. */
export interface Terms {
  readonly windowPackets: number;
  readonly sequenceSpace: number;
  readonly timeoutMs: number;
}

/** So many sequence numbers that they never wrap. */
export const plenty = 65_536;
const usual: Terms = { windowPackets: 4, sequenceSpace: plenty, timeoutMs: 80 };

function transport(type: Protocol, terms: Terms): Transport {
  const { windowPackets, sequenceSpace, timeoutMs } = terms;
  if (type === "tcp") return { type };
  if (type === "taut") return { type, windowPackets };
  if (type === "stopAndWait") return { type, timeoutMs, sequenceSpace: Math.min(2, sequenceSpace) };
  return { type, ...terms };
}

export function protocolOf({ transport }: Flow): string {
  return transport?.type ?? "taut";
}

function slides(flow: Flow): boolean {
  return protocolOf(flow) !== "stopAndWait";
}

/** The terms that some flow has. Stop-and-wait's own count only where no other has any. */
export function termsOf({ flows = [] }: Scenario): Partial<Terms> {
  const taught = flows.filter(isTextbook);
  const windowPackets = flows.filter(slides).map(fixedWindow).find(Boolean);
  const { timeoutMs, sequenceSpace } = (taught.find(slides) ?? taught[0])?.transport ?? {};
  return {
    ...(windowPackets && { windowPackets }),
    ...(timeoutMs && { timeoutMs }),
    ...(sequenceSpace && { sequenceSpace }),
  };
}

export function withTerms(scenario: Scenario, changed: Partial<Terms>): Scenario {
  return withFlows(scenario, (flow) => {
    if (isTextbook(flow)) {
      const { type, ...own } = flow.transport;
      return { ...flow, transport: transport(type, { ...usual, ...own, ...changed }) };
    }
    const { windowPackets } = changed;
    if (!isTaut(flow) || !windowPackets) return flow;
    return { ...flow, transport: { ...flow.transport, congestion: "fixed", windowPackets } };
  });
}

export function withProtocol(scenario: Scenario, index: number, type: Protocol): Scenario {
  const { flows = [] } = scenario;
  const terms = { ...usual, ...termsOf(scenario) };
  // Stop-and-wait's two numbers would break any window.
  if (!flows.filter(isTextbook).some(slides)) terms.sequenceSpace = plenty;
  return withFlows(scenario, (flow) =>
    flow === flows[index] ? { ...flow, transport: transport(type, terms) } : flow,
  );
}

/** With its headers a packet is 1,000 B, and takes the link 10 ms. The application keeps up. */
export function sideBySide(
  protocols: readonly Protocol[],
  { messages = 8, ...terms }: Partial<Terms> & { messages?: number },
  ...actions: readonly Action[]
): Scenario {
  const flows = protocols.map(
    (type, index): Flow => ({
      name: index === 0 ? "left" : "right",
      transport: transport(type, { ...usual, ...terms }),
      workload: { type: "stream", perSecond: 100, bytes: 959, messages },
    }),
  );
  const link = { delayMs: 20, rateMbps: 0.8 };
  return { durationMs: 10_000, link, lossBy: "message", flows, actions };
}

export function lose(message: number): Action {
  return { type: "drop", message, nth: 1 };
}

/** Of the receiver's packets, counted from 1. */
export function loseAck(nth: number): Action {
  return { type: "drop", from: "receiver", nth };
}

const pipelined = ["goBackN", "selectiveRepeat"] as const;

export const cases = {
  "A lost packet": sideBySide(pipelined, {}, lose(2)),
  "A lost ack": sideBySide(pipelined, {}, loseAck(2)),
  "One at a time": sideBySide(["stopAndWait", "goBackN"], { messages: 5 }),
  "A hasty timer": sideBySide(pipelined, { timeoutMs: 40, messages: 6 }),
  "Too few numbers": sideBySide(
    pipelined,
    { windowPackets: 3, sequenceSpace: 4, messages: 6 },
    ...[1, 2, 3].map(loseAck),
  ),
} as const;
