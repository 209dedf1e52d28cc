// A scenario's actions in words.

import type { Action, Link, TraceEvent } from "taut-sim";
import { count, list, ms, ordinal, percent } from "../ui/format";

const linkWords: Record<keyof Link, (value: number) => string> = {
  delayMs: (value) => `a delay of ${ms(value)}`,
  jitterMs: (value) => `± ${ms(value)} of jitter`,
  loss: (value) => `${percent(value)} loss`,
  fadeMs: (value) => (value > 0 ? `fades of ${ms(value)}` : "no fades"),
  duplicate: (value) => `${percent(value)} duplicates`,
  corrupt: (value) => `${percent(value)} damage`,
  rateMbps: (value) => (value > 0 ? `a rate of ${value} Mbit/s` : "no limit to its rate"),
  queueBytes: (value) => `a queue of ${value} B`,
  mtu: (value) => (value > 0 ? `packets of at most ${value} B` : "no limit to a packet's size"),
};

function linkChange(link: Link, [from, to]: readonly string[]): string {
  const changes = (Object.keys(linkWords) as (keyof Link)[]).flatMap((key) => {
    const value = link[key];
    return value === undefined ? [] : linkWords[key](value);
  });
  const subject = from ? `the link from ${from} to ${to}` : "every link";
  return changes.length > 0 ? `${subject} now has ${list(changes)}` : `${subject} changes`;
}

function drop(action: Action | undefined): string {
  if (action?.type !== "drop" || "packet" in action) return "a chosen packet is to be dropped";
  const { nth, count: many = 1, from } = action;
  const next = many === 1 ? "next packet" : `next ${count(many, "packet")}`;
  const cargo = "message" in action ? ` with message ${action.message}` : "";
  return `drop the ${nth ? `${ordinal(nth)} packet` : next}${cargo}${from ? ` from ${from}` : ""}`;
}

/** The event has only the type and the nodes. The rest is in the `action` that caused it. */
export function actionWords(event: TraceEvent<"action">, action: Action | undefined): string {
  const who = list(event.nodes);
  switch (event.action) {
    case "send":
      return "send a message";
    case "link":
      return linkChange(action?.type === "link" ? action : {}, event.nodes);
    case "partition":
      return `a partition cuts off ${who}`;
    case "heal":
      return "heal every partition";
    case "pause":
      return `pause ${who}${action?.type === "pause" ? ` for ${ms(action.forMs)}` : ""}`;
    case "cut":
    case "mend": {
      const isOneWay = action && "oneWay" in action && action.oneWay;
      return `${event.action} the link ${isOneWay ? `from ${event.nodes.join(" to ")}` : `between ${who}`}`;
    }
    case "move":
      return `move ${who} to a new address`;
    case "drop":
      return drop(action);
    default:
      return `${event.action} ${who}`;
  }
}

/** Finds the action behind each event of a trace, given in order. */
export function actionFinder(
  actions: readonly Action[],
): (event: TraceEvent<"action">) => Action | undefined {
  const keyOf = (type: string, flow: string | undefined, atMs: number): string =>
    `${type} ${flow} ${atMs.toFixed(6)}`;
  const timed = new Map<string, Action[]>();
  const spread = actions.filter(({ spreadMs }) => spreadMs);
  for (const action of actions.filter(({ spreadMs }) => !spreadMs).reverse()) {
    const key = keyOf(action.type, action.flow, action.atMs ?? 0);
    if (!timed.get(key)?.push(action)) timed.set(key, [action]);
  }

  return (event) => {
    const exact = timed.get(keyOf(event.action, event.flow, event.atMs))?.pop();
    if (exact) return exact;
    const candidates = spread.filter(
      ({ type, flow, atMs = 0, spreadMs = 0 }) =>
        type === event.action &&
        flow === event.flow &&
        atMs <= event.atMs &&
        event.atMs <= atMs + spreadMs,
    );
    return candidates.length === 1 ? candidates[0] : undefined;
  };
}
