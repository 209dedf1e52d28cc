import { loadTaut } from "taut-sim";
import { afterEach, describe, expect, test } from "vitest";
import { smallScenario } from "./support";

const taut = await loadTaut();
const expected = taut.run(smallScenario);
const text = JSON.stringify(smallScenario, null, 2);

afterEach(() => {
  expect(taut.run(smallScenario), "the module is still usable").toStrictEqual(expected);
});

describe("run", () => {
  test("delivers a stream no sooner than the link's delay", () => {
    expect(expected.flows[0].messages.sent).toBe(50);
    expect(expected.flows[0].latencyMs.min).toBeGreaterThanOrEqual(15);
  });

  test.each([
    ["text", text],
    ["bytes", new TextEncoder().encode(text)],
    ["a Buffer", Buffer.from(text)],
    ["a byte order mark and CRLF", `\ufeff${text.replaceAll("\n", "\r\n")}`],
    ["a validated scenario", taut.validate(smallScenario)],
    ["an undefined key", { ...smallScenario, title: undefined }],
  ])("gives the same report for %s", (_, source) => {
    expect(taut.run(source)).toStrictEqual(expected);
  });

  test("keeps text that is not ASCII", () => {
    const title = "Zürich → 東京 🛰️ \u0000 end";
    expect(taut.validate({ ...smallScenario, title }).title).toBe(title);
  });

  test("a trace changes nothing else", () => {
    const { events, eventsOmitted, ...rest } = taut.run(smallScenario, { trace: {} });
    expect(rest).toStrictEqual(expected);
    expect(eventsOmitted).toBe(0);
    expect(events.filter((event) => event.type === "packet")).toHaveLength(expected.packets);
  });

  const cyclic = {};
  cyclic.link = cyclic;

  test.each([
    ["nothing", undefined, /scenario: expected an object/],
    ["null", null, /scenario: expected an object/],
    ["a number", 5, /scenario: expected an object/],
    ["broken text", '{\n"seed": 1,,\n}', /line 2/],
    ["UTF-16", Buffer.from(`\ufeff${text}`, "utf16le"), /UTF-(8|16)/],
    ["an unknown key", { ...smallScenario, sead: 1 }, /sead/],
    ["a value out of range", { ...smallScenario, link: { loss: 2 } }, /loss/],
    ["NaN", { ...smallScenario, link: { loss: Number.NaN } }, /loss.*NaN/],
    ["a BigInt", { ...smallScenario, seed: 1n }, /seed.*bigint/],
    ["a cycle", cyclic, /circular/],
    ["deep nesting", "[".repeat(1_000_000), /nest|deep/],
    ["too much text", " ".repeat(17 * 2 ** 20), /16 MiB/],
  ])("refuses %s with an Error that names the cause", (_, source, message) => {
    expect(() => taut.run(source)).toThrow(Error);
    expect(() => taut.run(source)).toThrow(message);
  });
});

describe("sweep", () => {
  const plan = { seeds: 2, parameter: "link.loss", values: [0.1, 0.2] };

  test("reports each row as it is done", () => {
    const progress = [];
    const rows = taut.sweep(smallScenario, plan, (_, done, total) => progress.push([done, total]));
    expect(progress).toStrictEqual([1, 2, 3, 4].map((done) => [done, 4]));
    expect(rows[0]).toStrictEqual({ value: 0.1, seed: 7, report: expected });
  });

  test("ends with the handler's own error", () => {
    const stop = new RangeError("enough");
    let calls = 0;
    const onRow = () => {
      calls++;
      throw stop;
    };
    expect(() => taut.sweep(smallScenario, plan, onRow)).toThrow(
      expect.toSatisfy((error) => error === stop),
    );
    expect(calls).toBe(1);
  });

  test("lets its handler start another run", () => {
    taut.sweep(smallScenario, {}, (row) => expect(taut.run(smallScenario)).toEqual(row.report));
    expect.assertions(1);
  });
});

describe("a live simulation", () => {
  test("gives the events and report of one run, however time is cut", () => {
    const { events } = taut.run(smallScenario, { trace: {} });
    const live = taut.start(smallScenario, { trace: {} });
    const stepped = [0, 0.25, 99.75, 1, 399].flatMap((ms) => live.advance(ms));
    expect(live.nowMs).toBe(live.durationMs);
    expect(stepped).toStrictEqual(events);
    expect(live.report().traceHash).toBe(expected.traceHash);
    live.dispose();
  });

  test("replays from its own scenario", () => {
    const live = taut.start({ mesh: { nodes: ["a", "b", "c"] } });
    live.advance(2000);
    live.act({ type: "crash", node: "c" });
    expect(() => live.act({ type: "crash", node: "nobody" })).toThrow(/nobody/);
    live.advance(15_000);
    expect(live.views().nodes[0]).toStrictEqual({ name: "a", status: "running", view: "AAD" });
    expect(taut.run(live.scenario())).toStrictEqual(live.report());
    live.dispose();
  });

  test.each([-1, Number.NaN, Number.POSITIVE_INFINITY, 1e300, "5", undefined])(
    "refuses to advance by %s",
    (ms) => {
      const live = taut.start(smallScenario);
      expect(() => live.advance(ms)).toThrow(/^ms: expected/);
      expect(live.nowMs).toBe(0);
      live.dispose();
    },
  );

  test("refuses every call once disposed of", () => {
    const live = taut.start(smallScenario);
    live.dispose();
    for (const call of [() => live.advance(1), () => live.nowMs, live.report, live.dispose]) {
      expect(call).toThrow("this simulation has been disposed of");
    }
  });
});
