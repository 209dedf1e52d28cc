// What goes in. docs/scenarios.md gives the defaults and limits. Times are in milliseconds.

import type { SwimSettings, TautSettings } from "./settings.js";

/** 0 may be lost; 1 arrives exactly once; 2 arrives exactly once, in order within its channel. */
export type MessageClass = 0 | 1 | 2;

/** What one direction of a link does to packets. */
export interface Link {
  /** One way. */
  delayMs?: number;
  /** Uniform, plus or minus; it reorders packets. */
  jitterMs?: number;
  /** Share of packets lost, 0 to 1. */
  loss?: number;
  /** Above 0, the loss comes as outages of this mean length. */
  fadeMs?: number;
  /** Share of packets that arrive twice. */
  duplicate?: number;
  /** Share of packets that arrive damaged. */
  corrupt?: number;
  /** 0 is unlimited. */
  rateMbps?: number;
  /** What may wait for a link with a rate. */
  queueBytes?: number;
  /** Longer IP packets vanish; 0 is no limit. */
  mtu?: number;
}

/** A link as a run begins. */
export interface InitialLink extends Link {
  /** The text of a trace in Mahimahi's format, which takes the place of `rateMbps`. */
  capacity?: string;
}

export interface LinkException extends InitialLink {
  from: string;
  to: string;
}

export interface TautTransport extends TautSettings {
  type?: "taut";
}

/** A model of Linux's TCP. */
export interface TcpTransport {
  type: "tcp";
  tuned?: boolean;
  /** Without them, Karn's rule applies. */
  timestamps?: boolean;
  congestion?: "cubic" | "bbr" | "reno";
  rtoFloorMs?: number;
}

/** The protocols of Kurose and Ross. Each message is one packet. */
export interface TextbookTransport {
  type: "stopAndWait" | "goBackN" | "selectiveRepeat";
  /** Stop-and-wait takes none. */
  windowPackets?: number;
  timeoutMs?: number;
  /** How many sequence numbers there are. Too few let wrong messages through. */
  sequenceSpace?: number;
}

export type Transport = TautTransport | TcpTransport | TextbookTransport;

interface WorkloadBase {
  bytes?: number;
  startMs?: number;
  /** No message is made from then on; 0 is never. */
  stopMs?: number;
  messages?: number;
  class?: MessageClass;
  /** The first of its `channels`. */
  channel?: number;
  channels?: number;
  ttlMs?: number;
  /** A new message replaces an undelivered one. */
  latest?: boolean;
}

export type Workload = WorkloadBase &
  (
    | { type: "requestReply"; pauseMs?: number; giveUpMs?: number }
    | { type: "stream"; perSecond?: number }
    | { type: "bulk" }
    | { type: "live" }
  );

/** One workload over one transport, from `sender` to `receiver` or between two mesh nodes. */
export interface Flow {
  name?: string;
  transport?: Transport;
  workload: Workload;
  /** Independent pairs, whose figures are pooled. */
  copies?: number;
  /** An earlier flow, whose taut connection this one shares. */
  over?: string;
  from?: string;
  to?: string;
}

export interface Mesh {
  /** Names, or a count, which gives `n1`, `n2` and so on. */
  nodes: number | readonly string[];
  /** Who hears whom. A star's hub is the first node. */
  topology?: "full" | "chain" | "ring" | "star" | readonly (readonly [string, string])[];
  nat?: readonly { node: string; type?: "fullCone" | "portRestricted" | "symmetric" }[];
  joinOverMs?: number;
  session?: TautSettings;
  swim?: SwimSettings;
}

interface ActionBase {
  atMs?: number;
  /** Delays the action by a random time up to this long. */
  spreadMs?: number;
  /** Narrows the action to one flow. */
  flow?: string;
}

export type Action = ActionBase &
  (
    | { type: "send" }
    | ({ type: "link"; from?: string; to?: string } & Link)
    | { type: "partition"; nodes: readonly string[] }
    | { type: "heal"; when?: "now" | "suspected" }
    | { type: "pause"; node: string; forMs: number }
    | { type: "cut" | "mend"; from: string; to: string; oneWay?: boolean }
    | { type: "crash" | "restart" | "move"; node: string }
    | { type: "join"; node: string; via?: string; flow?: never }
    | { type: "leave"; node: string; flow?: never }
    | { type: "drop"; packet: string; flow?: never }
    | { type: "drop"; message: number; nth?: number; count?: number; from?: string }
    | { type: "drop"; from: string; nth?: number; count?: number }
  );

export interface Scenario {
  $schema?: string;
  version?: 1;
  title?: string;
  description?: string;
  seed?: number;
  durationMs?: number;
  warmupMs?: number;
  /** The time between `sample` events, and between the points of each flow's `series`. */
  sampleMs?: number;
  link?: InitialLink;
  links?: readonly LinkException[];
  /** Flows meet one queue in each direction, or take turns on one half-duplex channel. */
  shared?: "none" | "bottleneck" | "channel";
  /** With `message`, the same sending of the same message meets the same fate in every flow. */
  lossBy?: "time" | "message";
  flows?: readonly Flow[];
  mesh?: Mesh;
  actions?: readonly Action[];
}

/** A scenario, or the text or bytes of a scenario file. */
export type ScenarioSource = Scenario | string | Uint8Array;

/** Runs a scenario for `seeds` seeds at each of the `values` of one `parameter`. */
export interface SweepPlan {
  seeds?: number;
  /** The first seed, in place of the scenario's. */
  seed?: number;
  /** A path of keys, such as `link.loss` or `flows.*.transport.rtoFloorMs`. */
  parameter?: string;
  values?: readonly SweepValue[];
}

export type SweepValue = number | string | boolean;
