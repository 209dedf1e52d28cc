// Builds the libraries and the programs against musl, and runs the tests of sockets and the event
// loop.

import { buildEnvironment, configureFor, jobs } from "../.setup/cmake.js";
import { run, runMain } from "../.setup/shell.js";
import { muslToolchain } from "./musl-toolchain.js";

const folder = "build/musl";
const targets = ["taut_cli", "send_file", "recv_file", "native_tests", "posix_tests"];

await runMain(async () => {
  const toolchain = await muslToolchain();
  const env = { ...buildEnvironment(), ...toolchain.env, CXX: toolchain.compiler };
  // The build type None has no flags, so nothing is spent on optimising.
  const settings = [
    "-DCMAKE_BUILD_TYPE=None",
    "-DTAUT_BUILD_BENCH=OFF",
    "-DCMAKE_DISABLE_FIND_PACKAGE_OpenSSL=ON",
    ...toolchain.cmakeSettings,
  ];
  await configureFor(folder, JSON.stringify(toolchain), () =>
    run("cmake", ["-B", folder, ...settings], { env }),
  );
  await run("cmake", ["--build", folder, "-j", jobs, "--target", ...targets], { env });
  const options = ["--output-on-failure", "--no-tests=error", "-j", jobs];
  await run("ctest", ["--test-dir", `${folder}/tests/native`, ...options], { env });
});
