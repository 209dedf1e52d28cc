// npm run grade: checks a folder of submissions with the page's checker, and writes a CSV.

import { closeSync, openSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import type { Seeds } from "../src/scenes/write/checker/check";
import type { Exercise } from "../src/scenes/write/checker/exercise";
import { exercises } from "../src/scenes/write/checker/exercises";
import { type Row, toCsv } from "../src/ui/csv";
import { reasonOf } from "../src/ui/errors";
import { printable, toRow } from "./rows";
import { findSubmissions, type Submission } from "./submissions";
import { Supervisor } from "./supervisor";

const usage = `usage: npm run grade -- FOLDER [options]

  --exercise NAME   transfer (the default) or detector
  --out FILE        the CSV to write, which must be new: grades.csv, or - for standard output
  --first-seed N    1, as in the page; another tries networks that the students have not seen
  --seeds N         for each trial: as many as in the page
  --timeout S       the most seconds for one submission: 120`;

interface Plan {
  readonly folder: string;
  readonly out: string | undefined;
  readonly exercise: Exercise;
  readonly seeds: Seeds;
  readonly limitMs: number;
}

function whole(text: string | undefined, flag: string, most: number, fallback: number): number {
  if (text === undefined) return fallback;
  if (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= most) return Number(text);
  throw new Error(`--${flag} takes a whole number from 1 to ${most}`);
}

/** Gives nothing if help was asked for. */
function readPlan(): Plan | undefined {
  const text = { type: "string" } as const;
  const help = { type: "boolean", short: "h" } as const;
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { exercise: text, out: text, "first-seed": text, seeds: text, timeout: text, help },
  });
  if (values.help) return undefined;
  const [folder] = positionals;
  if (folder === undefined || positionals.length > 1) throw new Error("expected one folder");
  const { exercise: name = "transfer", out = "grades.csv" } = values;
  const exercise = Object.values(exercises).find(({ id }) => id === name);
  if (!exercise) throw new Error("--exercise takes transfer or detector");
  // npm runs a script in the clone, wherever it was typed.
  const here = process.env.INIT_CWD ?? ".";
  return {
    folder: resolve(here, folder),
    out: out === "-" ? undefined : resolve(here, out),
    exercise,
    seeds: {
      first: whole(values["first-seed"], "first-seed", 1e15, 1),
      count: whole(values.seeds, "seeds", 10_000, exercise.seeds),
    },
    limitMs: 1000 * whole(values.timeout, "timeout", 86_400, 120),
  };
}

async function gradeAll(plan: Plan, submissions: readonly Submission[]): Promise<Row[]> {
  const { exercise, seeds, limitMs } = plan;
  const rows: Row[] = [];
  const queue = submissions.entries();
  const work = async (): Promise<void> => {
    const supervisor = new Supervisor(limitMs);
    try {
      for (const [index, submission] of queue) {
        const found =
          "code" in submission
            ? await supervisor.examine({ exercise: exercise.id, code: submission.code, seeds })
            : { results: [], problem: submission.problem };
        const row = toRow(exercise, submission, found);
        rows[index] = row;
        const shown = printable(submission.file || submission.name);
        console.error(`${shown}: ${row.result}, ${row.trials_passed} of ${row.trials}`);
      }
    } finally {
      supervisor.stop();
    }
  };
  await Promise.all(Array.from({ length: Math.min(availableParallelism(), 8) }, work));
  return rows;
}

/** Grades may have been edited by hand since, so a file is never replaced. */
function reserve(out: string): void {
  try {
    closeSync(openSync(out, "wx"));
    rmSync(out);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    throw new Error(`${out} exists: move it, or name another with --out`);
  }
}

async function grade(plan: Plan): Promise<void> {
  const { folder, exercise, out } = plan;
  const submissions = findSubmissions(folder, exercise.id);
  if (submissions.length === 0) throw new Error(`${folder} holds no submission`);
  if (out) reserve(out);
  const csv = toCsv(await gradeAll(plan, submissions));
  if (!out) return void process.stdout.write(csv);
  // Without the mark, Excel misreads accented names.
  writeFileSync(out, `\uFEFF${csv}`, { flag: "wx" });
  console.error(`wrote ${out}`);
}

process.once("SIGTERM", () => process.exit(143));

let plan: Plan | undefined;
try {
  plan = readPlan();
  if (plan) await grade(plan);
  else console.log(usage);
} catch (error) {
  console.error(`taut: ${printable(reasonOf(error))}${plan ? "" : `\n${usage}`}`);
  process.exitCode = plan ? 1 : 2;
}
