// One flow's part in a run, and the figures that are read from it.

import { bisector, mean, sum } from "d3";
import type { FlowReport, TraceEvent } from "taut-sim";
import type { Look } from "../../charts/marks";
import type { Controller } from "./setup";

export type Sample = NonNullable<FlowReport["series"]>[number];
export type Change = TraceEvent<"rate">;

export interface Racer {
  readonly label: string;
  readonly look: Look;
  readonly controller: Controller | undefined;
  readonly fixedWindow: number | undefined;
  /** Whether it sends all that it can. Only such flows have a claim to a fair share. */
  readonly isGreedy: boolean;
  readonly startMs: number;
  readonly stopMs: number;
  /** From its start to its stop. */
  readonly samples: readonly Sample[];
  /** The first of each stretch with one reason. */
  readonly changes: readonly Change[];
  readonly report: FlowReport;
}

export const byTime = bisector((event: { atMs: number }) => event.atMs);

/** The samples that end after `from`, up to and including `to`. */
export function between({ samples }: Racer, from: number, to: number): Sample[] {
  return samples.slice(byTime.right(samples, from), byTime.right(samples, to));
}

export function goodput(racer: Racer, from: number, to: number): number {
  return mean(between(racer, from, to), ({ goodputMbps }) => goodputMbps) ?? 0;
}

/** The mean wait of all the packets that some samples tell of. */
export function queueing(samples: readonly Sample[]): number | undefined {
  const waited = samples.filter(({ queueMs, sentMbps }) => queueMs !== null && sentMbps > 0);
  const weight = sum(waited, ({ sentMbps }) => sentMbps);
  return weight > 0
    ? sum(waited, ({ queueMs, sentMbps }) => (queueMs ?? 0) * sentMbps) / weight
    : undefined;
}

/** Jain's index: 1 for equal rates, and 1/n where one of n has everything. */
export function fairness(rates: readonly number[]): number | undefined {
  const squares = sum(rates, (rate) => rate ** 2);
  return rates.length > 1 && squares > 0 ? sum(rates) ** 2 / (rates.length * squares) : undefined;
}
