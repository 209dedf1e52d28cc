import type { MemberState } from "../formats/events.js";
import type { Link, MessageClass } from "../formats/scenario.js";
import type { NodeSwimSettings, SessionSettings } from "../formats/settings.js";

export type { SessionSettings };

/** `10.0.0.1:7000` or `[::1]:7000`. */
export type Address = string;

/** An address, or the name or the object of what has it: a session, node, socket or member. */
export type Place = Address | { readonly address: Address };

/** Who is at an address. Both can still be read after `dispose`, for a restart. */
export interface Party {
  /** The address, unless it was given a name. */
  readonly name: string;
  readonly address: Address;
}

export interface Named {
  /** For traces and taps. It can stand for the address. */
  name?: string;
}

/** A string is sent as UTF-8. */
export type Payload = Uint8Array | string;

export interface NetworkLink extends Link {
  /** Longer datagrams vanish. */
  mtu?: number;
  /** Jitter lets no datagram overtake another. */
  keepOrder?: boolean;
  /** Added to each datagram for the rate and the queue: 28 for IPv4 and UDP. */
  overheadBytes?: number;
  /** Links with the same number, other than 0, share one queue, whichever way they go. */
  bottleneck?: number;
  /** Nothing leaves for the last `pauseMs` of each `pauseEveryMs`, which is 1000 unless set. */
  pauseMs?: number;
  pauseEveryMs?: number;
  /** A token bucket before the queue, which drops what exceeds this rate. */
  policeMbps?: number;
  policeBurstBytes?: number;
}

/** Places whose `outside` has the same IP address are behind the same NAT. */
export interface NetworkNat {
  /** Ports are handed out in order, from this one. */
  outside: Address;
  /** `portRestricted` unless set. */
  type?: "fullCone" | "portRestricted" | "symmetric";
  /** How long an idle mapping lasts: 30,000 unless set. */
  timeoutMs?: number;
}

export interface NetworkSettings {
  seed?: number;
  /** Each direction of every link that has no settings of its own. */
  link?: NetworkLink;
  /** Keeps what happens, for `trace()`. */
  trace?: boolean;
}

export interface Datagram {
  readonly from: Party;
  readonly to: Party;
  readonly sentMs: number;
  /** A copy. */
  readonly payload: Uint8Array;
}

export type DatagramFate =
  | "inFlight"
  | "arrived"
  | "lost"
  | "tooBig"
  | "queueFull"
  | "policed"
  | "partitioned"
  | "dropped"
  | "overflowed"
  | "unreachable";

export interface DatagramEvent extends Datagram {
  /** After `inFlight`, one more event tells how the flight ended. */
  readonly fate: DatagramFate;
  /** When it arrives, or would have. */
  readonly arrivesMs: number;
  /** The payload shows the damage once it has arrived. */
  readonly corrupted: boolean;
  /** Whether this is the link's extra copy. */
  readonly duplicate: boolean;
}

export interface RateChange {
  rateMbps: number;
  windowBytes: number;
  /** How long packets now wait on the way out. */
  queueMs: number;
  reason: "starting" | "probing" | "room" | "queue" | "loss" | "noise" | "competing" | "draining";
}

/** Bytes are UDP payload. */
export interface NetworkStats {
  datagrams: number;
  bytes: number;
  arrived: number;
  lost: number;
  duplicated: number;
  corrupted: number;
}

export interface NodeSettings {
  /** Unique in the cluster. */
  name: string;
  metadata?: string;
  session?: SessionSettings;
  swim?: NodeSwimSettings;
  /** A cap on all that it sends. 0 is none. */
  maxTotalRateMbps?: number;
  /** How it carries datagrams between members that cannot reach each other. */
  relay?: { enabled?: boolean; maxRateMbps?: number; queueBytes?: number };
}

/** How a node's datagrams reach a member. The way back is the member's own choice. */
export interface MemberRoute {
  /** The members that relay them, in order. Empty if they go directly. */
  via: string[];
  /** Members that each carry a copy as well, against fades. */
  copiesVia: string[];
}

export interface RouteChange {
  member: string;
  via: string[];
  reason: "silence" | "loss" | "delay" | "shorter" | "moved" | "withdrawn";
}

/** Counters for a node as a whole, as in taut/node.h. */
export interface NodeStats {
  gossipSent: number;
  gossipBytesSent: number;
  gossipReceived: number;
  probes: number;
  probesFailed: number;
  refutations: number;
  connections: number;
  packetsForeign: number;
  packetsRejected: number;
  packetsRelayed: number;
  bytesRelayed: number;
  relayDropped: number;
  routeChanges: number;
  routingSent: number;
  routingBytesSent: number;
}

export interface SendOptions {
  /** 2 unless set. */
  class?: MessageClass;
  /** 0 to 15. */
  channel?: number;
  /** Give up on the message if it has not been delivered after this long. */
  ttlMs?: number;
  /** Replaces an undelivered message with this key on the same channel. */
  key?: number;
}

/** Only `wouldBlock` is cured by a retry. The last two come from nodes alone. */
export type SendRefusal = "wouldBlock" | "tooLarge" | "closed" | "unknownMember" | "memberDown";

export type SendResult = { status: "ok"; id: number } | { status: SendRefusal; id?: undefined };

export type BroadcastResult = SendResult & { member: string };

export interface Message {
  class: MessageClass;
  channel: number;
  /** A copy, which the handler may keep. */
  payload: Uint8Array;
}

export type SessionState = "idle" | "connecting" | "connected" | "closing" | "closed";
export type NodeState = "running" | "leaving" | "left" | "nameTaken";
export type JoinResult = "joined" | "noAnswer";

export interface Member {
  name: string;
  address: Address;
  metadata: string;
  state: MemberState;
  /** The latest change. */
  change: "joined" | "updated" | "suspected" | "recovered" | "restarted" | "died" | "left";
  incarnation: number;
}

/** Two live nodes have one name. The later one gives way, and stops. */
export interface NameConflict {
  rival: Address;
  yielded: boolean;
}

/** One peer's figures, as in taut/stats.h. Bytes are UDP payload. */
export interface PeerStats {
  srttMs: number;
  rttvarMs: number;
  minRttMs: number;
  rtoMs: number;
  loss: number;
  packetsInFlight: number;
  sendBuffered: number;
  receiveBuffered: number;
  messagesSent: number;
  messagesReceived: number;
  messagesDelivered: number;
  messagesDropped: number;
  messagesUnknown: number;
  packetsSent: number;
  bytesSent: number;
  packetsReceived: number;
  bytesReceived: number;
  packetsLost: number;
  spuriousLosses: number;
  retransmits: number;
  timeouts: number;
  packetsDuplicate: number;
  packetsForeign: number;
  packetsRejected: number;
  repairSent: number;
  repairBytesSent: number;
  repairUsed: number;
  repairWasted: number;
  messagesStale: number;
  messagesEvicted: number;
  messagesShed: number;
  /** What the path is thought to carry for this flow. */
  rateMbps: number;
  /** How long a new message would wait at this side. */
  sendDelayMs: number;
  /** What holds the flow back. */
  limit: "application" | "network" | "window" | "maxRate" | "receiver";
  windowBytes: number;
  maxDatagram: number;
  /** Members between the two ends. */
  relays: number;
}
