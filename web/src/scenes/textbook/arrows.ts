// One flow's packets as the arrows of a textbook's diagram, and the remarks in its margins.

import { groups, sort } from "d3";
import type { Action, Link, TraceEvent } from "taut-sim";
import { ofType, type Packet } from "../../sim/events";
import { departure, type Lane, numberRange } from "../retransmits/lane";

export interface Arrow {
  readonly packet: Packet;
  readonly label: string;
  readonly leavesMs: number;
  /** When it arrives, or would have. */
  readonly reachesMs: number;
  /** The drops that lose it: one for each message that it carries, or else one. */
  readonly drops: readonly Action[];
}

export interface Remark {
  readonly atMs: number;
  readonly node: string;
  readonly text: string;
  readonly weight: "plain" | "delivery" | "alarm";
}

const tcpNames: Partial<Record<Packet["kind"], string>> = { hello: "SYN", welcome: "SYN-ACK" };

function labelOf({ kind, seq, number, ack, messages }: Packet, { isTcp }: Lane): string {
  if (kind === "ack") return `ack ${ack ?? ""}`.trim();
  if (kind !== "data") return (isTcp && tcpNames[kind]) || kind;
  const carried = numberRange(messages.map(({ message }) => message));
  const isPlain = carried === "" || carried === String(seq);
  return `pkt ${seq ?? number}${isPlain ? "" : ` (m${carried})`}`;
}

/** `ownFlow` narrows a drop to this flow, where the other's packets are not its counterparts. */
export function arrowsOf(lane: Lane, link: Link, ownFlow: { flow?: string }): Arrow[] {
  const counts = new Map<string | number, number>();
  const counted = (key: string | number): number => {
    counts.set(key, (counts.get(key) ?? 0) + 1);
    return counts.get(key) ?? 0;
  };
  return lane.packets.map((packet) => {
    const { node, messages, bytes, arrivesMs } = packet;
    const nth = counted(node);
    const byMessage = (node === "sender" ? messages : []).map(
      ({ message }): Action => ({ type: "drop", message, nth: counted(message) }),
    );
    const sendingMs = link.rateMbps ? (8 * bytes) / (1000 * link.rateMbps) : 0;
    const leavesMs = departure(packet);
    return {
      packet,
      label: labelOf(packet, lane),
      leavesMs,
      reachesMs: arrivesMs ?? leavesMs + sendingMs + (link.delayMs ?? 0),
      drops: byMessage.length > 0 ? byMessage : [{ type: "drop", from: node, nth, ...ownFlow }],
    };
  });
}

function remarkOn(event: TraceEvent, space: number): Omit<Remark, "atMs" | "node"> | undefined {
  switch (event.type) {
    case "received":
      if (event.verdict === "ignored") return { text: "ignore", weight: "plain" };
      if (event.verdict === "buffered") return { text: `buffer ${event.seq}`, weight: "plain" };
      if (event.verdict !== "discarded" && event.verdict !== "duplicate") return undefined;
      return { text: `discard ${event.seq}`, weight: "plain" };
    case "held":
      return space === Infinity ? { text: `buffer m${event.message}`, weight: "plain" } : undefined;
    case "lost":
      return event.cause === "laterAck" ? { text: "gap seen", weight: "alarm" } : undefined;
    case "timerFired": {
      if (!["retransmit", "probe", "handshake"].includes(event.timer)) return undefined;
      const which = event.slot === undefined ? "" : ` ${event.slot % space}`;
      return { text: `timeout${which}`, weight: "alarm" };
    }
    case "misdelivered": {
      const fault = event.fault === "duplicate" ? "again" : "too soon";
      return { text: `m${event.message} ${fault}!`, weight: "alarm" };
    }
    default:
      return undefined;
  }
}

/** `space` is how many sequence numbers there are: infinite for taut and TCP. */
export function remarksOf({ events }: Lane, space: number): Remark[] {
  const deliveries = groups(
    ofType(events, "delivered"),
    ({ atMs, node }) => `${atMs} ${node}`,
  ).flatMap(([, batch]): Remark[] =>
    batch.slice(0, 1).map(({ atMs, node }) => ({
      atMs,
      node,
      text: `deliver m${numberRange(batch.map(({ message }) => message))}`,
      weight: "delivery",
    })),
  );
  const others = events.flatMap((event) => {
    const remark = remarkOn(event, space);
    return remark && "node" in event ? { ...remark, atMs: event.atMs, node: event.node } : [];
  });
  return sort([...deliveries, ...others], ({ atMs }) => atMs);
}
