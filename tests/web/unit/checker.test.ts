import { loadTaut } from "taut-sim";
import { describe, expect, test } from "vitest";
import { check } from "../../../web/src/scenes/write/checker/check";
import { detector, transfer } from "../../../web/src/scenes/write/checker/exercises";
import { runOnce, tellRun } from "../../../web/src/scenes/write/checker/run";
import { scenarioOf } from "../../../web/src/scenes/write/exhibits";
import { ownLane } from "../../../web/src/scenes/write/lane";
import { briefs } from "../../../web/src/scenes/write/texts";
import { solution } from "../solutions/read";

const taut = await loadTaut();
const right = solution("transfer/right");

/** The promise broken in each trial that has one. */
async function marks(exercise, code, count = 4) {
  const broken = {};
  const run = (request) => runOnce(taut, request);
  for await (const { trial, failure } of check(exercise, code, run, { first: 1, count })) {
    if (failure) broken[trial.id] = failure.promise;
  }
  return broken;
}

const request = (code, trial = "clean", seed = 1) =>
  ({ exercise: "transfer", code, trial, seed }) as const;
const breachOf = async (...what: Parameters<typeof request>) =>
  (await runOnce(taut, request(...what))).breach;

/** A transfer that works on a clean link, with more code in the sender's onMessage, on line 3. */
const withSender = (code) => `function sender(net) {
  return { onPacket() {}, onMessage(message) {
    ${code}
    net.send(message);
  } };
}
const receiver = (net) => ({ onPacket: (packet) => net.deliver(packet) });`;

describe("the checker tells solutions apart", () => {
  test.each([
    ["right", {}],
    ["no-checksum", { corruption: "intact", everything: "intact" }],
    ["alternating-bit", { everything: "once" }],
    [
      "no-second-ack",
      { loss: "complete", corruption: "complete", outage: "complete", everything: "complete" },
    ],
  ])("transfer/%s", async (name, broken) => {
    expect(await marks(transfer, solution(`transfer/${name}`))).toStrictEqual(broken);
  });

  test("the transfer's starter works only on a clean link", async () => {
    expect(await marks(transfer, briefs.transfer.starter)).toStrictEqual({
      loss: "order",
      duplication: "once",
      reordering: "order",
      corruption: "intact",
      outage: "complete",
      everything: expect.any(String),
    });
  });

  const everywhere = (promise) =>
    Object.fromEntries(detector.trials.map(({ id }) => [id, promise]));
  test.each([
    ["right", {}],
    ["direct-only", { cut: "accurate" }],
    ["hasty", { loss: "accurate", pause: "accurate", cut: "accurate", restart: "forgiving" }],
    ["too-patient", everywhere("complete")],
  ])("detector/%s", async (name, broken) => {
    expect(await marks(detector, solution(`detector/${name}`), 2)).toStrictEqual(broken);
  });

  test("SWIM keeps the detector's promises on every seed", async () => {
    expect(await marks(detector, undefined, detector.seeds)).toStrictEqual({});
  });

  test("a detector that says nothing, or calls all dead, keeps none", async () => {
    const saying = (code) => `function detector(net) { ${code}; return { onPacket() {} }; }`;
    expect(await marks(detector, saying(""), 1)).toStrictEqual(everywhere("complete"));
    const all = saying("net.peers.forEach(net.dead)");
    expect(await marks(detector, all, 1)).toStrictEqual(everywhere("accurate"));
  });

  test.each([
    ["setInterval(() => net.send([]), 5000)", /still being sent/],
    ["setInterval(() => net.send([]), 1)", /10,000 packets/],
  ])("%s is not quiet", async (code, text) => {
    const chatty = right.replace("const messages", `${code}; $&`);
    expect(await breachOf(chatty)).toMatchObject({ promise: "quiet", text });
  });

  test("a timer that ticks for ever and sends nothing is allowed", async () => {
    const ticking = right.replace("const messages", "setInterval(() => {}, 10); $&");
    expect(await breachOf(ticking, "loss")).toBeUndefined();
  });
});

describe("a run that is drawn", () => {
  test("is the one that was checked, and shows its breach at that moment", async () => {
    const asked = request(solution("transfer/no-checksum"), "corruption");
    const story = await tellRun(taut, asked);
    expect(story).toMatchObject(await runOnce(taut, asked));
    const cause = ownLane(story).packets.find(({ arrivesMs }) => arrivesMs === story.breach.atMs);
    expect(cause).toMatchObject({ node: "sender", fate: "corrupted" });
    expect(cause.messages).toStrictEqual([{ message: story.deliveredMs.length, resent: false }]);
  });

  test.each(["loss", "outage"])("meets the same %s as the flow beside it", async (id) => {
    const trial = transfer.trials.find((each) => each.id === id);
    const story = await tellRun(taut, request(solution("transfer/alternating-bit"), id, 3));
    const scenario = scenarioOf(trial, 3, { type: "stopAndWait", timeoutMs: 150 });
    const { events } = taut.run(scenario, { trace: { types: ["packet"] } });
    const outline = ({ atMs, node, fate, messages }) => ({ atMs, node, fate, messages });
    const data = (packets) => packets.filter(({ node }) => node === "sender").map(outline);
    expect(data(events).some(({ fate }) => fate === "lost")).toBe(true);
    expect(data(ownLane(story).packets)).toStrictEqual(data(events));
  });
});

describe("the sandbox", () => {
  const printedBy = async (code, seed = 1) =>
    (await tellRun(taut, request(withSender(code), "clean", seed))).printed.map(({ text }) => text);

  test("has nothing of the host's", async () => {
    const names = `fetch XMLHttpRequest WebSocket importScripts Worker postMessage indexedDB caches
      localStorage navigator document self process Buffer WebAssembly std os`.split(/\s+/);
    const viaNet = 'net.send.constructor("return globalThis")()';
    const [found] = await printedBy(
      `console.log(${JSON.stringify([...names, "Map"])}.filter((name) => name in ${viaNet}))`,
    );
    expect(found).toBe('["Map"]');
  });

  test("has the simulation's clock and randomness", async () => {
    const code = "console.log(Date.now(), +new Date(), performance.now(), Math.random())";
    const lines = await printedBy(code);
    expect(lines[2]).toMatch(/^40 40 40 0\.\d+$/);
    expect(await printedBy(code)).toStrictEqual(lines);
    expect(await printedBy(code, 2)).not.toStrictEqual(lines);
  });

  test("gives the two ends no variable in common", async () => {
    const code = `const shared = globalThis.shared ??= [];
      function sender() { return { onMessage: (m) => shared.push(m), onPacket() {} }; }
      function receiver(net) {
        setTimeout(() => shared.forEach(net.deliver), 1000);
        return { onPacket() {} };
      }`;
    expect(await breachOf(code)).toMatchObject({ promise: "complete" });
  });

  test.each([
    ["for (;;) {}", /endless loop near line [23]/],
    ["for (;;) try { for (;;) {} } catch {}", /endless loop near line [23]/],
    ["const again = () => Promise.resolve().then(again); again();", /endless loop|memory/],
    ["const again = () => setTimeout(again); again();", /100,000 timers/],
    ["const all = []; for (;;) all.push(new Uint8Array(1e6));", /64 MiB/],
    ["const all = []; for (;;) all.push('x'.repeat(1e5) + all.length);", /64 MiB/],
    ["let list; for (;;) list = { list };", /64 MiB/],
    ["(function down() { down(); })();", /too deeply/],
    ["JSON.parse('['.repeat(1e6));", /too deeply|stack overflow/],
    ["message.nothing();", /TypeError: not a function/, 3],
    ["throw 'up';", /It threw "up"/],
    ["net.send('text');", /Uint8Array or an array of bytes, not "text"/, 3],
    ["net.send([1, message]);", /item 1 is \[.*spread it/, 3],
    ["net.send([256]);", /0 to 255, but item 0 is 256/, 3],
    ["net.send(new Uint8Array(1201));", /at most 1200 bytes/, 3],
    ["setTimeout(async () => { await 0; oops; });", /'oops' is not defined/, 3],
    ["require('fs');", /no modules here/, 3],
    ["let let;", /SyntaxError/, 3],
    ["JSON.stringify = () => '[\"deliver\", [1]]';", /changed a built-in/],
    ["JSON.stringify = () => 'not JSON';", /./],
  ])("stops %s, and then works again", async (code, text, line?) => {
    const breach = await breachOf(withSender(code));
    expect(breach).toMatchObject({ promise: "runs", text: expect.stringMatching(text) });
    if (line) expect(breach.line).toBe(line);
    expect(await breachOf(withSender(""))).toBeUndefined();
  });

  const bare = right.replaceAll("export ", "");
  test.each([
    ["functions", bare],
    ["exports", right],
    ["an await at the top", `await 0;\n${right}`],
    ["a list of exports", `${bare}\nexport { sender, receiver };`],
    ["a default export", `export default (() => { ${bare}\nreturn { sender, receiver }; })();`],
    ["module.exports", `(() => { ${bare}\nmodule.exports = { sender, receiver }; })();`],
    ["a shebang and a last comment", `#!/usr/bin/env node\n"use strict";\n${bare}// end`],
    ["the word in a comment", `${bare}\n/*\nexport nothing\n*/\nundeclared = 1;`],
  ])("takes %s", async (_, code) => {
    expect(await breachOf(code, "everything")).toBeUndefined();
  });

  test.each([
    ["function receiver() {}", /no function called sender/],
    ["function sender() {}", /must return an object with a method onMessage/],
    [`import fs from "node:fs";\n${right}`, /nothing can be imported/],
    [`${right}\nconst quote = “x”;`, /SyntaxError/],
  ])("explains what is wrong with %#", async (code, text) => {
    expect((await breachOf(code)).text).toMatch(text);
  });
});
