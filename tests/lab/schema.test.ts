import { readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv";
import { loadTaut } from "taut-sim";
import { expect, test } from "vitest";
import { readExamples, root } from "../npm/support";

const taut = await loadTaut();
const schema = JSON.parse(readFileSync(join(root, "docs/scenario.schema.json"), "utf8"));
const schemaAccepts = new Ajv({ strictTypes: false }).compile(schema);

/** The parser's complaints that a schema cannot make, because they concern several values. */
const beyondSchemas =
  /million messages|last channel|as one packet|Mahimahi trace|giveUpMs"$|another flow|already has|needs a|no "mesh"|other than "from"|expected ("sender"|a node of|the name of a flow|a packet of)/;

function parserComplaint(scenario) {
  try {
    taut.validate(scenario);
    return undefined;
  } catch (error) {
    return error.message;
  }
}

// With its defaults filled in, this has every key of the format.
const everything = taut.validate({
  $schema: "x",
  title: "x",
  description: "x",
  durationMs: 1,
  mesh: { nodes: ["a", "b"], topology: [["a", "b"]], nat: [{ node: "b" }] },
  links: [{ from: "a", to: "b", loss: 0.1, capacity: "1" }],
  flows: [
    { name: "one", workload: { type: "requestReply", messages: 1 } },
    { name: "two", transport: { type: "tcp" }, workload: { type: "stream" } },
    { name: "three", from: "a", to: "b", workload: { type: "bulk" } },
    { name: "four", workload: { type: "live" } },
    { name: "five", over: "one", workload: { type: "stream" } },
    { name: "six", transport: { type: "goBackN" }, workload: { type: "stream" } },
  ],
  actions: [
    { type: "send", atMs: 1, spreadMs: 1, flow: "four" },
    { type: "link", from: "a", to: "b", delayMs: 1 },
    { type: "partition", nodes: ["a"] },
    { type: "heal", when: "now" },
    { type: "pause", node: "a", forMs: 1 },
    { type: "crash", node: "sender", flow: "one" },
    { type: "restart", node: "a" },
    { type: "leave", node: "a" },
    { type: "join", node: "c", via: "a" },
    { type: "drop", packet: "one:0:sender:receiver:0:0" },
    { type: "drop", message: 1, from: "sender", nth: 2, count: 2 },
    { type: "cut", from: "a", to: "b", oneWay: true },
    { type: "move", node: "a" },
  ],
});

function* walk(value, path = []) {
  yield [path, value];
  if (typeof value === "object") {
    for (const [key, child] of Object.entries(value)) {
      yield* walk(child, [...path, key]);
    }
  }
}

function withValue(path, value) {
  const copy = structuredClone(everything);
  path.slice(0, -1).reduce((parent, key) => parent[key], copy)[path.at(-1)] = value;
  return JSON.parse(JSON.stringify(copy));
}

const schemaNodes = [...walk(schema)];
const schemaKeys = new Set(
  schemaNodes.filter(([path]) => path.at(-2) === "properties").map(([path]) => path.at(-1)),
);

function disagreements(changes) {
  return changes.flatMap(([path, value]) => {
    const scenario = withValue(path, value);
    const complaint = parserComplaint(scenario);
    const agree = schemaAccepts(scenario) ? !complaint || beyondSchemas.test(complaint) : complaint;
    return agree ? [] : [`${path.join(".")} = ${JSON.stringify(value)}: ${complaint ?? "parsed"}`];
  });
}

test.each(readExamples())("$name is valid, with and without its defaults", ({ text }) => {
  expect(schemaAccepts(JSON.parse(text))).toBe(true);
  expect(schemaAccepts(taut.validate(text))).toBe(true);
});

test("the schema and the parser have the same keys", () => {
  const used = [...walk(everything)].map(([path]) => path.at(-1));
  expect(new Set(used.filter((key) => /^\D/.test(key ?? "0")))).toEqual(schemaKeys);
  expect(schemaAccepts(everything)).toBe(true);
});

test("they agree on every value at, and just past, every bound", () => {
  const bounds = schemaNodes.filter(([path]) => /^(min|max)imum$/.test(path.at(-1)));
  const numbers = new Set(bounds.flatMap(([, bound]) => [bound - 1, bound / 2, bound, bound + 1]));
  const all = [...walk(everything)].filter(([, value]) => typeof value === "number");
  // Each flow repeats the same keys with the same defaults, and one of each is enough.
  const kindOf = ([path, value]) => `${path.join().replace(/\d+/g, "")}=${value}`;
  const leaves = [...new Map(all.map((leaf) => [kindOf(leaf), leaf])).values()];
  expect(leaves.length).toBeGreaterThan(50);
  expect(disagreements(leaves.flatMap(([path]) => [...numbers].map((n) => [path, n])))).toEqual([]);
});

test("they agree on values of the wrong kind, and on missing keys", () => {
  const oddities = [undefined, null, true, 3, "", "word", "two words", "mesh", [], {}];
  const paths = [...walk(everything)].map(([path]) => path).slice(1);
  expect(disagreements(paths.flatMap((path) => oddities.map((odd) => [path, odd])))).toEqual([]);
});

test("they agree on which keys belong where", () => {
  const nodes = [...walk(everything)];
  const samples = new Map(nodes.map(([path, value]) => [path.at(-1), value]));
  const objects = nodes.filter(([, value]) => value.constructor === Object);
  const changes = objects.flatMap(([path, object]) =>
    [...schemaKeys]
      .filter((key) => !(key in object))
      .map((key) => [[...path, key], samples.get(key)]),
  );
  expect(disagreements(changes)).toEqual([]);
});
