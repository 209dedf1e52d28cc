// What a test of one's own distributed code is made of.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { loadTaut } from "taut-sim";
import { describe, expect, onTestFinished, test } from "vitest";
import { decode, output, root, temporaryFolder } from "./support";

const taut = await loadTaut();
const at = (index) => `10.0.0.${index + 1}:7000`;

function makeNet(settings = {}) {
  const net = taut.simNet({ link: { delayMs: 10 }, ...settings });
  onTestFinished(() => net[Symbol.dispose]());
  return net;
}

function pair(settings = {}) {
  const net = makeNet(settings);
  const [a, b] = ["a", "b"].map((name, i) => net.socket(at(i), { name }));
  const heard = [];
  b.onMessage((from, message) => heard.push(`${net.nowMs} ${from.name} ${decode(message)}`));
  return { net, a, b, heard };
}

describe("a socket", () => {
  test("sends to an address, a name or an object", () => {
    const { net, a, b, heard } = pair();
    a.send(at(1), "one");
    a.send("b", "twö".repeat(2000));
    a.send(b, new Uint8Array([33]));
    net.advance(100);
    expect(heard).toStrictEqual(["10 a one", `10 a ${"twö".repeat(2000)}`, "10 a !"]);
    expect([a.name, a.address, net.socket(at(2)).name]).toStrictEqual(["a", at(0), at(2)]);
  });

  test("meets loss, duplication, reordering and damage", () => {
    const link = { delayMs: 10, jitterMs: 9, loss: 0.2, duplicate: 0.2, corrupt: 0.2 };
    const { net, a, b } = pair({ link });
    const got = [];
    b.onMessage((_, { payload }) => got.push([...payload]));
    for (let i = 0; i < 200; i++) a.send(b, new Uint8Array([i, i]));
    net.advance(100);
    const whole = got.filter(([x, y]) => x === y).map(([x]) => x);
    expect(got.length).toBe(net.stats().arrived);
    expect(got.length - whole.length).toBe(net.stats().corrupted);
    expect(new Set(whole).size).toBeLessThan(whole.length);
    expect(whole).not.toStrictEqual(whole.toSorted((x, y) => x - y));
  });

  test("keeps datagrams until it has a handler, but none from before its life", () => {
    const { net, a, b } = pair();
    b.dispose();
    a.send("b", "too early");
    net.advance(100);
    const again = net.socket(b.address, { name: b.name });
    a.send("b", "in time");
    net.advance(100);
    const got = [];
    again.onMessage((_, message) => got.push(decode(message)));
    net.advance(0);
    expect(got).toStrictEqual(["in time"]);
  });

  test.each([
    [({ a }) => a.send("z", ""), /expected an address.*"z"/],
    [({ a }) => a.send("b", new Uint8Array(65_508)), /at most 65507 bytes/],
    [({ a }) => a.send("b", "", { class: 2 }), /no options/],
    [({ net }) => net.socket(at(2), { name: "a" }), /already called a/],
    [({ net }) => net.socket(at(2), { nmae: "c" }), /at most the key name/],
    [({ net }) => net.socket(at(0)), /already has/],
    [({ net }) => net.trace(), /trace: true/],
    [({ a }) => a.freeze(-1), /forMs/],
    [() => taut.simNet({ trace: {} }), /settings.trace/],
  ])("%s is refused", (slip, message) => {
    expect(() => slip(pair())).toThrow(message);
  });
});

describe("taps and drop rules", () => {
  test("a tap sees each datagram leave and its flight end, until it is removed", () => {
    const { net, a, b } = pair();
    const seen = [];
    const stop = net.tap((e) => seen.push(`${e.from.name}>${e.to.name} ${decode(e)} ${e.fate}`));
    a.send(b, "x");
    a.send(at(5), "y");
    net.partition([a]);
    a.send(b, "z");
    net.advance(100);
    stop();
    a.send(b, "unseen");
    net.advance(100);
    expect(seen).toStrictEqual([
      "a>b x inFlight",
      `a>${at(5)} y inFlight`,
      "a>b z partitioned",
      "a>b x arrived",
      `a>${at(5)} y unreachable`,
    ]);
  });

  test("a tap may crash the sender of what it saw, at that instant", () => {
    const { net, a, b, heard } = pair();
    net.tap((event) => decode(event) === "commit" && a[Symbol.dispose]());
    a.setTimeout(() => a.send(b, "commit"), 5);
    a.setTimeout(() => a.send(b, "later"), 5.001);
    net.advance(100);
    expect(heard).toStrictEqual(["15 a commit"]);
  });

  test("rules add up, and each sees every datagram", () => {
    const { net, a, b, heard } = pair();
    let count = 0;
    const stop = net.dropIf((datagram) => decode(datagram) === "1");
    net.dropIf(() => ++count === 2);
    for (const text of "123") a.send(b, text);
    stop();
    a.send(b, "1");
    net.advance(100);
    expect(heard).toStrictEqual(["10 a 3", "10 a 1"]);
  });

  test("a rule picks out one of taut's packets, which is then sent again", () => {
    const net = makeNet();
    const [client, server] = [net.session(at(0), at(1)), net.session(at(1), at(0))];
    const carries = ({ payload }) => taut.inspect(payload).some(({ name }) => name === "Messages");
    let left = 2;
    net.dropIf((datagram) => carries(datagram) && left-- > 0);
    const got = [];
    server.onMessage((message) => got.push(decode(message)));
    client.send("x");
    net.advance(5000);
    expect([got, net.stats().lost, client.stats().retransmits]).toStrictEqual([["x"], 2, 2]);
  });

  test.each([
    [({ a, b }) => a.send(b, "again"), /inside a drop rule/],
    [({ a }) => a.dispose(), /inside a handler/],
    [async () => true, /gave a promise/],
  ])("the rule %s is an error, and drops nothing", (rule, message) => {
    const made = pair();
    made.net.dropIf(() => rule(made));
    made.a.send(made.b, "x");
    expect(() => made.net.advance(100)).toThrow(message);
    made.net.advance(100);
    expect(made.heard).toStrictEqual(["10 a x"]);
  });

  test("watching, tracing and drawing change nothing in the run", () => {
    const run = (isWatched) => {
      const net = makeNet({ link: { delayMs: 9, jitterMs: 5, loss: 0.2 }, trace: isWatched });
      const nodes = ["a", "b", "c"].map((name, i) => net.node(at(i), { name }));
      for (const node of nodes) node.join([at(0)]);
      if (isWatched) {
        net.tap(() => net.random() + nodes[0].random());
        net.dropIf(() => false);
      }
      net.advance(20_000);
      return net.stats();
    };
    expect(run(true)).toStrictEqual(run(false));
  });
});

test("randomness follows the seed and the address, and goes on through a restart", () => {
  const draws = (source) => [source.random(), source.random()];
  const [one, same, other] = [pair({ seed: 5 }), pair({ seed: 5 }), pair({ seed: 6 })];
  const first = draws(one.a);
  const elsewhere = [...draws(same.b), ...draws(same.net), ...draws(other.a), ...draws(other.net)];
  expect(draws(same.a)).toStrictEqual(first);
  one.a.dispose();
  const all = [...first, ...elsewhere, ...draws(one.net.socket(at(0)))];
  expect(new Set(all).size).toBe(12);
  expect(all.every((draw) => draw >= 0 && draw < 1)).toBe(true);
});

describe("timers", () => {
  test("fire in order of time and then of making, less those cancelled", () => {
    const net = makeNet();
    const timers = Array.from({ length: 500 }, (_, id) => [Math.floor(50 * net.random()), id]);
    const fired = [];
    const cancels = timers.map(([ms, id]) => net.setTimeout(() => fired.push([net.nowMs, id]), ms));
    for (const cancel of cancels.filter((_, id) => id % 3 === 0)) cancel();
    net.advance(100);
    expect(fired).toStrictEqual(timers.filter(([, id]) => id % 3).sort(([x], [y]) => x - y));
  });

  test.each([
    (net) => net.socket(at(0)),
    (net) => net.session(at(0), at(1)),
    (net) => net.node(at(0), { name: "a" }),
  ])("of %s die with it, and do not pass to its next life", (make) => {
    const net = makeNet();
    const fired = [];
    const first = make(net);
    for (const ms of [5, 15]) first.setTimeout(() => fired.push(ms), ms);
    net.advance(10);
    first.dispose();
    make(net);
    net.advance(100);
    expect(fired).toStrictEqual([5]);
    expect(() => first.setTimeout(() => {}, 1)).toThrow("disposed of");
  });
});

describe("freezing", () => {
  test("holds datagrams, timers and sending until the thaw", () => {
    const { net, a, b, heard } = pair();
    a.onMessage((_, message) => heard.push(`${net.nowMs} b ${decode(message)}`));
    b.setTimeout(() => heard.push(`${net.nowMs} timer`), 20);
    const cancel = b.setTimeout(() => heard.push("cancelled"), 20);
    b.freeze(100);
    a.send(b, "in");
    b.send(a, "out");
    net.advance(99);
    cancel();
    expect([heard, b.frozen]).toStrictEqual([[], true]);
    net.advance(100);
    expect(heard.toSorted()).toStrictEqual(["100 a in", "100 timer", "110 b out"]);
  });

  test("from a handler stops before the next datagram", () => {
    const { net, a, b } = pair();
    const times = [];
    b.onMessage(() => [times.push(net.nowMs), b.freeze(5)]);
    for (const text of "123") a.send(b, text);
    net.advance(100);
    expect(times).toStrictEqual([10, 15, 20]);
  });

  test("makes a node silent, so that it is held dead and then recovers; pause does not", () => {
    const changesAfter = (stop) => {
      const net = makeNet();
      const nodes = ["a", "b", "c"].map((name, i) => net.node(at(i), { name }));
      for (const node of nodes) node.join(["a"]);
      net.advance(2000);
      const changes = [];
      nodes[0].onMember(({ name, change }) => name === "c" && changes.push(change));
      stop(nodes[2]);
      net.advance(30_000);
      nodes[2].thaw();
      net.advance(30_000);
      return changes;
    };
    expect(changesAfter((node) => node.freeze())).toStrictEqual(["suspected", "died", "recovered"]);
    expect(changesAfter((node) => node.pause())).toStrictEqual([]);
  });
});

test("Symbol.dispose frees a network, a process and a simulation, once", () => {
  const before = taut.memory().usedBytes;
  const net = taut.simNet();
  const things = [net.socket(at(0)), net.node(at(1), { name: "a" }), net];
  for (const thing of [...things, taut.start({ mesh: { nodes: 2 } }), ...things]) {
    thing[Symbol.dispose]();
    expect(() => thing.dispose()).toThrow("disposed of");
  }
  expect(taut.memory().usedBytes).toBeLessThan(before + 2000);
});

describe("a trace", () => {
  test("tells what happened, with each packet's last fate", () => {
    const { net, a, b } = pair({ trace: true, seed: 3 });
    a.send(b, "hello");
    net.advance(10);
    a.send(b, new Uint8Array([0, 255]));
    b.note("last words");
    b.dispose();
    net.advance(10);
    const packet = { type: "packet", from: at(0), to: at(1) };
    expect(net.trace()).toStrictEqual({
      format: "taut-trace",
      version: 1,
      seed: 3,
      endMs: 20,
      nodes: [a, b].map(({ name, address }) => ({ name, address })),
      eventsOmitted: 0,
      events: [
        { atMs: 0, type: "life", node: at(0), change: "started" },
        { atMs: 0, type: "life", node: at(1), change: "started" },
        { ...packet, atMs: 0, arrivesMs: 10, fate: "arrived", bytes: 5, label: "hello" },
        { ...packet, atMs: 10, arrivesMs: 20, fate: "unreachable", bytes: 2, label: "00 ff" },
        { atMs: 10, type: "note", node: at(1), text: "last words" },
        { atMs: 10, type: "life", node: at(1), change: "crashed" },
      ],
    });
  });

  test("names taut's frames, and has every datagram once", () => {
    const net = makeNet({ trace: true, link: { jitterMs: 1, loss: 0.2, duplicate: 0.2 } });
    const [a, b] = ["a", "b"].map((name, i) =>
      net.node(at(i), { name, session: { cluster: "mine" } }),
    );
    b.join([a]);
    b.onMessage(() => {});
    net.setTimeout(() => a.send("b", "hi"), 5000);
    net.advance(10_000);
    const { events } = net.trace();
    const packets = events.filter(({ type }) => type === "packet");
    const { datagrams, duplicated, arrived } = net.stats();
    expect(packets.length).toBe(datagrams + duplicated);
    expect(packets.filter(({ fate }) => fate === "arrived").length).toBe(arrived);
    expect(packets.some(({ label }) => label.includes("Messages"))).toBe(true);
    expect(events).toContainEqual(expect.objectContaining({ sender: "a", label: "hi" }));
    expect(events).toContainEqual(expect.objectContaining({ node: at(0), text: "b joined" }));
  });

  test("of a long run keeps the end", () => {
    const net = makeNet({ trace: true });
    for (let i = 0; i < 100_005; i++) net.note(String(i));
    const { events, eventsOmitted } = net.trace();
    expect([eventsOmitted, events[0].text, events.at(-1).text]).toStrictEqual([5, "5", "100004"]);
  });
});

describe("the election example", () => {
  const folder = temporaryFolder();
  const search = (...flags) =>
    output(process.execPath, [join(root, "wasm/examples/find-bug.js"), ...flags], folder);

  test("finds the planted bug, and its trace shows a second vote after a restart", async () => {
    const { code, stdout } = await search().catch((error) => error);
    const [, term] = /both lead term (\d+)/.exec(stdout);
    expect(code).toBe(1);
    const { events } = JSON.parse(readFileSync(join(folder, "election-trace.json"), "utf8"));
    // To ask for votes is to vote for oneself.
    const votes = events
      .filter(({ label }) => label === `vote ${term}` || label === `ask ${term}`)
      .map((vote) => ({ ...vote, chosen: vote.label.startsWith("ask") ? vote.from : vote.to }));
    const crashes = events.filter(({ change }) => change === "crashed");
    const forgetful = crashes.filter(({ node, atMs }) => {
      const own = votes.filter(({ from }) => from === node);
      return own[0]?.atMs <= atMs && own.at(-1).atMs >= atMs && own[0].chosen !== own.at(-1).chosen;
    });
    expect(forgetful).not.toHaveLength(0);
  });

  test("finds nothing once it is mended", async () => {
    expect(await search("--fixed")).toBe("1000 seeds, and no term had two leaders\n");
  });
});
