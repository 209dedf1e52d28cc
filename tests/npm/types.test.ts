// The types are kept by hand. Here real output is written out as TypeScript for tsc to judge, which
// finds a key that is missing, extra or of another type.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { loadTaut } from "taut-sim";
import { expect, test } from "vitest";
import { output, readExamples, root, smallScenario, temporaryFolder } from "./support";

const taut = await loadTaut();
const examples = readExamples();
const folder = temporaryFolder();

/** What tsc says about `[type, value]` pairs. */
async function typeErrors(samples) {
  const lines = samples.map(
    ([type, value], i) => `export const sample${i}: Taut.${type} = ${JSON.stringify(value)};`,
  );
  const types = JSON.stringify(join(root, "wasm/dist/index.js"));
  writeFileSync(
    join(folder, "a.mts"),
    [`import type * as Taut from ${types};`, ...lines].join("\n"),
  );
  const flags = ["--strict", "--noEmit", "--module", "nodenext", "a.mts"];
  const report = await output(join(root, "node_modules/.bin/tsc"), flags, folder).catch(
    (error) => error.stdout || error.message,
  );
  return report.replace(/^a\.mts\((\d+),.*$/gm, (text, line) => `${text}\n${lines[line - 2]}`);
}

/** The same for two events that have the same keys, types and names of enumerations. */
function shapeOf(event) {
  const freeText = /^(id|node|peer|about|flow|hex|nodes|parts)$/;
  return JSON.stringify(event, (key, value) => {
    if (freeText.test(key) || typeof value === "number") {
      return typeof value;
    }
    return Array.isArray(value) ? value.slice(0, 1) : value;
  });
}

const badLink = { delayMs: 15, jitterMs: 10, loss: 0.15, duplicate: 0.05, corrupt: 0.05 };

const eventful = {
  durationMs: 15_000,
  link: badLink,
  flows: [
    { name: "repair", transport: { redundancy: 2 }, workload: { type: "stream", messages: 300 } },
    { name: "plain", copies: 2, workload: { type: "stream", messages: 300, ttlMs: 80 } },
    { transport: { type: "tcp", timestamps: false }, workload: { type: "requestReply" } },
    { name: "silent", workload: { type: "live" } },
    { name: "meshed", from: "n1", to: "n2", workload: { type: "stream", perSecond: 5 } },
  ],
  mesh: { nodes: 5 },
  actions: [
    { type: "drop", message: 3 },
    { type: "crash", node: "n3", atMs: 3000 },
    { type: "leave", node: "n4", atMs: 4000 },
    { type: "partition", nodes: ["n5"], atMs: 5000 },
    { type: "heal", atMs: 7000 },
    { type: "restart", node: "n3", atMs: 13_000 },
  ],
};

test("the check can fail", async () => {
  const report = { ...taut.run(smallScenario), surprise: 1 };
  expect(await typeErrors([["Report", report]])).toContain("surprise");
});

test("scenarios and reports", async () => {
  const scenarios = [eventful, ...examples.map(({ text }) => JSON.parse(text))];
  const live = taut.start(eventful);
  live.advance(14_000);
  const samples = [
    ...scenarios.map((scenario) => ["Scenario", scenario]),
    ...scenarios.map((scenario) => ["Scenario", taut.validate(scenario)]),
    ["Report", live.report()],
    ["Views", live.views()],
    ["Scenario", live.scenario()],
    ["TracedReport", taut.run(smallScenario, { trace: { limit: 1 } })],
    ["SweepRow[]", taut.sweep(smallScenario, {})],
    ["SweepRow[]", taut.sweep(smallScenario, { parameter: "link.loss", values: [1] })],
  ];
  live.dispose();
  expect(await typeErrors(samples)).toBe("");
});

test("events of every type", async () => {
  const workload = { type: "stream", messages: 200 };
  const textbook = {
    link: { ...badLink, jitterMs: 15, rateMbps: 1 },
    sampleMs: 500,
    flows: [{ transport: { type: "selectiveRepeat", sequenceSpace: 4 }, workload }],
  };
  const hidden = {
    mesh: { nodes: 4, nat: ["n2", "n3"].map((node) => ({ node, type: "symmetric" })) },
  };
  const events = [eventful, textbook, hidden].flatMap(
    (scenario) => taut.run(scenario, { trace: { bytes: true } }).events,
  );
  const distinct = [...new Map(events.map((event) => [shapeOf(event), event])).values()];
  const samples = distinct.map((event) => [`TraceEvent<"${event.type}">`, event]);
  expect(await typeErrors(samples)).toBe("");
  const seen = Object.fromEntries(distinct.map(({ type }) => [type, true]));
  expect(
    await typeErrors([
      ["TraceEventType extends infer All extends string ? Record<All, true> : never", seen],
    ]),
  ).toBe("");
});

test("the values of networks, sessions and nodes", async () => {
  const net = taut.simNet({ trace: true });
  const a = net.node("10.0.0.1:1", { name: "a" });
  const b = net.node("10.0.0.2:1", { name: "b" });
  const samples = [];
  b.onMessage((from, message) => samples.push(["Member", from], ["Message", message]));
  a.join(["10.0.0.2:1"]);
  net.advance(1000);
  samples.push(["SendResult[]", [a.send("b", ""), a.send("c", "")]]);
  samples.push(["BroadcastResult[]", a.broadcast("")]);
  samples.push(["PublishResult[]", [a.publish("t", ""), a.publish("t", new Uint8Array(2 ** 25))]]);
  a.request("b", "s", "", 500, (reply) => samples.push(["Reply", reply]));
  net.advance(1000);
  samples.push(["PeerStats", a.stats("b")], ["NetworkStats", net.stats()]);
  samples.push(["NodeStats", a.nodeStats()], ["MemberRoute", a.route("b")]);
  samples.push(["NetTrace", net.trace()]);
  net.dispose();

  const [, message] = samples.find(([type]) => type === "Message");
  expect(message).toStrictEqual({ class: 2, channel: 0, payload: new Uint8Array() });
  expect(await typeErrors(samples.filter(([type]) => type !== "Message"))).toBe("");
});
