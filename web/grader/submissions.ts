// Finds the submissions in a folder, however they were handed in.

import { type Dirent, readdirSync, readFileSync, statSync } from "node:fs";
import type { ExerciseId } from "../src/scenes/write/checker/exercise";
import { maxFileBytes, readSource, tooLong } from "../src/scenes/write/checker/source";
import { reasonOf } from "../src/ui/errors";

export type Submission = { readonly name: string; readonly file: string } & (
  | { readonly code: string }
  | { readonly problem: string }
);

/** Paths are bytes, since a name from an archive need not be UTF-8. */
interface Entry {
  readonly path: Buffer;
  readonly shown: string;
  readonly kind: Dirent<Buffer>;
}

const clutter = /^(\.|__MACOSX$|node_modules$|Thumbs\.db$|desktop\.ini$)/;
const script = /\.[cm]?js(\.txt)?$/i;
const deepest = 8;
const mostFiles = 200;
const needed: Readonly<Record<ExerciseId, RegExp>> = {
  transfer: /^(?=.*\bsender\b)(?=.*\breceiver\b)/s,
  detector: /\bdetector\b/,
};

function entriesOf(folder: Buffer, prefix: string): Entry[] {
  return readdirSync(folder, { withFileTypes: true, encoding: "buffer" })
    .filter(({ name }) => !clutter.test(name.toString()))
    .sort((a, b) => Buffer.compare(a.name, b.name))
    .map((kind) => ({
      path: Buffer.concat([folder, Buffer.from("/"), kind.name]),
      shown: prefix + kind.name.toString(),
      kind,
    }));
}

function filesIn(entry: Entry, depth = 0): Entry[] {
  if (!entry.kind.isDirectory()) return [entry];
  if (depth === deepest) return [];
  return entriesOf(entry.path, `${entry.shown}/`).flatMap((each) => filesIn(each, depth + 1));
}

/** A link could lead to the teacher's own solution, and a pipe would never end. */
function read(name: string, { path, shown: file, kind }: Entry): Submission {
  try {
    if (!kind.isFile()) throw new Error("it is a link or a device, and not a file");
    if (statSync(path).size > maxFileBytes) throw new Error(tooLong);
    return { name, file, code: readSource(readFileSync(path)) };
  } catch (error) {
    return { name, file, problem: `Cannot read the file: ${reasonOf(error)}.` };
  }
}

/** A file is one submission. So is each file of a folder that may hold a solution. */
function submissionsOf(entry: Entry, exercise: ExerciseId): Submission[] {
  if (!entry.kind.isDirectory()) return [read(entry.shown.replace(script, ""), entry)];
  const name = entry.shown;
  const files = filesIn(entry);
  const scripts = files.filter(({ shown }) => script.test(shown));
  const candidates = scripts.length > 0 ? scripts : files;
  if (candidates.length === 0) return [{ name, file: "", problem: "The folder holds no file." }];
  if (candidates.length > mostFiles) {
    return [{ name, file: "", problem: `The folder holds more than ${mostFiles} files.` }];
  }
  const all = candidates.map((file) => read(name, file));
  const solutions = all.filter((each) => "code" in each && needed[exercise].test(each.code));
  return solutions.length > 0 ? solutions : all;
}

export function findSubmissions(folder: string, exercise: ExerciseId): Submission[] {
  return entriesOf(Buffer.from(folder), "").flatMap((entry) => {
    try {
      return submissionsOf(entry, exercise);
    } catch (error) {
      return {
        name: entry.shown,
        file: "",
        problem: `Cannot read the folder: ${reasonOf(error)}.`,
      };
    }
  });
}
