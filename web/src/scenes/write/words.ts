// What the page says of results.

import { count, ms, seconds } from "../../ui/format";
import type { TrialResult } from "./checker/check";
import type { Breach, Exercise, Outcome } from "./checker/exercise";

export function breachWords({ promises }: Exercise, { promise, atMs, text, line }: Breach): string {
  const place = line === undefined ? `At ${ms(atMs)}` : `At ${ms(atMs)}, line ${line}`;
  const stop = /[.?!]$/.test(text) ? "" : ".";
  return `It breaks the promise “${promise}”. (${promises[promise]}) ${place}: ${text}${stop}`;
}

export function runWords(exercise: Exercise, { breach, tookMs, packets }: Outcome): string {
  if (breach) return breachWords(exercise, breach);
  return exercise.id === "transfer"
    ? `It keeps every promise, and finishes at ${ms(tookMs)} with ${count(packets, "packet")}.`
    : `It keeps every promise. All know of the crash after ${seconds(tookMs)}.`;
}

export function verdictWords(exercise: Exercise, results: readonly TrialResult[]): string {
  const first = results.find(({ failure }) => failure);
  if (first?.failure) {
    const { trial, failure } = first;
    return `${trial.name}, seed ${failure.seed}. ${breachWords(exercise, failure)}`;
  }
  const runs = results.reduce((total, { seedsKept }) => total + seedsKept, 0);
  return `Every promise was kept, in all ${runs} runs.`;
}

export function scoreColumns({ id }: Exercise): string[] {
  return id === "transfer" ? ["Finished", "Packets"] : ["Noticed", "B/s a node"];
}

/** For each column: the student's mean over the seeds, and SWIM's. */
export function scoreWords({ score, swim, failure }: TrialResult): string[][] {
  const whole = (value: number): string => Math.round(value).toLocaleString("en");
  const own = [seconds(score.tookMs), whole(swim ? score.bytes : score.packets)];
  const rival = swim ? [`SWIM ${seconds(swim.tookMs)}`, `SWIM ${whole(swim.bytes)}`] : [];
  return own.map((text, column) => [failure ? "–" : text, ...rival.slice(column, column + 1)]);
}
