// Links that are shared, translated or cut, and what sessions and nodes say of them.

import { loadTaut } from "taut-sim";
import { describe, expect, onTestFinished, test } from "vitest";

const taut = await loadTaut();
const at = (index) => `10.0.0.${index + 1}:7000`;

function makeNet(link) {
  const net = taut.simNet({ link });
  onTestFinished(() => net.dispose());
  return net;
}

function sockets(link) {
  const net = makeNet(link);
  const [a, b, c] = ["a", "b", "c"].map((name, i) => net.socket(at(i), { name }));
  const heard = [];
  for (const socket of [a, b, c]) {
    socket.onMessage((from) =>
      heard.push({ atMs: net.nowMs, from: from.address, to: socket.name }),
    );
  }
  return { net, a, b, c, heard };
}

describe("two datagrams of 1,000 bytes, on two links", () => {
  const slow = { delayMs: 0, rateMbps: 0.8 };
  test.each([
    [slow, [10, 10]],
    [{ ...slow, bottleneck: 1 }, [10, 20]],
    [{ ...slow, overheadBytes: 100 }, [11, 11]],
    [{ delayMs: 0, pauseMs: 30, pauseEveryMs: 31 }, [29, 29]],
    [{ delayMs: 0, bottleneck: 1, policeMbps: 0.1, policeBurstBytes: 1500 }, [0]],
  ])("of %j arrive after %j ms", (link, times) => {
    const { net, a, b, c, heard } = sockets(link);
    net.advance(2);
    for (const socket of [a, b]) socket.send(c, new Uint8Array(1000));
    net.advance(100);
    expect(heard.map(({ atMs }) => atMs - 2)).toStrictEqual(times);
  });
});

test("a bottleneck follows a Mahimahi trace, and a bad line is named", () => {
  const { net, a, b, heard } = sockets({ delayMs: 0, bottleneck: 1 });
  net.setCapacity(1, "7\r\n20\r\n");
  for (let i = 0; i < 3; i++) a.send(b, new Uint8Array(1500));
  net.advance(100);
  expect(heard.map(({ atMs }) => atMs)).toStrictEqual([7, 20, 27]);
  expect(() => net.setCapacity(1, "7\nsoon\n")).toThrow("Line 2");
});

test("keepOrder lets jitter reorder nothing", () => {
  const { net, a, b } = sockets({ delayMs: 10, jitterMs: 10, keepOrder: true });
  const order = Array.from({ length: 50 }, (_, index) => index);
  const got = [];
  b.onMessage((_, { payload }) => got.push(payload[0]));
  for (const index of order) a.send(b, new Uint8Array([index]));
  net.advance(100);
  expect(got).toStrictEqual(order);
});

test("a NAT shows its outside address, lets only answers in, and can forget", () => {
  const { net, a, b, c, heard } = sockets({});
  const send = (from, to) => [from.send(to, ""), net.advance(10)];
  net.setNat(a, { outside: "192.0.2.1:5000" });
  send(a, b);
  send(c, "192.0.2.1:5000");
  send(b, "192.0.2.1:5000");
  net.rebind(a);
  send(a, b);
  net.setNat(a, null);
  net.move(a, "10.9.9.9:7000");
  send(a, b);
  expect(heard.map(({ from, to }) => `${from} ${to}`)).toStrictEqual([
    "192.0.2.1:5000 b",
    `${at(1)} a`,
    "192.0.2.1:5001 b",
    "10.9.9.9:7000 b",
  ]);
  expect(() => net.setNat(b, { outside: at(9), type: "odd" })).toThrow("nat.type");
});

test("a session tells how it finds a link's rate", () => {
  const net = makeNet({ delayMs: 15, rateMbps: 2 });
  const [sender, receiver] = [net.session(at(0), at(1)), net.session(at(1), at(0))];
  const changes = [];
  sender.onRate((change, peer) => changes.push({ ...change, peer: peer.address }));
  receiver.onMessage(() => {});
  for (let i = 0; i < 1200; i++) sender.send(new Uint8Array(1000));
  net.advance(4000);
  const { rateMbps, limit, sendDelayMs } = sender.stats();
  expect(changes[0]).toMatchObject({ reason: "starting", peer: at(1) });
  expect(rateMbps).toBeGreaterThan(1.5);
  expect(rateMbps).toBeLessThan(2.5);
  expect([limit, sendDelayMs > 0]).toStrictEqual(["network", true]);
});

describe("when the link from a to b is cut", () => {
  function cutMesh(relay) {
    const net = makeNet({ delayMs: 15 });
    const [a, b, c] = ["a", "b", "c"].map((name, i) => net.node(at(i), { name, relay }));
    for (const node of [b, c]) node.join([a]);
    const seen = { changes: [], messages: 0 };
    a.onRoute((change) => seen.changes.push(change));
    b.onMessage(() => seen.messages++);
    net.advance(2000);
    net.setLink(a, b, { loss: 1 });
    a.send("b", "x");
    net.advance(1000);
    return { a, c, ...seen };
  }

  test("c relays, and both say so", () => {
    const { a, c, changes, messages } = cutMesh({});
    expect(changes).toStrictEqual([{ member: "b", via: ["c"], reason: "silence" }]);
    expect([messages, a.route("b").via, a.stats("b").relays]).toStrictEqual([1, ["c"], 1]);
    expect([a.route("c").via, a.route("z")]).toStrictEqual([[], undefined]);
    expect(c.nodeStats().packetsRelayed).toBeGreaterThan(0);
  });

  test("nothing arrives if c declines", () => {
    const { c, messages } = cutMesh({ enabled: false });
    expect([messages, c.nodeStats().packetsRelayed]).toStrictEqual([0, 0]);
  });
});

describe("caps and priorities", () => {
  /** Mbit/s of payload that arrive on channels 0 and 1, in a second after `change` has settled. */
  function goodput(change, settings = {}) {
    const net = makeNet({ delayMs: 5, rateMbps: 4 });
    const [a, b] = [net.node(at(0), { name: "a", ...settings }), net.node(at(1), { name: "b" })];
    b.join([a]);
    net.advance(1000);
    for (let i = 0; i < 2000; i++) a.send("b", new Uint8Array(1000), { channel: i % 2 });
    let mbps = [0, 0];
    b.onMessage((_, { channel }) => (mbps[channel] += 0.008));
    change(a);
    net.advance(1000);
    mbps = [0, 0];
    net.advance(1000);
    return mbps;
  }

  test.each([
    [(node) => node.setMaxRate(1), {}, 1],
    [(node) => node.setMaxTotalRate(1), {}, 1],
    [() => {}, { maxTotalRateMbps: 1 }, 1],
    [(node) => node.setMaxTotalRate(0), { maxTotalRateMbps: 1 }, 4],
  ])("%s with %j sends about %d Mbit/s", (change, settings, mbps) => {
    const [first, second] = goodput(change, settings);
    expect((first + second) / mbps).toBeGreaterThan(0.8);
    expect((first + second) / mbps).toBeLessThan(1.02);
  });

  test("a higher priority takes most of the link, and not all", () => {
    const [first, second] = goodput((node) => node.setPriority(1, 2));
    expect(second).toBeGreaterThan(3 * first);
    expect(first).toBeGreaterThan(0.4);
  });

  test("a value out of range is refused", () => {
    const session = makeNet({}).session(at(0), at(1));
    expect(() => session.setPriority(0, 8)).toThrow("priority: expected");
    expect(() => session.setMaxRate(1e-6)).toThrow("mbps: expected");
  });
});
