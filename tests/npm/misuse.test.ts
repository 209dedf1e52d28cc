// What the author of a consensus test suite writes first. Each must work, or say what is wrong.

import { loadTaut } from "taut-sim";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { decode } from "./support";

const taut = await loadTaut();
const typo = "10.0.0.1:700";
const at = (index) => `10.0.0.${index + 1}:7000`;

function emptyNet(seed = 1, link = { delayMs: 10 }) {
  const net = taut.simNet({ seed, link });
  onTestFinished(() => net.dispose());
  return net;
}

function cluster(net = emptyNet()) {
  const nodes = ["a", "b", "c", "d"].map((name, i) => net.node(at(i), { name }));
  for (const node of nodes) node.join([nodes[0]]);
  net.advanceUntil(() => nodes.every((node) => node.members().length === 4), 30_000);
  const [a, b, c, d] = nodes;
  return { net, nodes, a, b, c, d };
}

/** Each pair of nodes between which a message passes. */
function reach({ net, nodes }) {
  const pairs = [];
  for (const node of nodes) {
    node.onMessage((from) => from.name < node.name && pairs.push(from.name + node.name));
    node.broadcast("x", { class: 0 });
  }
  net.advance(200);
  return pairs.sort().join(" ");
}

const sleeper = (net) => (ms) => new Promise((resolve) => net.setTimeout(resolve, ms));

describe("async code", () => {
  test.each([
    ["onMessage", ({ b }) => b.onMessage(async () => {})],
    ["onMessage", ({ b }) => b.onMessage(() => Promise.resolve())],
    ["onOutcome", ({ a, b }) => [b.onMessage(() => {}), a.onOutcome(async () => {})]],
    ["onMember", ({ a, b }) => [a.onMember(async () => {}), b.setMetadata("new")]],
    ["setTimeout", ({ net }) => net.setTimeout(async () => {}, 5)],
  ])("in %s is refused by advance, which names the cure", (name, setUp) => {
    const made = cluster();
    setUp(made);
    made.a.send("b", "x");
    expect(() => made.net.advance(2000)).toThrow(
      new RegExp(`${name} gave a promise.*advanceAsync`),
    );
    made.net.advance(2000);
  });

  test("as a predicate is refused", async () => {
    const { net } = cluster();
    expect(() => net.advanceUntil(async () => false, 100)).toThrow("done: gave a promise");
    await expect(net.advanceUntilAsync(async () => false, 100)).rejects.toThrow("done: gave a");
  });

  /** `a` asks each other node for its vote, and each thinks for 40 ms. */
  async function election(net) {
    const { nodes, a } = cluster(net);
    const sleep = sleeper(net);
    for (const node of nodes.slice(1)) {
      node.onMessage(async (from) => {
        for (let hop = 0; hop < 100; hop++) await null;
        await sleep(40);
        node.send(from.name, "yes");
      });
    }
    const waiting = new Map();
    a.onMessage((from, message) => waiting.get(from.name)(decode(message)));
    const ask = ({ name }) =>
      new Promise((resolve) => [waiting.set(name, resolve), a.send(name, "vote?")]);
    const tookMs = [];
    void (async () => {
      for (let term = 0; term < 5; term++) {
        await sleep(150);
        const startMs = net.nowMs;
        await Promise.all(nodes.slice(1).map(ask));
        tookMs.push(net.nowMs - startMs);
      }
    })();
    expect(await net.advanceUntilAsync(() => tookMs.length === 5, 60_000)).toBe(true);
    return tookMs;
  }

  test("takes no simulated time under advanceAsync, even with fake timers", async () => {
    vi.useFakeTimers();
    onTestFinished(() => vi.useRealTimers());
    expect((await election(emptyNet())).at(-1)).toBeCloseTo(10 + 40 + 10);
  });

  test("repeats with its seed", async () => {
    const run = (seed) => election(emptyNet(seed, { delayMs: 10, jitterMs: 5, loss: 0.2 }));
    const first = await run(1);
    expect(await run(1)).toStrictEqual(first);
    expect(await run(2)).not.toStrictEqual(first);
  });

  test("gives the run that advance does, where nothing is awaited", async () => {
    const run = async (advance) => {
      const { net, nodes, a } = cluster(emptyNet(3, { delayMs: 10, loss: 0.2 }));
      for (const node of nodes) node.onMessage((from) => node.send(from.name, "again"));
      a.broadcast("first");
      await net[advance](3000);
      return [net.nowMs, net.stats()];
    };
    expect(await run("advanceAsync")).toStrictEqual(await run("advance"));
  });

  test("that rejects stops advanceAsync at that instant", async () => {
    const { net, b } = cluster();
    const startMs = net.nowMs;
    net.setTimeout(async () => {
      await sleeper(net)(30);
      b.dispose();
      throw new Error("two leaders");
    }, 20);
    await expect(net.advanceAsync(1000)).rejects.toThrow("two leaders");
    expect(net.nowMs - startMs).toBeCloseTo(50);
    await net.advanceAsync(1000);
  });

  test("that forgets to await the network is told", async () => {
    const { net } = cluster();
    const forgotten = net.advanceAsync(100);
    expect(() => net.advance(100)).toThrow("await advanceAsync");
    await forgotten;
  });
});

describe("partition", () => {
  test.each([
    [({ net, a }) => net.partition([a]), "bc bd cd"],
    [({ net, a, b }) => net.partition([a], [b]), "cd"],
    [({ net }) => net.partition([at(0), at(1)], [at(2), at(3)]), "ab cd"],
    [({ net, a }) => net.partition(a.members().slice(0, 2)), "ab cd"],
    [({ net, a, b }) => [net.partition([a]), net.partition([a, b])], "ab cd"],
    [({ net }) => net.partition([]), "ab ac ad bc bd cd"],
  ])("%s leaves %s", (cut, pairs) => {
    const made = cluster();
    cut(made);
    expect(reach(made)).toBe(pairs);
  });
});

describe("a mistyped address", () => {
  test.each([
    ["partition", (net) => net.partition([at(1), typo])],
    ["setLink", (net) => net.setLink(at(1), typo, { loss: 1 })],
    ["resetLink", (net) => net.resetLink(typo, at(1))],
  ])("in %s stops the next advance, once", (call, slip) => {
    const { net } = cluster();
    const { nowMs } = net;
    slip(net);
    expect(() => net.advance(100)).toThrow(
      `${call}: no session or node has had the address ${typo}; there are ${at(0)}, `,
    );
    expect(net.nowMs).toBe(nowMs);
    net.advance(100);
  });

  test("as a session's peer is found by the other end", () => {
    const net = emptyNet();
    net.session(at(0), at(1));
    net.session(at(1), typo);
    expect(() => net.advance(1)).toThrow(`the session at ${at(1)} sends to ${typo}, not back to`);
  });

  test("in a join is told to onJoin, or else thrown", () => {
    const { net } = cluster();
    const results = [];
    const careful = net.node(at(4), { name: "careful" });
    careful.onJoin((result) => results.push(result));
    careful.join([typo]);
    net.advance(60_000);
    expect(results).toStrictEqual(["noAnswer"]);
    net.node(at(5), { name: "f" }).join([typo]);
    expect(() => net.advance(60_000)).toThrow(`f cannot join: no session or node has had the`);
  });

  test("is not seen in one that is crashed, spelt otherwise, or yet to start", () => {
    const net = emptyNet();
    net.setLink(at(0), at(9), { loss: 1 });
    const early = net.node(at(0), { name: "early" });
    early.join([at(1)]);
    net.partition([at(1)]);
    net.advance(60_000);
    net.partition(["[fd00:0::1]:7000"]);
    const late = net.node("[fd00::1]:7000", { name: "late" });
    net.advance(100);
    late.dispose();
    net.partition([late]);
    net.advance(100);
    expect(net.node(late.address, { name: late.name }).state).toBe("running");
  });
});

test.each([
  [() => taut.simNet({ link: { loss: 10 } }), /^settings.link.loss: .*0.1 for 10%, found 10$/],
  [({ net }) => net.setDefaultLink({ duplicate: 5 }), /^link.duplicate: .*0 to 1.*found 5$/],
  [({ net, a, b }) => net.setLink(a, b, { delayMs: -1 }), /^link.delayMs: .*found -1$/],
  [({ net, a, b }) => net.setLink(a, b), /^link: expected an object/],
  [({ net, a, b }) => net.setLink(a, b, {}, true), /one direction/],
  [({ net }) => net.setDefaultLink(Promise.resolve({})), /^link: .*found a promise/],
  [({ net }) => net.setDefaultLink(new Map([["loss", 1]])), /^link: .*found a Map/],
  [({ net }) => net.partition(), /^partition: expected an array/],
  [({ net, a, b }) => net.partition(a, b), /^partition: expected an array/],
  [({ net, a, b }) => net.partition([[a], [b]]), /^partition: found an array inside/],
  [({ net, a, b, c }) => net.partition([a, b], [b, c]), /10.0.0.2:7000 is on two sides/],
  [({ net }) => net.partition(["z"]), /expected an address.*found "z"/],
  [({ net, a }) => net.heal([a]), /heal ends every partition/],
  [({ net }) => net.advance(100, () => true), /advanceUntil/],
  [({ net }) => net.setTimeout(() => {}, 5, "term"), /passes nothing to its handler/],
  [({ a, b, c }) => a.join([b], [c]), /one array/],
  [({ a }) => a.pause(500), /resume\(\) from a timer/],
  [({ a }) => Object.assign(a, { onMessage() {} }), /call onMessage\(handler\)/],
  [() => taut.start({ mesh: { nodes: 2 } }).act({ type: "heal" }, 500), /its own atMs/],
])("%s is refused, and changes nothing", (slip, message) => {
  const made = cluster();
  expect(() => slip(made)).toThrow(message);
  expect(reach(made)).toBe("ab ac ad bc bd cd");
});

test("a session's handler on a node is told of the sender that comes first", () => {
  const { net, a, b } = cluster();
  b.onMessage(({ payload }) => new TextDecoder().decode(payload));
  a.send("b", "x");
  expect(() => net.advance(200)).toThrow("takes (from, message)");
});

test("no setting out of range is refused in the words of C++", () => {
  const net = emptyNet();
  const makers = [
    [
      "delayMs jitterMs loss fadeMs duplicate corrupt rateMbps queueBytes mtu",
      (link) => net.setDefaultLink(link),
    ],
    [
      `windowPackets rtoFloorMs peerTimeoutMs redundancy maxDatagram maxRateMbps maxMessage
       sendBuffer receiveBuffer`,
      (session) => net.session(at(0), at(1), session).dispose(),
      (session) => net.node(at(0), { name: "a", session }).dispose(),
    ],
    [
      `probeIntervalMs probeTimeoutMs probeAttempts indirectProbes suspicionTimeoutMs maxMembers
       unconfirmedFactor maxSlowdown gossipIntervalMs gossipFanout syncIntervalMs redialIntervalMs
       joinTimeoutMs forgetAfterMs`,
      (swim) => net.node(at(0), { name: "a", swim }).dispose(),
    ],
  ];
  for (const [keys, ...makes] of makers) {
    for (const key of keys.split(/\s+/)) {
      const refusals = [-1, 0, 1e-9, 1, 17, 500, 1e5, 2e9, 1e11, 1e15].flatMap((value) =>
        makes.flatMap((make) => {
          try {
            make({ [key]: value });
            return [];
          } catch (error) {
            return [error.message];
          }
        }),
      );
      expect(refusals.length, key).toBeGreaterThan(0);
      for (const refusal of refusals) expect(refusal).toContain(`.${key}: expected`);
    }
  }
});
