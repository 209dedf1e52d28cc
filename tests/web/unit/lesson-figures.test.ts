// The figures in the lessons on the textbook, congestion and routes, against the packets and
// deliveries of a run made apart from the page.

import { extent, max, mean, pairs } from "d3";
import { expect, test } from "vitest";
import { lessons } from "../../../web/src/lessons/catalogue";
import { calls } from "../../../web/src/sim/calls";
import { simulator } from "./simulator";

async function factsOf(scenario) {
  // The lessons on congestion speak of the latter half of the time in which all flows run.
  const joinedMs = scenario.flows.at(-1).workload.startMs;
  const fromMs = scenario.sampleMs ? (joinedMs + scenario.durationMs) / 2 : 0;
  const types = ["packet", "delivered", "rate", "route"] as const;
  const { events, flows } = await calls.trace(scenario, { types, fromMs });
  const of = (flow, type) =>
    events.filter((each) => each.type === type && each.flow === flows[flow].name);
  const { delayMs, rateMbps, queueBytes } = scenario.link;
  return {
    ...{ scenario, of, rateMbps, roundTrip: 2 * delayMs, queue: queueBytes / 1000 },
    windows: flows[0].series
      ?.filter(({ atMs }) => atMs > fromMs)
      .map(({ windowBytes }) => windowBytes / 1000),
    last: (flow) => of(flow, "delivered").at(-1).atMs,
    rate: (flow) =>
      (of(flow, "delivered").length * 4096 * 8) / (1000 * (scenario.durationMs - fromMs)),
    wait: (flow) =>
      mean(
        of(flow, "packet").filter(({ node, fate }) => node === "sender" && fate === "arrives"),
        ({ queueMs = 0 }) => queueMs,
      ),
    routes: events.filter(
      ({ type, node, peer }) => type === "route" && node === "n1" && peer === "n3",
    ),
  };
}

type Facts = Awaited<ReturnType<typeof factsOf>>;

/** The figures with a unit that each step states, in order and in that unit. */
const stated: Record<string, (facts: Facts) => number[]> = {
  "stop-and-wait/1": ({ of }) => [
    10,
    40,
    (100 * 5 * 10) / of(0, "packet").at(-1).arrivesMs,
    10,
    40,
  ],
  "stop-and-wait/2": ({ last }) => [last(0), last(1), 50],
  "go-back-n/3": ({ scenario }) => [scenario.flows[0].transport.timeoutMs, 50],
  "sawtooth/1": ({ rateMbps, roundTrip, queue, windows, of }) => [
    ...[rateMbps, roundTrip, queue, ...extent(windows).reverse()],
    mean(
      pairs(
        of(0, "rate").filter(({ reason }) => reason === "loss"),
        (a, b) => (b.atMs - a.atMs) / 1000,
      ),
    ),
  ],
  "sawtooth/2": ({ queue, wait, roundTrip, rate }) => [queue, wait(0), roundTrip, rate(0)],
  "fairness/1": ({ rate }) => [10, rate(0), rate(1)],
  "fairness/2": ({ roundTrip, rate, scenario }) => [
    roundTrip,
    2 * scenario.actions[0].delayMs,
    rate(0),
    rate(1),
  ],
  "fairness/3": ({ rate }) => [rate(0), rate(1)],
  "signals/1": ({ rateMbps, scenario, rate }) => [
    rateMbps,
    100 * scenario.link.loss,
    rate(0),
    rate(1),
  ],
  "signals/2": ({ queue, rate, wait }) => [queue, rate(0), wait(0), rate(1), wait(1)],
  "signals/3": ({ rate, wait }) => [rate(1), rate(0), wait(1)],
  "routing/1": ({ routes, of }) => [
    3,
    routes[0].atMs - 3000,
    max(pairs(of(0, "delivered"), (a, b) => b.atMs - a.atMs)),
  ],
  "routing/3": ({ routes }) => [3, 6, routes.at(-1).atMs / 1000 - 6],
};

/** What the steps without such figures say, which is as in the textbook. */
const told = {
  "go-back-n/1": /sent 2, 3, 4 and 5 again. Selective Repeat resent only 2\./,
  "go-back-n/2": /resent nothing. Selective Repeat's window stuck at 1 /,
  "numbers/1": /message 0 again, in place of message 1/,
  "numbers/2": /message 0 again, in place of message 4/,
  "numbers/3": /message 0 again, in place of message 4/,
  "routing/2": /n1 sent by way of n[245], and n3 answered directly/,
};

function perform(route: string) {
  const [id, number] = route.split("/");
  const step = lessons.find((lesson) => lesson.id === id).steps[Number(number) - 1];
  return step.perform(simulator, step.scenario);
}

test.each(Object.keys(stated))("the figures of %s are its run's", async (route) => {
  const { run, situation, conclusion } = await perform(route);
  const prose = `${situation} ${conclusion.text}`;
  const said = [...prose.matchAll(/(\d+(?:\.(\d+))?)(?:%| (?:ms|s|kB|Mbit\/s)\b)/g)];
  const real = stated[route](await factsOf(run.scenario));
  expect(said.length, prose).toBe(real.length);
  said.forEach(([figure, digits, decimals = ""], index) => {
    // Waits are means of the samples' means, which differs a little from that of the packets.
    const slack = 0.51 * 10 ** -decimals.length + 0.02 * real[index];
    expect(Math.abs(Number(digits) - real[index]), `${figure} in: ${prose}`).toBeLessThan(slack);
  });
});

test.each(Object.entries(told))("%s tells what the textbook does", async (route, words) => {
  expect((await perform(route)).conclusion.text).toMatch(words);
});
