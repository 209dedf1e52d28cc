// A submission's line of the CSV.

import { meanScore, type Score } from "../src/scenes/write/checker/check";
import type { Exercise } from "../src/scenes/write/checker/exercise";
import type { Row } from "../src/ui/csv";
import type { Submission } from "./submissions";
import type { Examination } from "./supervisor";

/** Names and messages are the students' own, and may hold what a terminal would obey. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]+/gu, " ").trim();
}

/** Some spreadsheets split a line at semicolons, whatever the commas and quotes say. */
function asCell(text: string): string {
  return printable(text).replace(/;(?=\s*"*[=+\-@])/g, ";'");
}

function rounded(value: number | undefined): number | undefined {
  return value === undefined ? undefined : Math.round(value);
}

function figures({ id }: Exercise, own: Score | undefined, swim: Score | undefined): Row {
  if (id === "transfer") {
    return { mean_finish_ms: rounded(own?.tookMs), mean_packets: rounded(own?.packets) };
  }
  return {
    mean_detection_ms: rounded(own?.tookMs),
    bytes_per_node_second: rounded(own?.bytes),
    swim_detection_ms: rounded(swim?.tookMs),
    swim_bytes_per_node_second: rounded(swim?.bytes),
  };
}

export function toRow(exercise: Exercise, submission: Submission, found: Examination): Row {
  const { results, problem } = found;
  const passed = results.filter(({ failure }) => !failure).length;
  const isRight = passed === exercise.trials.length;
  const first = results.find(({ failure }) => failure);
  const marks = exercise.trials.map(({ id }, index) => {
    const result = results[index];
    return [id, result && (result.failure?.promise ?? "pass")];
  });
  const swim = results.flatMap((result) => result.swim ?? []);
  return {
    submission: asCell(submission.name),
    file: asCell(submission.file),
    result: isRight ? "pass" : problem ? "unchecked" : "fail",
    trials_passed: passed,
    trials: exercise.trials.length,
    ...Object.fromEntries(marks),
    first_trial: first?.trial.id,
    seed: first?.failure?.seed,
    promise: first?.failure?.promise,
    at_ms: rounded(first?.failure?.atMs),
    line: first?.failure?.line,
    message: asCell([first?.failure?.text, problem].filter(Boolean).join(" ")),
    // Figures from fewer seeds, or from a run that broke off, would not compare.
    ...(isRight
      ? figures(exercise, meanScore(results.map(({ score }) => score)), meanScore(swim))
      : figures(exercise, undefined, undefined)),
  };
}
