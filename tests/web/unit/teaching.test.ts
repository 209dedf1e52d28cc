// docs/teaching.md, held against the runs that it speaks of.

import { readFileSync } from "node:fs";
import { extent } from "d3";
import { expect, test } from "vitest";
import { lessons } from "../../../web/src/lessons/catalogue";
import { exercises } from "../../../web/src/lessons/exercises";
import { loadCongestion } from "../../../web/src/scenes/congestion/model";
import { standing } from "../../../web/src/scenes/congestion/standing";
import { calls } from "../../../web/src/sim/calls";
import { withLink } from "../../../web/src/sim/scenario";
import { list } from "../../../web/src/ui/format";
import { loaded } from "./simulator";

const doc = readFileSync(new URL("../../../docs/teaching.md", import.meta.url), "utf8");

function answer(number: number): string {
  const row = doc
    .split("\n")
    .find((line) => line.startsWith(`| ${number}. ${exercises[number - 1].title} |`));
  return row.split(" | ")[2];
}

async function events(number, type, seed = 1) {
  return (await calls.trace({ ...exercises[number - 1].scenario, seed }, { types: [type] })).events;
}

const bySide = (all) => ["left", "right"].map((name) => all.filter(({ flow }) => flow === name));

test("every lesson and step that it names exists", () => {
  const named = [...doc.matchAll(/#\/lessons\/([\w-]+)(?:\/(\d))?/g)];
  expect(named.length).toBeGreaterThan(5);
  for (const [address, id, step = "1"] of named) {
    expect(
      lessons.find((lesson) => lesson.id === id)?.steps[Number(step) - 1],
      address,
    ).toBeDefined();
  }
});

test("the answers on the textbook's protocols", async () => {
  const [slow, quick] = bySide(await events(1, "delivered")).map((own) =>
    Math.round(own.at(-1).atMs),
  );
  expect(answer(1)).toContain(`${slow} ms and ${quick} ms`);

  const [all, few] = bySide(await events(2, "packet")).map((own) =>
    list(own.filter(({ cause }) => cause).map(({ seq }) => seq)),
  );
  expect(answer(2)).toContain(`Go-Back-N resends ${all}; Selective Repeat ${few} `);

  const [none, [first]] = bySide(await events(3, "misdelivered"));
  expect(none).toEqual([]);
  expect(answer(3)).toContain(
    `message ${first.message} again, in place of message ${first.expected}`,
  );
});

test("the answers on Reno", async () => {
  const [{ series, queue }] = (await calls.run(exercises[3].scenario, {})).flows;
  const [low, high] = extent(series.slice(400), ({ windowBytes }) =>
    Math.round(windowBytes / 1000),
  );
  expect(answer(4)).toContain(
    `From ${low} kB to ${high} kB of payload, and at most ${Math.round(queue.maxMs)} ms`,
  );

  const [least, most] = answer(5)
    .match(/[\d.]+/g)
    .map(Number);
  for (const [seed, rateMbps] of [
    [1, 10],
    [2, 10],
    [3, 10],
    [1, 20],
    [2, 20],
  ]) {
    const run = await loaded(
      loadCongestion,
      withLink({ ...exercises[4].scenario, seed }, { rateMbps }),
    );
    expect(standing(run).rates[0]).toBeGreaterThan(least);
    expect(standing(run).rates[0]).toBeLessThan(most);
  }
});

test.each([1, 2, 3, 4, 5, 6, 7, 8])("the answer on SWIM, with seed %i", async (seed) => {
  const beliefs = await events(6, "member", seed);
  const held = (state) => [
    ...new Set(beliefs.filter((each) => each.state === state).map(({ about }) => about)),
  ];
  expect([held("suspect"), held("dead")]).toEqual([["n2", "n4"], ["n4"]]);
  expect(beliefs.findLast(({ about }) => about === "n4").state).toBe("alive");
});
