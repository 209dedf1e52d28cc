// The checker: every trial of an exercise, over many seeds.

import { mean, sum } from "d3";
import type { Breach, Exercise, Outcome, RunRequest, Trial } from "./exercise";

export interface Seeds {
  readonly first: number;
  readonly count: number;
}

/** Means over the seeds that were run, but the total of `falseAlarms`. */
export type Score = Omit<Outcome, "breach">;

export interface TrialResult {
  readonly trial: Trial;
  /** A trial ends at the first seed that breaks a promise. */
  readonly seedsKept: number;
  readonly failure: (Breach & { readonly seed: number }) | undefined;
  readonly score: Score;
  /** For a detector: SWIM's, on the same seeds. */
  readonly swim: Score | undefined;
}

export type Runner = (request: RunRequest) => Promise<Outcome>;

export function meanScore(scores: readonly Score[]): Score {
  const isTimed = scores.every(({ tookMs }) => tookMs !== undefined);
  return {
    tookMs: isTimed ? mean(scores, ({ tookMs }) => tookMs) : undefined,
    packets: mean(scores, ({ packets }) => packets) ?? 0,
    bytes: mean(scores, ({ bytes }) => bytes) ?? 0,
    falseAlarms: sum(scores, ({ falseAlarms }) => falseAlarms),
  };
}

/** Gives each trial's result as it is known. */
export async function* check(
  exercise: Exercise,
  code: string,
  run: Runner,
  seeds: Seeds = { first: 1, count: exercise.seeds },
): AsyncGenerator<TrialResult> {
  for (const trial of exercise.trials) {
    const own: Outcome[] = [];
    const swim: Outcome[] = [];
    let failure: TrialResult["failure"];
    for (let seed = seeds.first; seed < seeds.first + seeds.count && !failure; seed++) {
      const request = { exercise: exercise.id, code, trial: trial.id, seed };
      const outcome = await run(request);
      own.push(outcome);
      if (exercise.id === "detector") swim.push(await run({ ...request, code: undefined }));
      failure = outcome.breach && { ...outcome.breach, seed };
    }
    yield {
      trial,
      seedsKept: own.length - (failure ? 1 : 0),
      failure,
      score: meanScore(own),
      swim: swim.length > 0 ? meanScore(swim) : undefined,
    };
  }
}
