// Finds every C++ source with its flags, and names all that clang-tidy's verdict on it depends on.

import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { ensureEmscripten } from "../.setup/emscripten.js";
import { configureNative } from "../.setup/native.js";
import { configureWasm } from "../.setup/package.js";
import { pythonTool } from "../.setup/python.js";
import { capture, Failure, root, runStep } from "../.setup/shell.js";

export const databaseFolder: string = join(root, "build/tidy");

interface Entry {
  directory: string;
  command: string;
  file: string;
}

interface Scan {
  "translation-units": { commands: { "input-file": string; "file-deps": string[] }[] }[];
}

export interface Unit {
  file: string;
  /** Units of one folder with the same flags may be checked together. */
  family: string;
  /** Absent for a file that no target builds, whose flags clang-tidy takes from its neighbours. */
  key?: string;
}

/** Where CMake compiles several sources as one unit, gives an entry for each of them. */
function separateSources(entry: Entry): Entry[] {
  if (!entry.file.includes("/Unity/")) {
    return [entry];
  }
  const sources = readFileSync(entry.file, "utf8").match(/(?<=^#include ").*(?="$)/gm) ?? [];
  return sources.map((file) => ({
    ...entry,
    file,
    command: entry.command.replace(entry.file, file),
  }));
}

/** Warnings are the builds' business, and files checked together would shadow each other. */
function readDatabase(buildFolder: string, compiler: string): Entry[] {
  const path = join(root, buildFolder, "compile_commands.json");
  const entries: Entry[] = JSON.parse(readFileSync(path, "utf8"));
  return entries.flatMap(separateSources).map((entry) => ({
    ...entry,
    command: entry.command.replace(/^\S+/, compiler).replace(/ -W\S+/g, ""),
  }));
}

async function nativeEntries(): Promise<Entry[]> {
  await configureNative("release", true);
  return readDatabase("build/release", "/usr/bin/clang++-19");
}

async function bindingEntries(): Promise<Entry[]> {
  await configureWasm();
  const sysroot = `${capture("em-config", ["CACHE"], await ensureEmscripten()).trim()}/sysroot`;
  const target = `--target=wasm32-unknown-emscripten --sysroot="${sysroot}"`;
  const compiler = `/usr/bin/clang++-19 ${target} -isystem "${sysroot}/include/compat"`;
  return readDatabase("build/wasm", compiler).filter((entry) =>
    entry.file.startsWith(join(root, "wasm/")),
  );
}

async function pythonEntries(): Promise<Entry[]> {
  const python = await pythonTool("python");
  const nanobind = capture(python, ["-m", "nanobind", "--cmake_dir"]).trim();
  const folder = "build/python-tidy";
  const settings = [`-DPython_EXECUTABLE=${python}`, `-Dnanobind_DIR=${nanobind}`];
  const database = "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON";
  await runStep("cmake", ["--fresh", "-S", "native/python", "-B", folder, database, ...settings]);
  return readDatabase(folder, "/usr/bin/clang++-19").filter((entry) =>
    entry.file.startsWith(join(root, "native/python/")),
  );
}

/** Every file that each source reads, system headers included. */
function scanIncludes(database: string): Map<string, string[]> {
  const args = ["-format=experimental-full", `-compilation-database=${database}`];
  const output = capture("clang-scan-deps-19", args);
  if (output === "") {
    throw new Failure(`a source does not preprocess; see: clang-scan-deps-19 ${args.join(" ")}`);
  }
  const scan: Scan = JSON.parse(output);
  const commands = scan["translation-units"].flatMap((unit) => unit.commands);
  return new Map(commands.map((command) => [command["input-file"], command["file-deps"]]));
}

function digest(text: string | Buffer): string {
  return createHash("sha256").update(text).digest("hex");
}

function remembered(compute: (path: string) => string): (path: string) => string {
  const known = new Map<string, string>();
  return (path) => {
    const value = known.get(path) ?? compute(path);
    known.set(path, value);
    return value;
  };
}

// Whole files, not preprocessed text: a comment (NOLINT) or an unused macro can change the verdict.
const contentsOf = remembered((path) => digest(readFileSync(path)));

const settingsOf = remembered((folder) =>
  [["--version"], ["--dump-config", join(folder, "any.cpp"), "--"]]
    .map((args) => capture("clang-tidy-19", args).replace(/^\s*(User|Host CPU):.*$/gm, ""))
    .join(""),
);

function describe(entry: Entry, includes: string[]): Unit {
  const folder = dirname(entry.file);
  const family = `${folder} ${entry.command.replace(/ -o .*/, "")}`;
  const inputs = includes.map((path) => `${resolve(path)} ${contentsOf(path)}`);
  const everything = [settingsOf(folder), family, entry.file, ...inputs].join("\n");
  // Without the checkout's path, so that every clone shares the verdicts.
  return { file: entry.file, family, key: digest(everything.replaceAll(root.slice(0, -1), "")) };
}

/** The sources under `paths`, or all. */
export async function findUnits(paths: string[]): Promise<Unit[]> {
  const listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ...paths];
  const files = capture("git", listing)
    .split("\0")
    .filter((name) => name.endsWith(".cpp"))
    .map((name) => join(root, name));
  if (files.length === 0) {
    throw new Failure("git lists no C++ source here");
  }

  const built = [
    ...(await nativeEntries()),
    ...(await bindingEntries()),
    ...(await pythonEntries()),
  ];
  const entries = files.flatMap((file) => built.find((entry) => entry.file === file) ?? []);
  const database = join(databaseFolder, "compile_commands.json");
  rmSync(databaseFolder, { recursive: true, force: true });
  mkdirSync(databaseFolder, { recursive: true });
  writeFileSync(database, JSON.stringify(entries));

  const includes = scanIncludes(database);
  // The benchmark's Zenoh peer parses only where that optional library is installed.
  const parses = (file: string): boolean =>
    includes.has(file) || !file.startsWith(join(root, "bench/zenoh/"));
  return files.filter(parses).map((file) => {
    const entry = entries.find((candidate) => candidate.file === file);
    const read = includes.get(file);
    return entry && read ? describe(entry, read) : { file, family: file };
  });
}
