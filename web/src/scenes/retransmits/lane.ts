// One flow's events, rearranged into the things that a sequence diagram shows.

import { groups } from "d3";
import type { TimerName, TimerTerm, TraceEvent, TraceEventType } from "taut-sim";
import { ofType, type Packet } from "../../sim/events";
import type { Identity } from "../../sim/identity";

export interface Stretch {
  readonly start: number;
  readonly end: number;
}

/** A timer from when it was set until it fired, was moved or was stopped. */
export interface TimerSpan {
  readonly node: string;
  readonly timer: TimerName;
  readonly term: TimerTerm;
  readonly fromMs: number;
  toMs: number;
  fired: boolean;
}

/** When each thing happened to a message. What never did is infinitely late. */
export interface MessageLife {
  readonly message: number;
  readyMs: number;
  sentMs: number;
  ackedMs: number;
  heldMs: number;
  deliveredMs: number;
  latencyMs: number;
}

export interface Lane extends Identity {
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
    const { node, timer, term, atMs } = event;
    const key = `${node} ${timer}`;
    const deadline = event.type === "timer" ? event.deadlineMs : null;
    const current = running.get(key);
    if (current?.toMs === deadline) continue;

    if (current) Object.assign(current, { toMs: atMs, fired: event.type === "timerFired" });
    running.delete(key);
    if (deadline === null) continue;
    const span = { node, timer, term, fromMs: atMs, toMs: deadline, fired: false };
    running.set(key, span);
    spans.push(span);
  }
  return spans.filter(({ fromMs, toMs }) => toMs > fromMs);
}

function unborn(message: number): MessageLife {
  const never = Number.POSITIVE_INFINITY;
  // A message whose start lies before the traced stretch has been ready all along.
  const times = {
    readyMs: -never,
    sentMs: never,
    ackedMs: never,
    heldMs: never,
    deliveredMs: never,
  };
  return { message, ...times, latencyMs: never };
}

/** The sender's messages. A message's latency includes its reply, where it has one. */
function messageLives(events: readonly TraceEvent[]): MessageLife[] {
  const lives = new Map<number, MessageLife>();
  const life = (message: number): MessageLife => {
    const found = lives.get(message) ?? unborn(message);
    lives.set(message, found);
    return found;
  };
  const carried = new Map<number | null, MessageLife[]>();

  for (const event of events) {
    if (event.type === "message" && !event.reply) life(event.message).readyMs = event.atMs;
    if (event.type === "held" && !event.reply) life(event.message).heldMs = event.atMs;
    if (event.type === "delivered") {
      if (!event.reply) life(event.message).deliveredMs = event.atMs;
      life(event.message).latencyMs = event.latencyMs;
    }
    if (event.type === "packet" && event.node === "sender") {
      const inside = event.messages.map(({ message }) => life(message));
      for (const each of inside) each.sentMs = Math.min(each.sentMs, event.atMs);
      carried.set(event.number, inside);
    }
    if (event.type === "acked" && event.node === "sender") {
      for (const each of carried.get(event.number) ?? []) {
        each.ackedMs = Math.min(each.ackedMs, event.atMs);
      }
    }
  }
  return [...lives.values()].sort((a, b) => a.message - b.message);
}

/** A timer is moved as acks come in, but the wait that it ends began when its packet was sent. */
function fromItsPacket(span: TimerSpan, packets: readonly Packet[]): TimerSpan {
  if (!span.fired) return span;
  const own = packets.filter(({ node }) => node === span.node);
  const resend = own.find(({ atMs, term }) => atMs === span.toMs && term === span.term);
  const original = own.find(({ number }) => number === resend?.replaces);
  return original ? { ...span, fromMs: original.atMs } : span;
}

export function toLane(identity: Identity, events: readonly TraceEvent[]): Lane {
  const packets = ofType(events, "packet");
  return {
    ...identity,
    events,
    packets,
    timers: timerSpans(events).map((span) => fromItsPacket(span, packets)),
    messages: messageLives(events),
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
export function packetsIn({ packets }: Lane, { start, end }: Stretch): Packet[] {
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

/** A range where the numbers are consecutive, and otherwise a list. */
export function batchLabel({ messages }: DeliveryBatch): string {
  const numbers = messages.map(({ message }) => message);
  const [first = 0, last = 0] = [numbers[0], numbers.at(-1)];
  const isRange = numbers.length > 1 && last - first === numbers.length - 1;
  return isRange ? `${first}–${last}` : numbers.join(",");
}

export interface LatencyChange {
  readonly message: number;
  readonly withoutMs: number;
  readonly withMs: number;
}

/** The messages whose latency differs between two runs of one flow. */
export function latencyChanges(withDrop: Lane, without: Lane): LatencyChange[] {
  const before = new Map(without.messages.map((life) => [life.message, life.latencyMs]));
  return withDrop.messages.flatMap(({ message, latencyMs }) => {
    const withoutMs = before.get(message) ?? latencyMs;
    return Math.abs(latencyMs - withoutMs) >= 0.05
      ? [{ message, withoutMs, withMs: latencyMs }]
      : [];
  });
}
