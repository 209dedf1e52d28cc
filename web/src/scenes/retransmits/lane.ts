// One flow's events, rearranged into the things that a sequence diagram shows.

import { groups } from "d3";
import type { TimerName, TimerTerm, TraceEvent, TraceEventType } from "taut-sim";
import { ofType, type Packet } from "../../sim/events";
import type { Identity } from "../../sim/identity";
import { type Journey, type Journeys, journeyOf } from "../../sim/journeys";
import type { Stretch } from "./stretch";

/** A timer from when it was set until it fired, was moved or was stopped. */
export interface TimerSpan {
  readonly node: string;
  readonly timer: TimerName;
  readonly term: TimerTerm;
  /** Where each packet has a timer of its own: that packet's place in the window. */
  readonly slot?: number | undefined;
  readonly fromMs: number;
  readonly deadlineMs: number;
  toMs: number;
  fired: boolean;
}

export interface MessageLife extends Journey {
  readonly message: number;
  readonly sentMs: number;
  readonly ackedMs: number;
  /** Whether enough of it is in the trace to know those two. */
  readonly isTraced: boolean;
}

/** What is known of a flow beside its traced events. */
export interface Background {
  readonly journeys: Journeys;
  /** The lane keeps the messages that matter in this stretch. */
  readonly near: Stretch;
  readonly tracedFromMs: number;
}

export interface Lane extends Identity {
  /** A student's protocol, whose acks and window the page cannot read. */
  readonly isOpaque?: boolean;
  readonly events: readonly TraceEvent[];
  readonly packets: readonly Packet[];
  readonly timers: readonly TimerSpan[];
  readonly messages: readonly MessageLife[];
}

const lossTimers: ReadonlySet<TimerName> = new Set(["handshake", "retransmit", "reorder", "probe"]);

export function timerSpans(events: readonly TraceEvent[]): TimerSpan[] {
  const spans: TimerSpan[] = [];
  const running = new Map<string, TimerSpan>();
  for (const event of events) {
    if (event.type !== "timer" && event.type !== "timerFired") continue;
    if (!lossTimers.has(event.timer)) continue;
    const { node, timer, term, slot, atMs } = event;
    const key = `${node} ${timer} ${slot}`;
    const deadline = event.type === "timer" ? event.deadlineMs : null;
    const current = running.get(key);
    if (current?.toMs === deadline) continue;

    if (current) Object.assign(current, { toMs: atMs, fired: event.type === "timerFired" });
    running.delete(key);
    if (deadline === null) continue;
    const span = {
      node,
      timer,
      term,
      slot,
      fromMs: atMs,
      deadlineMs: deadline,
      toMs: deadline,
      fired: false,
    };
    running.set(key, span);
    spans.push(span);
  }
  return spans.filter(({ fromMs, toMs }) => toMs > fromMs);
}

/** When the sender first sent each message, and each time that it heard of a packet with it. */
function sendings(events: readonly TraceEvent[]): {
  sent: Map<number, number>;
  acked: Map<number, number[]>;
} {
  const [sent, acked] = [new Map<number, number>(), new Map<number, number[]>()];
  const carried = new Map<number | null, Packet["messages"]>();
  for (const event of events) {
    if (event.type === "packet" && event.node === "sender") {
      carried.set(event.number, event.messages);
      for (const { message, resent } of event.messages) {
        if (!sent.has(message)) sent.set(message, resent ? Number.NEGATIVE_INFINITY : event.atMs);
      }
    }
    if (event.type === "acked" && event.node === "sender") {
      for (const { message } of carried.get(event.number) ?? []) {
        if (!acked.get(message)?.push(event.atMs)) acked.set(message, [event.atMs]);
      }
    }
  }
  return { sent, acked };
}

function messageLives(events: readonly TraceEvent[], known: Background): MessageLife[] {
  const { journeys, near, tracedFromMs } = known;
  const { sent, acked } = sendings(events);
  const never = Number.POSITIVE_INFINITY;
  const carried = new Set(
    packetsIn({ packets: ofType(events, "packet") }, near).flatMap(({ messages }) =>
      messages.map(({ message }) => message),
    ),
  );
  return journeys.readyMs.flatMap((readyMs, message) => {
    if (readyMs > near.end) return [];
    const journey = journeyOf(journeys, message);
    const isAwaited = Number.isFinite(journey.doneMs) || Number.isFinite(journey.heldMs);
    const isNear = readyMs >= near.start || (isAwaited && journey.doneMs >= near.start);
    if (!isNear && !carried.has(message)) return [];
    const sentMs = sent.get(message) ?? never;
    // A message that is cut over several packets is not acknowledged with its first piece.
    const acks = acked.get(message) ?? [];
    const arrivedMs = Math.min(journey.heldMs, journey.deliveredMs);
    const ackedMs = acks.find((atMs) => atMs >= arrivedMs) ?? acks.at(-1) ?? never;
    const isTraced = readyMs >= tracedFromMs || sent.has(message);
    return { ...journey, message, sentMs, ackedMs, isTraced };
  });
}

/** A timer is moved as acks come in, but the wait that it ends began when its packet was sent. */
function fromItsPacket(span: TimerSpan, packets: readonly Packet[]): TimerSpan {
  // A timer of fixed length is set anew, and never moved.
  if (!span.fired || span.term === "fixed") return span;
  const own = packets.filter(({ node }) => node === span.node);
  const resend = own.find(({ atMs, term }) => atMs === span.toMs && term === span.term);
  const original = own.find(({ number }) => number === resend?.replaces);
  return original ? { ...span, fromMs: original.atMs } : span;
}

export function toLane(identity: Identity, events: readonly TraceEvent[], known: Background): Lane {
  const packets = ofType(events, "packet");
  return {
    ...identity,
    events,
    packets,
    timers: timerSpans(events).map((span) => fromItsPacket(span, packets)),
    messages: messageLives(events, known),
  };
}

export function atSender<Type extends TraceEventType>(
  { events }: Lane,
  type: Type,
): TraceEvent<Type>[] {
  return ofType(
    events.filter((event) => "node" in event && event.node === "sender"),
    type,
  );
}

/** The packets that are on the link at some moment of a stretch. */
export function packetsIn({ packets }: Pick<Lane, "packets">, { start, end }: Stretch): Packet[] {
  return packets.filter(({ atMs, arrivesMs }) => atMs <= end && (arrivesMs ?? atMs) >= start);
}

export type SenderState = "unsent" | "queued" | "inFlight" | "acked";
export type ReceiverState = "absent" | "held" | "delivered";

export function senderState(life: MessageLife, time: number): SenderState {
  if (time >= life.ackedMs) return "acked";
  if (time >= life.sentMs) return "inFlight";
  return time >= life.readyMs ? "queued" : "unsent";
}

export function receiverState(life: MessageLife, time: number): ReceiverState {
  if (time >= life.deliveredMs) return "delivered";
  return time >= life.heldMs ? "held" : "absent";
}

/** How full the sender's window is, as it last reported. */
export function windowAt(
  lane: Lane,
  time: number,
): { inFlight: number; limit: number } | undefined {
  const past = (event: TraceEvent): boolean =>
    event.atMs <= time && "node" in event && event.node === "sender";
  const sent = lane.packets.findLast((packet) => past(packet) && packet.kind === "data");
  const latest = lane.events.findLast((event) => "inFlight" in event && past(event));
  if (!sent || !latest || !("inFlight" in latest)) return undefined;
  return { inFlight: latest.inFlight, limit: sent.window };
}

/** When a packet began to leave, after its wait for the link. */
export function departure({ atMs, queueMs = 0 }: Packet): number {
  return atMs + queueMs;
}

/** A range where the numbers are consecutive, and otherwise a list. */
export function numberRange(numbers: readonly number[]): string {
  const [first = 0, last = 0] = [numbers[0], numbers.at(-1)];
  const isRange = numbers.length > 1 && numbers.every((number, index) => number === first + index);
  return isRange ? `${first}–${last}` : numbers.join(",");
}

/** Messages that reached the application at one instant, as when a hole is filled. */
export interface DeliveryBatch {
  readonly atMs: number;
  readonly messages: readonly MessageLife[];
}

export function deliveryBatches({ messages }: Lane): DeliveryBatch[] {
  const delivered = messages.filter(({ deliveredMs }) => Number.isFinite(deliveredMs));
  return groups(delivered, ({ deliveredMs }) => deliveredMs)
    .map(([atMs, batch]) => ({ atMs, messages: batch }))
    .sort((a, b) => a.atMs - b.atMs);
}

export function batchLabel({ messages }: DeliveryBatch): string {
  return numberRange(messages.map(({ message }) => message));
}
