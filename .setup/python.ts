// The Python package: its tools, and tests of it from an install outside the checkout.

import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { jobs } from "./cmake.js";
import { condaEnvironment } from "./conda.js";
import { buildNative } from "./native.js";
import { type Environment, root, run } from "./shell.js";

const packages = [
  "python=3.12",
  "pip",
  "nanobind=2",
  "scikit-build-core",
  "mypy=1.20",
  "ruff=0.16",
];

/** The path of `python`, `mypy` or `ruff`. */
export async function pythonTool(name: string): Promise<string> {
  return join(await condaEnvironment("python", packages), "bin", name);
}

/** The tools that a build needs are installed already, so pip fetches nothing. */
export async function pip(command: string, args: string[], env: Environment = {}): Promise<void> {
  const flags = ["--quiet", "--no-index", "--no-build-isolation", "--no-cache-dir"];
  await run(await pythonTool("python"), ["-m", "pip", command, ...flags, ...args], {
    env: { ...env, CMAKE_BUILD_PARALLEL_LEVEL: jobs, PIP_ROOT_USER_ACTION: "ignore" },
  });
}

export async function inTemporaryFolder(use: (folder: string) => Promise<void>): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "taut-python-"));
  try {
    await use(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Runs the files of tests/python that match, on the package that is installed in `site`. */
export async function runPythonTests(site: string, pattern: string): Promise<void> {
  const tests = ["discover", "--start-directory", "tests/python", "--pattern", pattern];
  await run(await pythonTool("python"), ["-B", "-m", "unittest", ...tests], {
    env: { PYTHONPATH: site, TAUT_FLEET_ROBOT: join(root, "build/release/bin/fleet_robot") },
  });
}

/** Builds a wheel, installs it and tests it. Gives what was not run. */
export async function testPython(strict: boolean): Promise<string[]> {
  if (process.platform !== "linux") {
    return ["not Linux, so the Python package is not tested"];
  }
  const { env } = await buildNative("release", strict, "fleet_robot");
  await inTemporaryFolder(async (folder) => {
    const [wheels, site] = [join(folder, "wheels"), join(folder, "site")];
    const build = `--config-settings=build-dir=${join(root, "build/python")}`;
    await pip("wheel", [build, "--wheel-dir", wheels, "./native/python"], env);
    const built = readdirSync(wheels).map((name) => join(wheels, name));
    await pip("install", ["--target", site, ...built]);
    await runPythonTests(site, "test_*.py");
  });
  return [];
}
