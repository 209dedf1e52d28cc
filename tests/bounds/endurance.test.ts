// The endurance run's checks, each shown to fail.

import { expect, test } from "vitest";
import { Ledger } from "../../bench/endurance/ledger.js";
import { faultOf, sampleOf, trendOf } from "../../bench/endurance/usage.js";

function audit(...lines) {
  const ledger = new Ledger();
  for (const [process, line] of lines) {
    ledger.read(process, line);
  }
  ledger.checkOutcomes();
  return ledger;
}

test("the ledger accepts what the guarantees allow", () => {
  const ledger = audit(
    [0, "delivered 2"],
    [1, "got 0 2 1 0"],
    [1, "got 0 1 1 0"],
    [1, "got 0 4 2 0"],
    [1, "got 0 3 2 1"],
    [1, "got 2 3 2 0"],
    [0, "unknown 4"],
    [0, "unknown 5"],
    [0, "dropped 6"],
  );
  expect(ledger.deliveriesByClass).toEqual([0, 2, 3]);
  expect(ledger.outcomes).toEqual({ delivered: 1, dropped: 1, unknown: 2 });
});

test("the ledger names each broken guarantee", () => {
  expect(() => audit([1, "got 0 1 0 0"], [2, "got 0 1 0 0"])).toThrow("delivered twice");
  expect(() => audit([1, "got 0 2 2 0"], [1, "got 0 1 2 0"])).toThrow("1 came after 2");
  expect(() => audit([0, "unknown 1"], [0, "dropped 1"])).toThrow("two outcomes");
  expect(() => audit([0, "delivered 1"])).toThrow("called delivered");
  expect(() => audit([0, "dropped 1"], [1, "got 0 1 1 0"])).toThrow("called dropped");
  expect(() => audit([0, "got 0 1"])).toThrow("printed");
});

function faultWith(changes) {
  const steady = (beat) => ({ memoryKib: 1000, descriptors: 6, deliveries: beat });
  const samples = Array.from({ length: 120 }, (_, beat) => ({ ...steady(beat), ...changes(beat) }));
  return faultOf(trendOf(samples), 900);
}

test("growth fails a run, unless it is in the warm-up or passes", () => {
  expect(faultWith((beat) => ({ memoryKib: 100 * Math.min(beat, 40) }))).toBeUndefined();
  expect(faultWith((beat) => ({ memoryKib: beat === 110 ? 5000 : 1000 }))).toBeUndefined();
  expect(faultWith((beat) => ({ memoryKib: 3 * beat }))).toMatch("grew by 180 KiB");
  expect(faultWith((beat) => ({ descriptors: beat < 119 ? 6 : 7 }))).toMatch("descriptors");
  expect(faultWith((beat) => ({ deliveries: Math.min(beat, 90) }))).toMatch("stopped receiving");
});

test.runIf(process.platform === "linux")("a sample shows memory that a process touches", () => {
  const before = sampleOf(process.pid, 0);
  const block = Buffer.alloc(64 << 20, 1);
  expect(sampleOf(process.pid, 0).memoryKib - before.memoryKib).toBeGreaterThan(block.length >> 11);
});
