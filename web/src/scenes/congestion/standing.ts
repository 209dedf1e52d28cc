// What the flows came to, once they had all joined.

import { max, min } from "d3";
import type { CongestionRun } from "./model";
import { between, fairness, goodput, queueing } from "./racer";

export interface Standing {
  readonly fromMs: number;
  readonly toMs: number;
  /** In the order of the flows. */
  readonly rates: readonly number[];
  readonly queues: readonly (number | undefined)[];
  readonly fairness: number | undefined;
}

export function mbps(value: number): string {
  return `${value.toFixed(value < 1 ? 2 : 1)} Mbit/s`;
}

/** Over the latter half of the time in which all flows run, which leaves out their starts. */
export function standing({ racers }: CongestionRun): Standing | undefined {
  const joinedMs = max(racers, ({ startMs }) => startMs) ?? 0;
  const toMs = min(racers, ({ stopMs }) => stopMs) ?? 0;
  if (toMs <= joinedMs) return undefined;
  const fromMs = (joinedMs + toMs) / 2;
  const rates = racers.map((racer) => goodput(racer, fromMs, toMs));
  const queues = racers.map((racer) => queueing(between(racer, fromMs, toMs)));
  const rivals = rates.filter((_, index) => racers[index]?.isGreedy);
  return { fromMs, toMs, rates, queues, fairness: fairness(rivals) };
}
