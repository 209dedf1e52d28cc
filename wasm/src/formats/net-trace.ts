// What `SimNet.trace` gives. People keep these files, so a change of meaning takes a new version.

import type { Address, DatagramFate, Party } from "../network/types.js";

export type LifeChange = "started" | "crashed" | "frozen" | "thawed";

/** `node`, `from` and `to` are addresses. Later releases may add types and keys. */
export type NetTraceEvent = { atMs: number } & (
  | {
      type: "packet";
      from: Address;
      to: Address;
      /** When it arrived, or would have. */
      arrivesMs: number;
      fate: DatagramFate;
      corrupted?: true;
      /** The link's extra copy of the packet before. */
      duplicate?: true;
      bytes: number;
      /** A socket's label or the start of its payload, or the names of taut's frames. */
      label: string;
    }
  | { type: "message"; node: Address; sender: string; label: string }
  | { type: "life"; node: Address; change: LifeChange }
  | { type: "note"; node?: Address; text: string }
);

export interface NetTrace {
  format: "taut-trace";
  version: 1;
  seed: number;
  /** The clock when the trace was taken. */
  endMs: number;
  nodes: Party[];
  /** In order of time. A long run keeps its latest events. */
  events: NetTraceEvent[];
  eventsOmitted: number;
}
