import { groups, max, mean, pairs, sum } from "d3";
import { describe, expect, test } from "vitest";
import { loadCongestion } from "../../../web/src/scenes/congestion/model";
import {
  fairnessAt,
  fairnessPlot,
  queuePlot,
  ratePlot,
} from "../../../web/src/scenes/congestion/plots";
import { between, fairness } from "../../../web/src/scenes/congestion/racer";
import { explain, reasonWords } from "../../../web/src/scenes/congestion/reasons";
import {
  cases,
  controllerOf,
  race,
  rateAt,
  withController,
} from "../../../web/src/scenes/congestion/setup";
import { standing } from "../../../web/src/scenes/congestion/standing";
import { calls } from "../../../web/src/sim/calls";
import { withAction } from "../../../web/src/sim/scenario";
import { loaded } from "./simulator";

const run = (scenario) => loaded(loadCongestion, scenario);
const slow = { rateMbps: 2, queueBytes: 25_000 };

test("Jain's index runs from 1/n to 1", () => {
  expect(fairness([3, 3, 3])).toBe(1);
  expect(fairness([5, 0, 0, 0])).toBe(0.25);
  expect(fairness([5])).toBeUndefined();
});

describe("three flows on one bottleneck", async () => {
  const shown = await run(race(["reno", "cubic", "adaptive"], { link: slow }));
  const { events, traceHash } = await calls.trace(shown.scenario, {
    types: ["delivered", "packet"],
  });
  const { fromMs, toMs, rates, queues } = standing(shown);
  const during = (type, flow) =>
    events.filter(
      (each) => each.type === type && each.flow === flow && each.atMs >= fromMs && each.atMs < toMs,
    );

  test("the table is what the messages and packets did", () => {
    expect(shown.report.traceHash).toBe(traceHash);
    ["a", "b", "c"].forEach((flow, index) => {
      expect(rates[index]).toBeCloseTo(
        (during("delivered", flow).length * 4096 * 8) / (1000 * (toMs - fromMs)),
        2,
      );
      const queued = during("packet", flow).filter(
        ({ node, fate }) => node === "sender" && fate === "arrives",
      );
      expect(queues[index] / mean(queued, ({ queueMs = 0 }) => queueMs)).toBeCloseTo(1, 1);
    });
    expect(sum(rates)).toBeLessThan(2);
  });

  test("the queue never passes the line that says “full”", () => {
    const [queue, full] = queuePlot(shown).series;
    expect(full.points[0].y).toBe(100);
    expect(max(queue.points, ({ y }) => y)).toBeLessThanOrEqual(100);
    expect(max(queue.points, ({ y }) => y)).toBeGreaterThan(85);
  });

  test("fairness counts a flow only once it has run for a second", () => {
    expect(fairnessAt(shown, 10_900)).toBeUndefined();
    expect(fairnessPlot(shown).series[0].points[0].x).toBe(11);
    expect(explain(shown.racers[1], 5000).now).toBe("Joins at 10.00 s.");
  });

  test("every reason has words", () => {
    for (const { text } of shown.log()) expect(text).toMatch(/^[A-Z].* .*\.$/);
  });
});

test.each([
  ["reno", 0.5, "halved"],
  ["cubic", 0.7, "cut by 30%"],
] as const)("%s's window is cut as its words say", async (controller, factor, words) => {
  const [racer] = (await run(race([controller]))).racers;
  const cuts = racer.changes.filter(
    ({ reason, atMs }) => reason === "loss" && atMs > 5000 && atMs < 39_000,
  );
  expect(cuts.length).toBeGreaterThan(2);
  for (const cut of cuts) {
    expect(reasonWords(racer, cut)).toBe(
      `A packet was lost as the queue overflowed, so the window is ${words}.`,
    );
    const before = between(racer, cut.atMs - 100, cut.atMs).at(-1).windowBytes;
    const after = racer.changes.find(({ atMs }) => atMs > cut.atMs).windowBytes;
    expect(after / before).toBeCloseTo(factor, 1);
  }
});

test("a random loss is not blamed on the queue", async () => {
  const [racer] = (await run(race(["reno"], { link: { loss: 0.02, queueBytes: 800_000 } }))).racers;
  expect(racer.report.queue.overflowed).toBe(0);
  const cut = racer.changes.find(({ reason }) => reason === "loss");
  expect(explain(racer, cut.atMs).now).toMatch("though the queue had room");
});

test("taut's window goes the way that its reason says", async () => {
  const scenario = race(["adaptive", "cubic"], { link: slow });
  const { events } = await calls.trace(scenario, { types: ["rate"] });
  const own = events.filter(({ flow, node }) => flow === "a" && node === "sender");
  const steps = pairs(own, (before, change) => ({
    words: reasonWords({ controller: "adaptive" }, change),
    sign: Math.sign(change.windowBytes - before.windowBytes),
  }));
  const byWords = groups(steps, ({ words }) => words);
  expect(byWords.length).toBeGreaterThan(3);
  for (const [words, each] of byWords) {
    const way = words.includes("shrinks") ? -1 : 1;
    expect(
      mean(each, ({ sign }) => Number(sign !== -way)),
      words,
    ).toBeGreaterThan(0.9);
  }
});

test("the line of the link's rate follows an action, and so do the flows", async () => {
  const halved = withAction(race(["cubic"], { link: slow }), {
    type: "link",
    atMs: 15_000,
    rateMbps: 1,
  });
  const shown = await run(halved);
  expect([rateAt(halved, 14_999), rateAt(halved, 15_000)]).toEqual([2, 1]);
  expect(ratePlot(shown).series[1].points.map(({ y }) => y)).toEqual([2, 1, 1]);
  expect(standing(shown).rates[0]).toBeCloseTo(0.95, 1);
});

test("a file that takes no samples is drawn, and keeps its traceHash", async () => {
  const { sampleMs: _, ...scenario } = { ...race(["reno"], { link: slow }), durationMs: 3000 };
  const { racers, report } = await run(scenario);
  expect(racers[0].samples).toHaveLength(60);
  expect(report.traceHash).toBe((await calls.run(scenario, {})).traceHash);
});

test("flows are added, changed and taken away", async () => {
  let scenario = await calls.validate(cases["The sawtooth"]);
  const change = async (index, controller) => {
    scenario = await calls.validate(withController(scenario, index, controller));
    return scenario.flows.map((flow) => `${controllerOf(flow)} ${flow.workload.startMs}`).join();
  };
  expect(await change(1, "fixed")).toBe("reno 0,fixed 10000");
  expect(await change(2, "bbr")).toBe("reno 0,fixed 10000,bbr 20000");
  expect(await change(1, "adaptive")).toBe("reno 0,adaptive 10000,bbr 20000");
  expect(await change(1, undefined)).toBe("reno 0,bbr 10000");
});
