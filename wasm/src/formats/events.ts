// The trace. Later releases may add types and keys.

import type { Action } from "./scenario.js";

export type Outcome = "delivered" | "dropped" | "unknown";
export type PeerChange = "connected" | "restarted" | "timedOut" | "closed";
export type MemberState = "alive" | "suspect" | "dead" | "left";
export type Belief = MemberState | "unknown";
export type Fate =
  "arrives" | "corrupted" | "lost" | "queueFull" | "tooBig" | "partitioned" | "dropped";

export type PacketKind =
  | "hello"
  | "welcome"
  | "reset"
  | "data"
  | "ack"
  | "repair"
  | "ping"
  | "pingReq"
  | "pingAck"
  | "nack"
  | "gossip"
  | "relayAck"
  | "challenge"
  | "introduce"
  | "routing"
  | "check"
  | "part";

export type TimerName =
  | "handshake"
  | "retransmit"
  | "reorder"
  | "ack"
  | "status"
  | "pace"
  | "repair"
  | "expiry"
  | "giveUp"
  | "trim"
  | "probe";

/** What decided a timer's length. */
export type TimerTerm =
  "fixed" | "floor" | "granularity" | "variance" | "nextAck" | "reordering" | "backoff" | "twoRtt";

/** Why a rate changed: for taut, then for Reno and CUBIC, then for BBR alone. */
export type RateReason =
  | "starting"
  | "probing"
  | "room"
  | "queue"
  | "loss"
  | "noise"
  | "competing"
  | "draining"
  | "slowStart"
  | "avoidance"
  | "timeout"
  | "undo"
  | "cruising"
  | "rttProbe";

/** A flow's figures over the last `sampleMs`. */
export interface Sample {
  goodputMbps: number;
  /** IP bytes that its sender offered to the link. */
  sentMbps: number;
  /** What the transport thinks that it may send. */
  rateMbps: number;
  windowBytes: number;
  srttMs: number;
  /** Its packets' mean wait in the link's queue; null if none entered it. */
  queueMs: number | null;
  overflowed: number;
}

export interface Misdelivery {
  message: number;
  expected: number;
  fault: "duplicate" | "outOfOrder";
}

/** The header, one frame, or the checksum of a datagram. */
export interface PacketPart {
  offset: number;
  size: number;
  name: string;
  summary: string;
}

interface Timed {
  atMs: number;
  flow?: string;
  /** Present when the flow has several copies. */
  copy?: number;
}

interface AtNode extends Timed {
  node: string;
}

interface AboutMessage extends AtNode {
  message: number;
  reply: boolean;
}

interface AboutPeer extends AtNode {
  peer: string;
}

interface Packet extends AboutPeer {
  /** Its name in a `drop` action. */
  id: string;
  /** With IP and transport headers. */
  bytes: number;
  fate: Fate;
  arrivesMs: number | null;
  /** If it waited in the link's queue. */
  queueMs?: number;
  kind: PacketKind;
  number: number | null;
  messages: { message: number; resent: boolean; flow?: string }[];
  /** On a resend, the earlier packet's number. */
  replaces?: number;
  cause?: "laterAck" | "timeout" | "probe";
  term?: TimerTerm;
  inFlight: number;
  window: number;
  /** The textbook's sequence number, as on the wire. */
  seq?: number;
  /** On an ack: the textbook's number; for taut the largest `number`, for TCP the last in order. */
  ack?: number;
  /** On a textbook's ack, the message whose packet caused it. */
  answers?: number;
  /** What a protocol of your own calls it. */
  label?: string;
  /** These three on each hop of a relayed packet: its two ends, and all its relays. */
  origin?: string;
  target?: string;
  via?: string[];
  rumours?: { about: string; state: MemberState }[];
  /** With `trace.bytes`. */
  hex?: string;
  parts?: PacketPart[];
}

interface Received extends AboutPeer {
  kind: PacketKind;
  number: number | null;
  duplicate: boolean;
  /** These three only for the textbook's protocols. */
  seq?: number;
  ack?: number;
  verdict?: "delivered" | "buffered" | "duplicate" | "discarded" | "accepted" | "ignored";
}

interface Timer extends AboutPeer {
  timer: TimerName;
  term: TimerTerm;
  /** Selective Repeat's timers each guard one place of the window, and its message. */
  slot?: number;
  message?: number;
}

/** Places count from 0 and do not wrap; on the wire they are taken modulo `space`. */
interface Window extends AboutPeer {
  side: "send" | "receive";
  base: number;
  /** Only on the sending side. */
  next?: number;
  size: number;
  space: number;
  /** Beyond `base`: acknowledged, or buffered. */
  marked: number[];
}

interface Rtt extends AboutPeer {
  sampleMs: number;
  srttMs: number;
  rttvarMs: number;
  rtoMs: number;
  floorMs: number;
}

interface AboutMember extends AtNode {
  about: string;
}

interface Verdict extends AboutMember {
  state: Belief;
  previous: Belief;
  incarnation: number;
  restarted: boolean;
  reason:
    | "introduced"
    | "rumour"
    | "stateExchange"
    | "probeFailed"
    | "suspicionExpired"
    | "forgotten";
}

interface Probe extends AboutMember {
  cause: "round" | "traffic" | "suspicion" | "deathRumour" | "rival" | "farewell";
}

interface Rumour extends AboutMember {
  peer: string;
  state: MemberState;
  incarnation: number;
  effect: "adopted" | "known" | "stale" | "confirmed" | "checking" | "refuted";
}

interface EventKeys {
  message: AboutMessage & { bytes: number };
  held: AboutMessage;
  delivered: AboutMessage & { latencyMs: number };
  outcome: AboutMessage & { outcome: Outcome };
  packet: Packet;
  received: Received;
  unreachable: AboutPeer & { id: string };
  rejected: AboutPeer & { reason: "checksum" | "malformed" | "stranger" | "stale" };
  acked: AboutPeer & { number: number; spurious: boolean; inFlight: number };
  lost: AboutPeer & { number: number; cause: "laterAck" | "timeout"; inFlight: number };
  rebuilt: AboutPeer & { number: number };
  repairWasted: AboutPeer & { number: number };
  rtt: Rtt;
  rttSkipped: AboutPeer & { number: number };
  timer: Timer & { deadlineMs: number | null };
  timerFired: Timer;
  window: Window;
  misdelivered: AtNode & Misdelivery;
  rate: AboutPeer & { rateMbps: number; windowBytes: number; queueMs: number; reason: RateReason };
  sample: Timed & Sample & { flow: string };
  peer: AboutPeer & { change: PeerChange };
  member: Verdict;
  probe: Probe & { attempt: number; helpers: number; deadlineMs: number };
  probeEnded: Probe & {
    result: "acked" | "ackedIndirectly" | "ackedByTraffic" | "failed";
    elapsedMs: number;
  };
  rumour: Rumour;
  suspicion: AboutMember & { confirmations: number; deadlineMs: number };
  incarnation: AtNode & { incarnation: number };
  health: AtNode & {
    slowdown: number;
    cause: "probeAnswered" | "helpersSilent" | "accused" | "stalled";
  };
  synced: AboutPeer & { records: number; adopted: number };
  route: AboutPeer & {
    via: string[];
    reason: "silence" | "loss" | "delay" | "shorter" | "moved" | "withdrawn";
  };
  agreement: Timed & { wrong: number; total: number };
  action: Timed & {
    action: Action["type"];
    nodes: string[];
    loss?: number;
    rateMbps?: number;
    oneWay?: true;
  };
}

export type TraceEventType = keyof EventKeys;

/** Any event, or with an argument only those of that type: `TraceEvent<"packet">`. */
export type TraceEvent<Type extends TraceEventType = TraceEventType> = {
  [Each in Type]: { type: Each } & EventKeys[Each];
}[Type];

/** Narrows a trace; `{}` keeps every event. */
export interface TraceOptions {
  types?: readonly TraceEventType[];
  flows?: readonly string[];
  nodes?: readonly string[];
  fromMs?: number;
  toMs?: number;
  /** Thins `packet` events to one in this time on average, after a burst of 200. */
  packetGapMs?: number;
  /** Adds `hex` and `parts` to each packet. */
  bytes?: boolean;
  /** Most events that one call gives. The report's `eventsOmitted` counts the rest. */
  limit?: number;
}

/** None of these but `seed` changes the run. */
export interface RunOptions {
  seed?: number;
  trace?: TraceOptions;
  /** For an endless live run in flat memory: latency covers only this many latest messages. */
  recent?: number;
}
