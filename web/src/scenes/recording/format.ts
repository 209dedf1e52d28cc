// The lines of a `taut-recording` of version 1, which docs/recording.md describes.

import type {
  MemberState,
  PacketKind,
  PeerChange,
  TimerName,
  TimerTerm,
  TraceEvent,
} from "taut-sim";

export interface RecordingHeader {
  readonly node: string;
  readonly address: string;
  readonly startedUnixMs?: number;
  /** These three once older events have been dropped. */
  readonly omitted?: number;
  readonly verdictsOmitted?: boolean;
  readonly wholeAfterMs?: number;
}

interface Datagram {
  peer: string;
  kind: PacketKind;
  bytes: number;
  number?: number;
}

/** Those that mean what a scenario's events of the same type do. */
interface CommonKeys {
  acked: { peer: string; number: number; spurious: boolean };
  lost: { peer: string; number: number; cause: TraceEvent<"lost">["cause"] };
  rebuilt: { peer: string; number: number };
  rtt: { peer: string; sampleMs: number; srttMs: number; rtoMs: number };
  timerFired: { peer: string; timer: TimerName; term: TimerTerm };
  peer: { peer: string; change: PeerChange };
  member: {
    about: string;
    address: string;
    state: MemberState;
    restarted: boolean;
    reason: TraceEvent<"member">["reason"];
  };
  incarnation: { incarnation: number };
  route: { peer: string; via: string[] };
}

export interface RecordedKeys extends CommonKeys {
  sent: Datagram & { messages?: number[]; replaces?: number };
  received: Datagram;
  probeFailed: { about: string; elapsedMs: number };
  rumour: { about: string; peer: string; state: MemberState };
  health: { slowdown: number; cause: TraceEvent<"health">["cause"] };
  end: Record<never, never>;
}

export type Recorded<Type extends keyof RecordedKeys = keyof RecordedKeys> = {
  [Each in Type]: { type: Each; atMs: number } & RecordedKeys[Each];
}[Type];

export type CommonEvent = Recorded<keyof CommonKeys>;

export interface Recording extends RecordingHeader {
  /** In order of time. */
  readonly events: readonly Recorded[];
  /** Events of types that a later release has added, which are left out. */
  readonly unknown: number;
}
