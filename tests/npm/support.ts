import { execFile } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { afterAll } from "vitest";

export const root = fileURLToPath(new URL("../..", import.meta.url));

export function readExamples() {
  const folder = join(root, "docs/scenarios");
  return readdirSync(folder)
    .filter((name) => name.endsWith(".json"))
    .map((name) => ({
      name,
      path: join(folder, name),
      text: readFileSync(join(folder, name), "utf8"),
    }));
}

export const smallScenario = {
  seed: 7,
  durationMs: 500,
  link: { delayMs: 15, loss: 0.1 },
  flows: [{ name: "taut", workload: { type: "stream", perSecond: 100 } }],
} as const;

/** A folder outside the checkout, removed after the calling file's tests. */
export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "taut "));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Gives a program's output, as if it were started from a shell rather than an npm script. */
export async function output(program, args, cwd = root, changes = {}) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(npm_(?!config_registry|config_cache)|NODE_ENV$|VITEST)/.test(name),
  );
  const env = { ...Object.fromEntries(inherited), ...changes };
  const { stdout } = await promisify(execFile)(program, args, { cwd, env, maxBuffer: 2 ** 28 });
  return stdout;
}

export function decode(message) {
  return new TextDecoder().decode(message.payload);
}
