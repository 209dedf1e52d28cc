// Checks that the core's includes point one way, and compiles each of its files alone: a build
// compiles many together, which hides a missing include.

import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { buildEnvironment, jobs } from "../.setup/cmake.js";
import { Failure, root, runMain, say } from "../.setup/shell.js";
import { checkIncludes } from "./include-rules.js";

const core = ["core/src", "core/include"];
const compiledTogether = [...core, "core/lab/src", "native/secure/src", "native/c/src"];
const includeFolders = [
  ...compiledTogether,
  ...["core/lab/include", "native/include", "native/secure/include", "native/src"],
  ...["native/bindings", "native/c/include"],
];

function filesIn(folder: string): string[] {
  const names = readdirSync(join(root, folder), { recursive: true, encoding: "utf8" });
  return names.filter((name) => /\.(h|cpp)$/.test(name)).sort();
}

function textOf(folder: string, name: string): string {
  return readFileSync(join(root, folder, name), "utf8");
}

/** Leaves out a header that is the first include of a source, which shows it to stand alone. */
function unitsIn(folder: string): string[] {
  const names = filesIn(folder);
  const sources = names.filter((name) => name.endsWith(".cpp"));
  const firsts = sources.map((name) => /^#include ["<](.*)[">]/m.exec(textOf(folder, name))?.[1]);
  return names.filter((name) => !firsts.includes(name)).map((name) => join(folder, name));
}

/** Gives the compiler's errors, or nothing. */
function compileAlone(file: string): Promise<string | undefined> {
  const flags = [
    "-std=c++20",
    "-fsyntax-only",
    "-w",
    '-DTAUT_VERSION=""',
    ...includeFolders.map((path) => `-I${path}`),
  ];
  const options = { cwd: root, env: { ...process.env, ...buildEnvironment() }, maxBuffer: 2 ** 26 };
  return new Promise((resolve) => {
    execFile("ccache", ["g++", ...flags, "-x", "c++", "-c", file], options, (error, _, errors) =>
      resolve(error === null ? undefined : errors || error.message),
    );
  });
}

async function work(queue: string[]): Promise<string[]> {
  const failed: string[] = [];
  for (let file = queue.shift(); file !== undefined; file = queue.shift()) {
    const errors = await compileAlone(file);
    if (errors !== undefined) {
      console.log(errors.split("\n").slice(0, 8).join("\n"));
      failed.push(file);
    }
  }
  return failed;
}

await runMain(async () => {
  const sources = core.flatMap((folder) =>
    filesIn(folder).map((name): [string, string] => [name, textOf(folder, name)]),
  );
  const broken = checkIncludes(new Map(sources));
  if (broken.length > 0) {
    throw new Failure(broken.join("\n"));
  }

  const queue = compiledTogether.flatMap(unitsIn);
  say(`compiling ${queue.length} files, each alone`);
  const workers = Array.from({ length: Number(jobs) }, () => work(queue));
  const failed = (await Promise.all(workers)).flat();
  if (failed.length > 0) {
    throw new Failure(`these do not compile alone: ${failed.join(", ")}`);
  }
});
