// Lints all Python, checks the types of all but the tests, and installs the package by a git URL.

import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { buildEnvironment } from "../.setup/cmake.js";
import { inTemporaryFolder, pip, pythonTool, runPythonTests } from "../.setup/python.js";
import { root, run, runMain } from "../.setup/shell.js";

async function lint(): Promise<void> {
  await run(await pythonTool("ruff"), ["check"]);
  await run(await pythonTool("ruff"), ["format", "--check"]);
  const settings = ["--config-file", "native/python/pyproject.toml"];
  await run(await pythonTool("mypy"), [...settings, "native/python", "native/examples", "bench"]);
}

/** From a repository of its own, which has what is not committed yet as well. */
async function installByUrl(folder: string): Promise<void> {
  const [repository, site] = [join(folder, "taut"), join(folder, "site")];
  await run("git", ["init", "--quiet", "--initial-branch=main", repository]);
  const git = ["--git-dir", join(repository, ".git"), "--work-tree", root];
  const author = ["-c", "user.name=taut", "-c", "user.email=", "-c", "commit.gpgSign=false"];
  await run("git", [...git, "add", "--all"]);
  await run("git", [...git, ...author, "commit", "--quiet", "--message", "The checkout"]);

  // The build type None has no flags. Paths within pip's clone are the same in every run.
  const settings = ["cmake.build-type=None", "build-dir=../../build/python"];
  const url = `git+${pathToFileURL(repository)}#subdirectory=native/python`;
  const flags = settings.map((setting) => `--config-settings=${setting}`);
  const env = { ...buildEnvironment(), TMPDIR: folder, CCACHE_BASEDIR: folder };
  await pip("install", [...flags, "--target", site, url], env);
  await runPythonTests(site, "test_manual.py");
}

await runMain(async () => {
  await lint();
  await inTemporaryFolder(installByUrl);
});
