// What comes out. docs/scenarios.md defines each figure. Later releases may add keys.

import type { Misdelivery, Sample, TraceEvent } from "./events.js";
import type { Action, SweepValue, Transport, Workload } from "./scenario.js";

export interface Latency {
  count: number;
  min: number;
  mean: number;
  p50: number;
  p90: number;
  p99: number;
  p999: number;
  max: number;
}

export type Percentile = "p50" | "p90" | "p99" | "p999" | "max";

export interface FlowReport {
  name: string;
  transport: NonNullable<Transport["type"]>;
  workload: Workload["type"];
  messages: { sent: number; delivered: number; undelivered: number };
  /** As taut told the senders; zeros for TCP. */
  outcomes: { delivered: number; dropped: number; unknown: number };
  /** Since the warm-up. Latency counts the `waiting` at their age, and leaves out the `lost`. */
  missing: { waiting: number; lost: number };
  /** The figures of `latencyMs` that are only lower bounds, lowest first. */
  stalled: Percentile[];
  /** Null with no samples. */
  latencyMs: Latency | null;
  distribution: [quantile: number, latencyMs: number][];
  p99Message: {
    message: number;
    copy: number;
    dueMs: number;
    latencyMs: number;
    delivered: boolean;
  } | null;
  /** IP bytes in both directions. */
  wire: { packets: number; bytes: number; payloadBytes: number; ratio: number | null };
  goodputMbps: number;
  retransmits: number;
  spuriousLosses: number;
  timeouts: number;
  repairSent: number;
  /** The longest time without a delivery. */
  longestGapMs: number;
  /** What its forward packets met. Only where a link has a rate; null times with no packets. */
  queue?: {
    p50Ms: number | null;
    p99Ms: number | null;
    maxMs: number | null;
    overflowed: number;
    overflowShare: number;
  };
  /** Only over the mesh: the relays that its data took, in the order of first use. */
  routes?: { via: string[]; packets: number }[];
  /** Only for the textbook's protocols. */
  misdelivered?: { count: number; first: (Misdelivery & { atMs: number }) | null };
  /** Only with `sampleMs`. */
  series?: (Sample & { atMs: number })[];
}

/** The three times count from `atMs`, and are null if agreement or its undoing came first. */
export interface MeshChange {
  type: Exclude<Action["type"], "send" | "link" | "drop"> | "resume";
  nodes: string[];
  atMs: number;
  firstSuspicionMs: number | null;
  firstDeathMs: number | null;
  agreedMs: number | null;
}

export interface MeshReport {
  nodes: number;
  /** When all first agreed. */
  formedMs: number | null;
  agreed: boolean;
  suspicions: number;
  falseSuspicions: number;
  falseDeaths: number;
  bytesPerNodePerSecond: number;
  changes: MeshChange[];
}

export interface Report {
  version: 1;
  seed: number;
  durationMs: number;
  /** Of every packet, delivery and change of belief: the same on every platform. */
  traceHash: string;
  packets: number;
  flows: FlowReport[];
  mesh?: MeshReport;
  /** Only if some input had no effect: a sentence for each, led by its path. */
  warnings?: string[];
  /** Only with a trace. */
  events?: TraceEvent[];
  eventsOmitted?: number;
}

export interface TracedReport extends Report {
  events: TraceEvent[];
  eventsOmitted: number;
}

export interface SweepRow {
  /** Null when the plan has no parameter. */
  value: SweepValue | null;
  seed: number;
  report: Report;
}

export interface NodeView {
  name: string;
  status: "running" | "paused" | "stopped";
  /** A letter for each node, in the same order: Alive, Suspect, Dead, Left, or `-` for unknown. */
  view: string;
}

export interface Views {
  nodes: NodeView[];
}
