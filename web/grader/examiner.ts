// The process that checks submissions, one at a time. It may be killed at any moment.

import { loadTaut } from "taut-sim";
import {
  check,
  type Runner,
  type Seeds,
  type TrialResult,
} from "../src/scenes/write/checker/check";
import type { ExerciseId } from "../src/scenes/write/checker/exercise";
import { exercises } from "../src/scenes/write/checker/exercises";
import { runOnce } from "../src/scenes/write/checker/run";

export interface Job {
  readonly exercise: ExerciseId;
  readonly code: string;
  readonly seeds: Seeds;
}

/** That it has begun, a trial's result, or that it has ended. */
export type News = "working" | TrialResult | "done";

const loading = loadTaut();

/** Waits until the news has left, since the next run may never let it. */
function tell(news: News): Promise<unknown> {
  return new Promise((resolve) => process.send?.(news, resolve));
}

process.on("message", async ({ exercise, code, seeds }: Job) => {
  const taut = await loading;
  const run: Runner = (request) => runOnce(taut, request);
  await tell("working");
  for await (const result of check(exercises[exercise], code, run, seeds)) await tell(result);
  await tell("done");
});
