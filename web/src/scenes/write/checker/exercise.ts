// What the page and the grading command share: exercises, their trials and their results.

import type { Link, NetTrace } from "taut-sim";

export type ExerciseId = "transfer" | "detector";

/** One kind of bad network, which is tried with many seeds. */
export interface Trial {
  readonly id: string;
  readonly name: string;
  readonly about: string;
  readonly link: Link;
}

export interface Exercise<Kind extends Trial = Trial> {
  readonly id: ExerciseId;
  readonly seeds: number;
  readonly trials: readonly Kind[];
  /** By name. */
  readonly promises: Readonly<Record<string, string>>;
}

/** The first promise that a run broke. */
export interface Breach {
  readonly promise: string;
  readonly atMs: number;
  readonly text: string;
  /** Of the student's code. */
  readonly line?: number | undefined;
}

export interface Outcome {
  readonly breach: Breach | undefined;
  /** When the last message was delivered, or how long all took to see the crash. */
  readonly tookMs: number | undefined;
  readonly packets: number;
  /** With IP and UDP headers. */
  readonly bytes: number;
  readonly falseAlarms: number;
}

export interface TimerRun {
  readonly node: string;
  readonly fromMs: number;
  toMs: number;
  fired: boolean;
}

/** A run in full, for drawing. */
export interface Story extends Outcome {
  readonly trace: NetTrace;
  readonly printed: readonly { atMs: number; node: string; text: string }[];
  readonly timers: readonly TimerRun[];
  /** The messages found in each packet, in order of sending. */
  readonly carried: readonly (readonly number[])[];
  readonly deliveredMs: readonly number[];
}

/** With no code, the detector is SWIM. */
export interface RunRequest {
  readonly exercise: ExerciseId;
  readonly code: string | undefined;
  readonly trial: string;
  readonly seed: number;
}

export const runsPromise = "The code runs: it throws nothing, and stays within its limits.";
