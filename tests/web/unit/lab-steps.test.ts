// What docs/write-your-own.md tells the teacher to expect after each step of the lab.

import { loadTaut } from "taut-sim";
import { expect, test } from "vitest";
import { runOnce } from "../../../web/src/scenes/write/checker/run";
import { solution } from "../solutions/read";

const taut = await loadTaut();
const run = (code, trial) => runOnce(taut, { exercise: "transfer", code, trial, seed: 1 });
const bit = solution("transfer/alternating-bit");

test("step 2: without its checksum, the alternating bit survives loss and not corruption", async () => {
  const trusting = bit.replace(/const isIntact = .*/, "const isIntact = () => true;");
  expect((await run(trusting, "loss")).breach).toBeUndefined();
  expect((await run(trusting, "corruption")).breach).toBeDefined();
});

test("step 4: a counter mends it, at a round trip for each message", async () => {
  const counting = bit.replace(/1 - (seq|expected)/g, "$1 + 1");
  expect((await run(counting, "everything")).breach).toBeUndefined();
  expect((await run(counting, "clean")).tookMs).toBe(2370);
});

test("step 5: a window of 3 keeps up, and one of 2 does not", async () => {
  const took = async (window) => {
    const code = solution("transfer/right").replace("WINDOW = 8", `WINDOW = ${window}`);
    return (await run(code, "clean")).tookMs;
  };
  expect(await took(3)).toBe(810);
  expect(await took(2)).toBeGreaterThan(1000);
});
