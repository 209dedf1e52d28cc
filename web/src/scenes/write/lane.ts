// The student's transfer as a lane, for the diagram that every other flow is drawn in.

import type { Fate, TraceEvent } from "taut-sim";
import type { Packet } from "../../sim/events";
import type { Identity } from "../../sim/identity";
import { noJourneys, record } from "../../sim/journeys";
import { type Lane, toLane } from "../retransmits/lane";
import { getsThrough, type NetPacket, namer, packetsOf } from "../trace/model";
import type { Story } from "./checker/exercise";
import { dueMs, workload } from "./checker/exercises";

const identity: Identity = {
  name: "yours",
  label: "Your protocol",
  isTcp: false,
  look: { tone: "taut", shape: "circle", line: "plain" },
};

const headerBytes = 28;

function fateOf(packet: NetPacket): Fate {
  if (!getsThrough(packet)) return "lost";
  return packet.corrupted ? "corrupted" : "arrives";
}

function packetEvents({ trace, carried }: Story): Packet[] {
  const nameOf = namer(trace);
  const sentBefore = new Set<number>();
  let sending = -1;
  let messages: Packet["messages"] = [];
  return packetsOf(trace).map((packet, index) => {
    const node = nameOf(packet.from);
    if (!packet.duplicate) {
      sending++;
      const found = node === "sender" ? (carried[sending] ?? []) : [];
      messages = found.map((message) => ({ message, resent: sentBefore.has(message) }));
      for (const message of found) sentBefore.add(message);
    }
    return {
      type: "packet",
      atMs: packet.atMs,
      id: String(index),
      node,
      peer: nameOf(packet.to),
      bytes: packet.bytes + headerBytes,
      fate: fateOf(packet),
      arrivesMs: getsThrough(packet) ? packet.arrivesMs : null,
      kind: node === "sender" ? "data" : "ack",
      number: null,
      label: packet.label,
      messages,
      ...(messages.some(({ resent }) => resent) && { repeat: "unexplained" }),
      inFlight: 0,
      window: 0,
    };
  });
}

function applicationEvents({ deliveredMs }: Story): TraceEvent[] {
  return Array.from({ length: workload.messages }).flatMap((_, message): TraceEvent[] => {
    const [readyMs, atMs] = [dueMs(message), deliveredMs[message]];
    const about = { message, reply: false };
    const made = { ...about, node: "sender", atMs: readyMs, bytes: workload.bytes };
    if (atMs === undefined) return [{ type: "message", ...made }];
    const delivered = { ...about, node: "receiver", atMs, latencyMs: atMs - readyMs };
    return [
      { type: "message", ...made },
      { type: "delivered", ...delivered },
    ];
  });
}

/** For a run whose events are all at hand. */
export function wholeLane(who: Identity, events: readonly TraceEvent[]): Lane {
  const journeys = noJourneys();
  for (const event of events) record(journeys, event, false);
  const near = { start: 0, end: Number.POSITIVE_INFINITY };
  return toLane(who, events, { journeys, near, tracedFromMs: 0 });
}

export function ownLane(story: Story): Lane {
  const events = [...applicationEvents(story), ...packetEvents(story)];
  const timers = story.timers
    .filter(({ fromMs, toMs }) => toMs > fromMs)
    .map((run) => ({ ...run, deadlineMs: run.toMs, timer: "retransmit", term: "fixed" }) as const);
  events.sort((a, b) => a.atMs - b.atMs);
  return { ...wholeLane(identity, events), timers, isOpaque: true };
}
