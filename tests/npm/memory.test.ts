import { loadTaut } from "taut-sim";
import { expect, test } from "vitest";

const taut = await loadTaut();

const tiny = {
  durationMs: 60,
  link: { delayMs: 5, loss: 0.1 },
  flows: [
    { name: "taut", workload: { type: "requestReply" } },
    { name: "tcp", transport: { type: "tcp" }, workload: { type: "requestReply" } },
  ],
  mesh: { nodes: 3 },
};

function expectFlat(times, work) {
  const warmUp = 100;
  for (let i = 0; i < warmUp; i++) {
    work(i);
  }
  const before = taut.memory();
  for (let i = 0; i < times; i++) {
    work(warmUp + i);
  }
  expect(taut.memory()).toStrictEqual(before);
}

test("the gauge sees memory that is held", () => {
  const before = taut.memory().usedBytes;
  const live = taut.start(tiny);
  expect(taut.memory().usedBytes).toBeGreaterThan(before + 1000);
  live.dispose();
});

test("10,000 runs leave memory flat", () => {
  expectFlat(10_000, (seed) => taut.run(tiny, seed % 10 === 0 ? { seed, trace: {} } : { seed }));
});

test("so do refused scenarios", () => {
  expectFlat(2000, () => expect(() => taut.run({ ...tiny, sead: 1 })).toThrow("sead"));
});

test("so do live simulations", () => {
  expectFlat(500, (seed) => {
    const live = taut.start(tiny, { seed, trace: {} });
    live.advance(50);
    live.dispose();
  });
});

test("so do networks whose handlers throw", () => {
  expectFlat(5000, (seed) => {
    const net = taut.simNet({ seed });
    net.node("10.0.0.3:1", { name: "idle" });
    net.session("10.0.0.1:1", "10.0.0.2:1").send("x");
    net.session("10.0.0.2:1", "10.0.0.1:1").onMessage(() => {
      throw new Error("mine");
    });
    expect(() => net.advance(100)).toThrow("mine");
    net.dispose();
  });
});
