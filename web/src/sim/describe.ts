// Events in words, for the text view and the packet inspector.

import { min } from "d3";
import type {
  Fate,
  Misdelivery,
  Outcome,
  PacketKind,
  PeerChange,
  TimerName,
  TimerTerm,
  TraceEvent,
  TraceEventType,
} from "taut-sim";
import type { CommonEvent } from "../scenes/recording/format";
import { list, ms } from "../ui/format";
import { actionWords } from "./actions";
import type { Packet } from "./events";

export const kinds: Record<PacketKind, string> = {
  hello: "hello",
  welcome: "welcome",
  reset: "reset",
  data: "packet",
  ack: "ack",
  repair: "repair packet",
  ping: "probe",
  pingReq: "request to probe",
  pingAck: "answer to a probe",
  nack: "report of no answer",
  gossip: "gossip",
  relayAck: "relayed answer",
  challenge: "challenge",
  introduce: "introduction",
  routing: "message about routes",
  check: "check of an address",
  part: "part of a packet",
};

export const fates: Record<Fate, string> = {
  arrives: "arrives",
  corrupted: "arrives damaged",
  lost: "is lost by the link",
  queueFull: "is lost to a full queue",
  partitioned: "is lost to a partition",
  dropped: "is dropped on purpose",
  tooBig: "is too big for the link",
};

export const timers: Record<TimerName, string> = {
  handshake: "handshake",
  retransmit: "retransmission",
  reorder: "reordering",
  ack: "delayed-ack",
  status: "status",
  pace: "pacing",
  repair: "repair",
  expiry: "expiry",
  giveUp: "give-up",
  trim: "memory",
  probe: "tail-loss probe",
};

/** What set a timer's length: a tag for the diagram, and a phrase. */
export const terms: Record<TimerTerm, { readonly tag: string; readonly phrase: string }> = {
  fixed: { tag: "fixed", phrase: "a fixed setting" },
  floor: { tag: "floor", phrase: "the floor" },
  granularity: { tag: "SRTT + tick", phrase: "SRTT plus one tick of the clock" },
  variance: { tag: "SRTT + 4 var", phrase: "SRTT plus four times the RTT's variation" },
  nextAck: { tag: "next ack", phrase: "the RTO plus time for the stream's next ack" },
  reordering: { tag: "reordering", phrase: "the RTT plus an allowance for reordering" },
  backoff: { tag: "backoff", phrase: "backoff, which doubles the RTO after repeated timeouts" },
  twoRtt: { tag: "2 × SRTT", phrase: "twice SRTT" },
};

export const grounds: Record<TraceEvent<"member">["reason"], string> = {
  introduced: "it said so itself",
  rumour: "a rumour says so",
  stateExchange: "another node's table says so",
  probeFailed: "no probe was answered, direct or indirect",
  suspicionExpired: "it did not refute the suspicion in time",
  forgotten: "it has been gone long enough to forget",
};

export function messageList(numbers: readonly number[]): string {
  if (numbers.length > 4) return `${numbers.length} messages from ${min(numbers)} on`;
  return `message${numbers.length === 1 ? "" : "s"} ${list(numbers)}`;
}

/** What a packet's words need, which a real run's recording has too. */
export type Named = Pick<
  Packet,
  "kind" | "number" | "seq" | "ack" | "cause" | "term" | "replaces" | "repeat"
> & { readonly messages: readonly { readonly message: number }[] };

export function packetName(packet: Named): string {
  const number = packet.seq ?? packet.number ?? packet.ack;
  const name = [kinds[packet.kind] ?? packet.kind, number ?? []].flat().join(" ");
  const carried = packet.messages.map(({ message }) => message);
  return carried.length > 0 ? `${name} with ${messageList(carried)}` : name;
}

/** Why a packet was sent again, or nothing if it is a first transmission. */
export function whyResent({ cause, term, replaces, repeat, kind, seq }: Named): string | undefined {
  if (repeat === "unexplained") return "It carries a message that was sent before.";
  if (repeat === "askedAgain") return "A hello came again, so it is answered again.";
  if (repeat) return `No answer came to the last ${kind} before the handshake timer fired.`;
  if (!cause) return undefined;
  // Go-Back-N also resends packets whose own wait has been short.
  if (seq !== undefined) return "It was still unacknowledged when a timer ran out.";
  const earlier = replaces === undefined ? "an earlier packet" : `packet ${replaces}`;
  const reasons = {
    laterAck: `A later packet was acknowledged while ${earlier} was not.`,
    timeout: `No ack came for ${earlier} before the retransmission timer fired.`,
    probe: `No ack came for ${earlier}, so it was sent again as a tail-loss probe.`,
  };
  const timer = term ? `The timer was set by ${terms[term].phrase}.` : "No timer had to fire.";
  return `${reasons[cause]} ${timer}`;
}

function describePacket(packet: Packet): string {
  const rumours = (packet.rumours ?? []).map(({ about, state }) => `${about} is ${state}`);
  const news = rumours.length > 0 ? ` Rumours: ${rumours.join(", ")}.` : "";
  const way = packet.target ? `, on its way from ${packet.origin} to ${packet.target}` : "";
  const sent = `Sends ${packetName(packet)} to ${packet.peer}${way}, ${packet.bytes} B.`;
  return `${sent} It ${fates[packet.fate]}.${news} ${whyResent(packet) ?? ""}`.trim();
}

function subject({ message, reply }: { message: number; reply: boolean }): string {
  return `${reply ? "Reply" : "Message"} ${message}`;
}

export const peerChanges: Record<PeerChange, (peer: string) => string> = {
  connected: (peer) => `Is connected to ${peer}.`,
  restarted: (peer) => `Learns that ${peer} has restarted.`,
  timedOut: (peer) => `Gives up on ${peer}, which has not answered in time.`,
  closed: (peer) => `The connection to ${peer} is closed.`,
};

const outcomes: Partial<Record<Outcome, string>> = {
  dropped: "is given up, undelivered",
  unknown: "may or may not have been delivered: the sender cannot know",
};

export function misdelivery({ message, expected, fault }: Misdelivery): string {
  return `message ${message}${fault === "duplicate" ? " again" : ""}, in place of message ${expected}`;
}

const verdicts: Record<NonNullable<TraceEvent<"received">["verdict"]>, string> = {
  delivered: "which is the next in order",
  buffered: "and keeps it until those before it have come",
  duplicate: "and discards it as one that it has had",
  discarded: "and discards it, since it is not one that it waits for",
  accepted: "which is news",
  ignored: "and ignores it",
};

function windowWords({ base, size, space }: TraceEvent<"window">): string {
  const [first, last] = [base % space, (base + size - 1) % space];
  return `Its window is at ${size === 1 ? `number ${first}` : `numbers ${first} to ${last}`}.`;
}

export function routeWords(via: readonly string[]): string {
  return via.length > 0 ? `by way of ${via.join(", then ")}` : "directly";
}

/** The events that have words. */
export const describedTypes: readonly TraceEventType[] = [
  "message",
  "held",
  "delivered",
  "outcome",
  "packet",
  "acked",
  "lost",
  "rebuilt",
  "rtt",
  "rttSkipped",
  "timerFired",
  "peer",
  "member",
  "incarnation",
  "window",
  "misdelivered",
  "route",
  "action",
];

/** Gives nothing for the bookkeeping that would drown the story. */
export function describe(event: TraceEvent | CommonEvent): string | undefined {
  switch (event.type) {
    case "message":
      return `${subject(event)} is ready to send, ${event.bytes} B.`;
    case "held":
      return `${subject(event)} arrives, and waits behind a hole.`;
    case "delivered":
      return `${subject(event)} is delivered after ${ms(event.latencyMs)}.`;
    case "outcome":
      return outcomes[event.outcome] && `${subject(event)} ${outcomes[event.outcome]}.`;
    case "peer":
      return peerChanges[event.change](event.peer);
    case "packet":
      return describePacket(event);
    case "acked":
      return `Packet ${event.number} is acknowledged${event.spurious ? ", so it was not lost" : ""}.`;
    case "lost":
      return `Declares packet ${event.number} lost.`;
    case "rebuilt":
      return `Rebuilds packet ${event.number} from repair packets.`;
    case "rtt":
      return `Measures an RTT of ${ms(event.sampleMs)}: SRTT ${ms(event.srttMs)}, RTO ${ms(event.rtoMs)}.`;
    case "rttSkipped":
      return `Takes no RTT sample from resent packet ${event.number} (Karn's rule).`;
    case "timerFired":
      return `The ${timers[event.timer]} timer fires. It was set by ${terms[event.term].phrase}.`;
    case "member":
      return `Now believes ${event.about} to ${event.state === "left" ? "have" : "be"} ${event.state}: ${grounds[event.reason]}.`;
    case "incarnation":
      return `Raises its own incarnation to ${event.incarnation}, which outbids rumours about it.`;
    case "received":
      return (
        event.verdict &&
        `Gets ${event.seq === undefined ? `ack ${event.ack}` : `packet ${event.seq}`}, ${verdicts[event.verdict]}.`
      );
    case "window":
      return windowWords(event);
    case "misdelivered":
      return `Hands the application ${misdelivery(event)}.`;
    case "route":
      return `Now sends to ${event.peer} ${routeWords(event.via)}.`;
    case "action":
      return `Action: ${actionWords(event, undefined)}.`;
    default:
      return undefined;
  }
}
