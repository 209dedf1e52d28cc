// Builds the Python package's wheel, installs it outside the checkout, and runs its tests there.

import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buildEnvironment, jobs } from "../.setup/cmake.js";
import { condaEnvironment } from "../.setup/conda.js";
import { buildNative } from "../.setup/native.js";
import { root, run, runMain } from "../.setup/shell.js";

const packages = ["python=3.12", "pip", "nanobind", "scikit-build-core", "mypy"];

await runMain(async () => {
  const prefix = await condaEnvironment("python", packages);
  await buildNative("release", true, "fleet_robot");
  const python = join(prefix, "bin", "python");
  const work = mkdtempSync(join(tmpdir(), "taut-python-"));
  try {
    const [wheels, site] = [join(work, "wheels"), join(work, "site")];
    const source = join(root, "native", "python");
    const build = `--config-settings=build-dir=${join(root, "build", "python")}`;
    const pip = ["-m", "pip", "--quiet"];
    await run(python, [...pip, "wheel", "--no-build-isolation", build, "-w", wheels, source], {
      env: { ...buildEnvironment(), CMAKE_BUILD_PARALLEL_LEVEL: jobs },
    });
    const built = readdirSync(wheels).map((name) => join(wheels, name));
    await run(python, [...pip, "install", "--no-index", "--target", site, ...built]);
    await run(python, ["-B", "-m", "unittest", "discover", "-s", join(root, "tests", "python")], {
      env: { PYTHONPATH: site, TAUT_FLEET_ROBOT: join(root, "build/release/bin/fleet_robot") },
    });
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
});
