import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../../..", import.meta.url));

/** The `taut` program, as the preset `release` builds it. */
export const program = join(root, "build/release/bin/taut");

/** What `taut sim` prints. `input` is its standard input. */
export function sim(args: string[], input = ""): string {
  return execFileSync(program, ["sim", ...args], { cwd: root, input, encoding: "utf8" });
}
