import { buildNative } from "./native.js";
import { buildPackage } from "./package.js";
import { Failure, npmProgram, run, runMain } from "./shell.js";
import { runSuites } from "./suites.js";

function vite(command: string, args: string[]): Promise<void> {
  return run(npmProgram("vite"), [command, "--config", "web/vite.config.ts", ...args]);
}

async function perform(command: string | undefined, args: string[]): Promise<void> {
  switch (command) {
    case "install":
      return; // main.js has done it.
    case "package":
      return buildPackage();
    case "start":
      await buildPackage();
      return vite("dev", args);
    case "build":
      await buildPackage();
      return vite("build", args);
    case "speed":
      await buildPackage();
      await buildNative("release", false, "taut_cli");
      await run(npmProgram("tsx"), ["bench/wasm/speed.ts"]);
      return run(npmProgram("tsx"), ["bench/wasm/interactive.ts"]);
    case "grade":
      await buildPackage();
      process.argv.splice(2, 1);
      return void (await import("../web/grader/main.js"));
    case "test":
      return runSuites(args);
    default:
      throw new Failure("expected one of: install, package, start, build, speed, grade, test");
  }
}

await runMain(() => perform(process.argv[2], process.argv.slice(3)));
