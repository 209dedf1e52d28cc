import { join } from "node:path";
import { loadTaut } from "taut-sim";
import { describe, expect, test } from "vitest";
import { output, readExamples, root } from "./support";

const taut = await loadTaut();
const examples = readExamples();

async function runNatively(preset, path, ...flags) {
  const program = join(root, "build", preset, "bin/taut");
  return JSON.parse(await output(program, ["sim", path, "--json", ...flags]));
}

test("there are examples to compare", () => {
  expect(examples.length).toBeGreaterThan(3);
});

// `npm test` builds the preset `release` with GCC, and `dev` with Clang.
describe.runIf(process.platform === "linux")("GCC, Clang and wasm agree", () => {
  test.each(examples)("on $name", async ({ path, text }) => {
    const native = Promise.all([runNatively("release", path), runNatively("dev", path)]);
    const report = taut.run(JSON.parse(text));
    const [gcc, clang] = await native;
    expect(report.traceHash).toMatch(/^[0-9a-f]{16}$/);
    expect(report).toStrictEqual(gcc);
    expect(report).toStrictEqual(clang);
  });

  test("on the largest seed", async () => {
    const seed = Number.MAX_SAFE_INTEGER;
    const [{ path, text }] = examples;
    const report = taut.run(text, { seed });
    expect(report).toStrictEqual(await runNatively("release", path, "--seed", String(seed)));
    expect(report.traceHash).not.toBe(taut.run(text).traceHash);
  });
});
