import { join } from "node:path";
import { buildEnvironment, configureFor, ensureCmake, jobs } from "./cmake.js";
import {
  type CompilerFamily,
  condaToolchain,
  systemToolchain,
  type Toolchain,
} from "./compilers.js";
import { condaEnvironment } from "./conda.js";
import { type Environment, Failure, findProgram, pathWith, run, say } from "./shell.js";

export type Preset = "release" | "dev";

/** Two builds cover both presets and both compilers. */
const compilerFor: Record<Preset, CompilerFamily> = { release: "gcc", dev: "clang" };

export interface NativeBuild {
  env: Environment;
  /** CMake's words for each part that it left out. */
  leftOut: string[];
}

/** Debian has no Zenoh, and only a build that may leave nothing out needs the benchmark's peer. */
async function zenohSetting(): Promise<string> {
  const prefix = await condaEnvironment("zenoh", ["libzenohc=1.7"]);
  return `-Dzenohc_DIR=${prefix}/lib/cmake/zenohc`;
}

async function configure(
  preset: Preset,
  toolchain: Toolchain,
  strict: boolean,
): Promise<NativeBuild> {
  const env = { ...buildEnvironment(), ...toolchain.env, CXX: toolchain.compiler };
  const settings = [`-DTAUT_WERROR=${strict ? "ON" : "OFF"}`, ...toolchain.cmakeSettings];
  if (strict) {
    settings.push(await zenohSetting());
  }
  let output = "";
  const onOutput = (text: string): void => {
    output += text;
  };
  await configureFor(`build/${preset}`, JSON.stringify(toolchain), () =>
    run("cmake", ["--preset", preset, ...settings], { env, onOutput }),
  );
  return { env, leftOut: output.match(/(?<=^-- taut: ).*(not found|left out).*$/gm) ?? [] };
}

/** Configures a preset with the system's tools, or with conda-forge's if one is missing. */
export async function configureNative(preset: Preset, strict: boolean): Promise<NativeBuild> {
  await ensureCmake();
  const family = compilerFor[preset];
  const system = systemToolchain(family);
  if (system === undefined) {
    say(`found no ${family === "gcc" ? "GCC 12" : "Clang 17 with sanitizers"} or later`);
  } else {
    const build = await configure(preset, system, strict);
    const missing = build.leftOut.find((line) =>
      /(GoogleTest|CLI11|json|sodium) not found/.test(line),
    );
    if (missing === undefined) {
      return build;
    }
    say(`the system lacks a library (${missing})`);
  }
  say("using conda-forge's compilers and libraries");
  return configure(preset, await condaToolchain(family), strict);
}

/** Builds one target of a preset, or all. */
export async function buildNative(
  preset: Preset,
  strict: boolean,
  target = "all",
): Promise<NativeBuild> {
  const build = await configureNative(preset, strict);
  await run("cmake", ["--build", "--preset", preset, "--target", target, "-j", jobs], build);
  return build;
}

/** The manual's C program is built by it. */
async function ensurePkgConfig(): Promise<void> {
  if (findProgram("pkg-config") === undefined) {
    process.env.PATH = pathWith(join(await condaEnvironment("pkg-config", ["pkg-config"]), "bin"));
  }
}

/** Builds and tests a preset, and gives what was not run. */
export async function testNative(preset: Preset, strict: boolean): Promise<string[]> {
  await ensurePkgConfig();
  const { env, leftOut } = await buildNative(preset, strict);
  if (strict && leftOut.length > 0) {
    throw new Failure(`--strict lets nothing be left out: ${leftOut.join("; ")}`);
  }
  let output = "";
  const onOutput = (text: string): void => {
    process.stdout.write(text);
    output += text;
  };
  await run("ctest", ["--preset", preset, "--no-tests=error", "-j", jobs], { env, onOutput });
  return [...leftOut, ...(output.match(/(?<=^\s+\d+ - ).* \((Skipped|Disabled)\)/gm) ?? [])];
}
