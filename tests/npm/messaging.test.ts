import { loadTaut } from "taut-sim";
import { describe, expect, onTestFinished, test } from "vitest";
import { decode } from "./support";

const taut = await loadTaut();

function mesh(settings = {}) {
  const net = taut.simNet({ link: { delayMs: 10 }, ...settings });
  onTestFinished(() => net[Symbol.dispose]());
  const [a, b, c] = ["a", "b", "c"].map((name, i) => net.node(`10.0.0.${i + 1}:7000`, { name }));
  b.join([a]);
  c.join([a]);
  net.advance(2000);
  return { net, a, b, c };
}

function listen(node, pattern) {
  const heard = [];
  const end = node.subscribe(pattern, (from, message) =>
    heard.push(`${from.name} ${message.topic} ${decode(message)}`),
  );
  return { heard, end };
}

/** Gives the list to which a request's results are added. */
function ask(node, service, timeoutMs = 1000, member = "b") {
  const results = [];
  const id = node.request(member, service, "question", timeoutMs, (reply) =>
    results.push(`${reply.status}: ${reply.error ?? decode(reply)}`),
  );
  return { results, id };
}

describe("topics", () => {
  test("reach the subscribers whose pattern matches, until they stop", () => {
    const { net, a, b, c } = mesh();
    const [poses, other, own] = [
      listen(b, "r/*/pose"),
      listen(c, "r/*/map"),
      listen(a, "r/é/pose"),
    ];
    const outcomes = [];
    a.onPublished((id, member, outcome) => outcomes.push([id, member.name, outcome]));
    net.advance(200);
    expect(a.subscribers("r/é/pose")).toStrictEqual(["a", "b"]);
    const { id, ...result } = a.publish("r/é/pose", "1");
    expect(result).toStrictEqual({ status: "ok", accepted: 2, refused: [] });
    net.advance(200);
    expect(outcomes).toStrictEqual(["a", "b"].map((name) => [id, name, "delivered"]));
    poses.end();
    poses.end();
    net.advance(200);
    expect(a.publish("r/é/pose", "2").accepted).toBe(1);
    net.advance(200);
    expect([poses.heard, other.heard, own.heard.length]).toStrictEqual([["a r/é/pose 1"], [], 2]);
  });

  test("keep a retained value until it is cleared, and the latest by key", () => {
    const { net, a, b, c } = mesh();
    a.publish("mode", "night", { retain: true });
    const late = listen(b, "mode");
    net.advance(200);
    a.clearRetained("mode");
    const later = listen(c, "mode");
    net.advance(200);
    for (const text of ["old", "new"]) a.publish("mode", text, { key: 1, class: 1 });
    net.advance(200);
    expect(late.heard).toStrictEqual(["a mode night", "a mode new"]);
    expect(later.heard).toStrictEqual(["a mode new"]);
  });

  test("say what was refused", () => {
    const { net, a, b } = mesh();
    listen(b, "t");
    net.advance(200);
    const results = Array.from({ length: 40 }, () => a.publish("t", new Uint8Array(500_000)));
    expect(results.at(-1).refused).toStrictEqual([{ member: "b", status: "wouldBlock" }]);
    const tooLarge = { status: "tooLarge", accepted: 0, refused: [] };
    expect(a.publish("t", new Uint8Array(20 * 2 ** 20))).toStrictEqual(tooLarge);
  });

  test("a handler may end its own subscription, and what it throws comes out of advance", () => {
    const { net, a, b } = mesh();
    const end = b.subscribe("t", (_, message) => {
      end();
      throw new Error(decode(message));
    });
    net.advance(200);
    for (const text of ["first", "second"]) a.publish("t", text);
    expect(() => net.advance(200)).toThrow("first");
    net.advance(200);
    expect(a.subscribers("t")).toStrictEqual([]);
  });
});

describe("a request", () => {
  test.each([
    [
      "a reply",
      (from, request) => request.reply(`${from.name}'s ${decode(request)}`),
      "replied: a's question",
    ],
    ["a payload that is given", () => new Uint8Array([104, 105]), "replied: hi"],
    ["an empty one", () => "", "replied: "],
    ["a failure", (_, request) => request.fail("no fuel ⛽"), "failed: no fuel ⛽"],
    ["an exception", () => JSON.parse("{"), expect.stringMatching(/^failed: .*JSON/)],
    ["a bad reply", (_, request) => request.reply(5), expect.stringContaining("failed: payload:")],
    ["no answer", () => {}, "unknown: the request timed out"],
  ])("ends once with %s", (_, handler, expected) => {
    const { net, a, b } = mesh();
    b.serve("s", handler);
    const { results } = ask(a, "s");
    net.advance(3000);
    expect(results).toStrictEqual([expected]);
  });

  test("is not run by a member or a service that is not there", () => {
    const { net, a, b } = mesh();
    const endFirst = b.serve("s", () => "first");
    const endSecond = b.serve("s", () => "second");
    endFirst();
    const served = ask(a, "s");
    net.advance(500);
    endSecond();
    const [unserved, nobody] = [ask(a, "s"), ask(a, "s", 1000, "z")];
    net.advance(500);
    expect([served, unserved, nobody].flatMap(({ results }) => results)).toStrictEqual([
      "replied: second",
      "noService: the member has no such service",
      "notRun: no member has that name",
    ]);
  });

  test("is answered later, once", () => {
    const { net, a, b } = mesh();
    const kept = [];
    b.serve("s", (_, request) => void kept.push(request));
    const dueMs = net.nowMs + 5000;
    const { results, id } = ask(a, "s", 5000);
    net.advance(2000);
    const [request] = kept;
    expect(Math.abs(request.expiresMs - dueMs)).toBeLessThan(50);
    expect([request.reply("late"), request.reply("again"), request.cancelled]).toStrictEqual([
      true,
      false,
      false,
    ]);
    net.advance(5000);
    expect([results, a.cancel(id)]).toStrictEqual([["replied: late"], false]);
  });

  test("is cancelled, before or after it is sent", () => {
    const { net, a, b } = mesh();
    const [kept, told] = [[], []];
    b.serve("s", (_, request) => {
      kept.push(request);
      request.onCancel(() => told.push(request.cancelled));
    });
    const [unsent, sent] = [ask(a, "s"), ask(a, "s")];
    expect(a.cancel(unsent.id)).toBe(true);
    net.advance(200);
    a.cancel(sent.id);
    net.advance(200);
    expect([...unsent.results, ...sent.results]).toStrictEqual([
      "notRun: the request was cancelled",
      "unknown: the request was cancelled",
    ]);
    kept[0].onCancel(() => told.push("too late, and told all the same"));
    net.advance(1);
    expect([kept.length, told.length, told[0], kept[0].reply("x")]).toStrictEqual([
      1,
      2,
      true,
      false,
    ]);
  });

  test("is served by an async handler, but only under advanceAsync", async () => {
    const { net, a, b } = mesh();
    const sleep = (ms) => new Promise((resolve) => b.setTimeout(resolve, ms));
    b.serve("slow", () => sleep(300).then(() => "done"));
    b.serve("bad", () => sleep(300).then(() => Promise.reject(new Error("jammed"))));
    const [slow, bad] = [ask(a, "slow"), ask(a, "bad")];
    await net.advanceAsync(1000);
    expect([...slow.results, ...bad.results]).toStrictEqual(["replied: done", "failed: jammed"]);
    ask(a, "slow");
    expect(() => net.advance(1000)).toThrow("the handler of serve gave a promise");
  });

  test("whose handler throws after its answer has the error come out of advance", () => {
    const { net, a, b } = mesh();
    b.serve("s", (_, request) => {
      request.reply("fine");
      throw new Error("afterwards");
    });
    const { results } = ask(a, "s");
    expect(() => net.advance(500)).toThrow("afterwards");
    net.advance(500);
    expect(results).toStrictEqual(["replied: fine"]);
  });

  test("is unknown after its server crashes, whose leftovers are harmless", () => {
    const { net, a, b } = mesh();
    const kept = [];
    const enders = [b.serve("s", (_, request) => void kept.push(request)), listen(b, "t").end];
    const { results } = ask(a, "s");
    net.advance(200);
    b.dispose();
    for (const end of enders) end();
    expect([kept[0].cancelled, kept[0].reply("x")]).toStrictEqual([true, false]);
    expect(() => b.publish("t", "x")).toThrow("has been disposed of");
    net.advance(2000);
    expect(results).toStrictEqual(["unknown: the request timed out"]);
  });
});

test("bad arguments are refused by name", () => {
  const { net, a } = mesh();
  const handler = () => {};
  const cases = [
    [() => a.publish("a/*", "x"), "topic: expected 1 to 255 bytes"],
    [() => a.publish("x".repeat(256), "x"), "topic: expected 1 to 255 bytes"],
    [() => a.publish(5, "x"), "topic: expected a string"],
    [() => a.publish("t", { x: 1 }), "payload: expected"],
    [() => a.publish("t", "x", { retain: 1 }), "options.retain: expected true or false"],
    [() => a.publish("t", "x", { ttl: 1 }), "options.ttl: expected one of these keys"],
    [() => a.publish("t", 2, "x"), "options: expected an object"],
    [() => a.send("b", "x", { retain: true }), "options.retain: expected one of these keys"],
    [() => a.subscribe("a/b*", handler), "'*' must be a whole segment"],
    [() => a.subscribe("t"), "handler: expected a function"],
    [() => a.subscribers(""), "topic: expected"],
    [() => a.serve("a//b", handler), "service: expected 1 to 255 bytes"],
    [() => a.serve("s"), "handler: expected a function"],
    [() => a.request("b", "s", "x", 0, handler), "timeoutMs: expected a time above 0"],
    [() => a.request("b", "s", "x", handler), "timeoutMs: expected a time above 0"],
    [() => a.request("b", "s", "x", 100), "handler: expected a function"],
    [() => a.request("b", "*", "x", 100, handler), "service: expected"],
    [() => a.request("b", "s", "x", 100, handler, { channel: 16 }), "options.channel"],
    [() => a.cancel("1"), "id: expected a whole number"],
  ];
  for (const [call, message] of cases) expect(call).toThrow(message);
  a.subscribe("t", decode);
  a.publish("t", "x");
  expect(() => net.advance(10)).toThrow("takes (from, message)");
});

function lossyRun(seed) {
  const { net, a, b } = mesh({ seed, link: { delayMs: 10, jitterMs: 5, loss: 0.2 } });
  const story = [];
  b.serve("s", (_, request) => void (net.random() < 0.8 && request.reply(request.payload)));
  b.subscribe("t", (_, message) => story.push([net.nowMs, decode(message)]));
  for (let i = 0; i < 50; i++) {
    a.publish("t", `${i}`, { class: i % 3 });
    a.request("b", "s", `${i}`, 300, ({ status }) => story.push([net.nowMs, i, status]));
    net.advance(40);
  }
  net.advance(1000);
  net.dispose();
  return story;
}

test("a seed repeats a lossy run, which leaves no memory behind", () => {
  const first = lossyRun(3);
  const { usedBytes } = taut.memory();
  expect(first.filter(([, , status]) => status)).toHaveLength(50);
  expect(lossyRun(3)).toStrictEqual(first);
  expect(lossyRun(4)).not.toStrictEqual(first);
  expect(taut.memory().usedBytes).toBe(usedBytes);
});

test("requests that are never answered leave no more behind than answered ones", () => {
  const growthWith = (handler) => {
    const { net, a, b } = mesh();
    b.serve("s", handler);
    const before = taut.memory().usedBytes;
    for (let i = 0; i < 2000; i++) {
      ask(a, "s", 50);
      net.advance(10);
    }
    net.advance(1000);
    return taut.memory().usedBytes - before;
  };
  expect(growthWith(() => {}) - growthWith(() => "answer")).toBeLessThan(30_000);
});
