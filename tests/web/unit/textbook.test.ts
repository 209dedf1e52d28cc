import { describe, expect, test } from "vitest";
import { arrowLabel } from "../../../web/src/scenes/retransmits/sequence";
import { isDroppedByHand, withDropToggled } from "../../../web/src/scenes/textbook/drops";
import { loadTextbook } from "../../../web/src/scenes/textbook/model";
import {
  cases,
  lose,
  plenty,
  sideBySide,
  termsOf,
  withProtocol,
  withTerms,
} from "../../../web/src/scenes/textbook/setup";
import { summary, tally } from "../../../web/src/scenes/textbook/summary";
import { firstInSight } from "../../../web/src/scenes/textbook/window-rows";
import { windowsAt } from "../../../web/src/scenes/textbook/windows";
import { calls } from "../../../web/src/sim/calls";
import { withLink } from "../../../web/src/sim/scenario";
import { loaded } from "./simulator";

const run = (scenario) => loaded(loadTextbook, scenario);
const protocols = ["stopAndWait", "goBackN", "selectiveRepeat", "taut", "tcp"] as const;
const from = (side, node) => side.arrows.filter(({ packet }) => packet.node === node);
const labels = (side, node) =>
  from(side, node)
    .map(({ label }) => label.replace(/^\w+ /, ""))
    .join(" ");
const lost = (side) => side.arrows.filter(({ packet }) => packet.fate !== "arrives");
const remarks = (side, node) =>
  side.remarks.filter((each) => each.node === node).map(({ text }) => text);

describe("when packet 2 is lost", async () => {
  const { sides, scenario } = await run(cases["A lost packet"]);
  const [goBackN, selective] = sides;

  test("the arrows and margins are those of the textbook's figures", () => {
    expect(labels(goBackN, "sender")).toBe("0 1 2 3 4 5 2 3 4 5 6 7");
    expect(labels(goBackN, "receiver")).toBe("0 1 1 1 1 2 3 4 5 6 7");
    expect(labels(selective, "sender")).toBe("0 1 2 3 4 5 2 6 7");
    expect(labels(selective, "receiver")).toBe("0 1 3 4 5 2 6 7");
    expect(remarks(goBackN, "receiver").slice(2, 6)).toEqual([
      "discard 3",
      "discard 4",
      "discard 5",
      "deliver m2",
    ]);
    expect(remarks(selective, "receiver").slice(2, 6)).toEqual([
      "buffer 3",
      "buffer 4",
      "buffer 5",
      "deliver m2–5",
    ]);
    expect(remarks(selective, "sender")).toEqual(["timeout 2"]);
  });

  test("the windows stand at the hole, with one timer or one for each packet", () => {
    const [one, each] = sides.map((side) => windowsAt(side, 85));
    expect([one.sender.base, one.sender.size, one.receiver.base, one.receiver.size]).toEqual([
      2, 4, 2, 1,
    ]);
    expect(one.sender.cells.slice(1, 7).join()).toBe(
      "acked,inFlight,inFlight,inFlight,inFlight,unsent",
    );
    expect(one.timers.map(({ place }) => place)).toEqual([2]);
    expect(each.sender.cells.slice(1, 7).join()).toBe(
      "acked,inFlight,acked,inFlight,inFlight,unsent",
    );
    expect(each.receiver.cells.slice(1, 6).join()).toBe("delivered,absent,held,held,absent");
    expect(each.timers.map(({ place }) => place)).toEqual([2, 4, 5]);
    expect(each.timers[0].leftMs).toBeCloseTo(15);
  });

  test("the captions count what was sent", () => {
    expect(summary(goBackN, scenario.link)).toMatch("in 12 packets, 4 of them resent");
    expect(summary(selective, scenario.link)).toMatch("in 9 packets, 1 of them resent");
  });
});

test.each([10, 20, 60])(
  "stop-and-wait's utilisation is the formula's, with %i ms each way",
  async (delayMs) => {
    const { sides, scenario } = await run(
      withLink(sideBySide(["stopAndWait"], { timeoutMs: 300 }), { delayMs }),
    );
    expect(tally(sides[0], scenario.link).utilisation).toBeCloseTo(
      10 / (10 + 2 * delayMs + 0.41),
      3,
    );
  },
);

test("with too few numbers, the wrong delivery is named and marked", async () => {
  const { sides, timeline } = await run(cases["Too few numbers"]);
  expect(summary(sides[0])).toMatch(/^All delivered/);
  expect(summary(sides[1])).toMatch(/^Broken: .* message 0 again, in place of message 4\.$/);
  expect(remarks(sides[1], "receiver")).toContain("m0 again!");
  expect(windowsAt(sides[1], timeline.end).receiver.cells.indexOf("wrong")).toBe(4);
  expect(from(sides[0], "sender").at(-1).label).toBe("pkt 1 (m5)");
});

test.each(protocols)(
  "a click on any arrow of %s loses that one, and a second spares it",
  async (type) => {
    const { sides, scenario, report } = await run(
      sideBySide([type, "goBackN"], { messages: 4 }, lose(1)),
    );
    for (const arrow of sides[0].arrows.filter(({ packet }) => packet.fate === "arrives")) {
      const after = await run(withDropToggled(scenario, arrow));
      const same = after.sides[0].arrows.find(({ packet }) => packet.id === arrow.packet.id);
      expect(same.packet.fate, arrow.label).toBe("dropped");
      expect(isDroppedByHand(after.scenario, same)).toBe(true);
      expect((await run(withDropToggled(after.scenario, same))).report.traceHash).toBe(
        report.traceHash,
      );
    }
  },
);

test("both sides meet the same losses, by hand and by chance", async () => {
  const firstLosses = (side) =>
    lost(side).flatMap(({ packet }) =>
      packet.messages.filter(({ resent }) => !resent).map(({ message }) => message),
    );
  const { sides, scenario } = await run(
    withLink(sideBySide(["stopAndWait", "selectiveRepeat"], { messages: 24 }), { loss: 0.2 }),
  );
  expect(firstLosses(sides[0]).length).toBeGreaterThan(1);
  expect(firstLosses(sides[1])).toEqual(firstLosses(sides[0]));
  const spared = from(sides[0], "sender").find(
    ({ packet }) => packet.fate === "arrives" && !packet.cause,
  );
  const after = await run(withDropToggled(scenario, spared));
  expect(firstLosses(after.sides[1])).toContain(spared.packet.messages[0].message);
});

test("every protocol can take either side, and keeps the terms", async () => {
  let scenario = await calls.validate(
    withTerms(cases["A lost packet"], { windowPackets: 3, timeoutMs: 100 }),
  );
  for (const type of protocols) {
    const shown = await run(withProtocol(scenario, 0, type));
    scenario = shown.scenario;
    expect(termsOf(scenario)).toEqual({ windowPackets: 3, timeoutMs: 100, sequenceSpace: plenty });
    expect(summary(shown.sides[0], scenario.link), type).toMatch(/^All delivered.*Utilisation/);
    expect(windowsAt(shown.sides[0], shown.timeline.end).sender.base, type).toBe(8);
    expect(from(shown.sides[0], "receiver").at(-1).label, type).toMatch(/^ack \d+$/);
  }
});

test("a message that TCP cuts in two is not shown acknowledged before it has arrived", async () => {
  const { sides, timeline } = await run(sideBySide(["tcp"], {}, lose(2)));
  expect(sides[0].arrows.map(({ label }) => label)).toContain("pkt 1 (m1–3)");
  for (const time of timeline.stops) {
    const { sender, receiver } = windowsAt(sides[0], time);
    const early = sender.cells.filter(
      (cell, place) => cell === "acked" && receiver.cells[place] === "absent",
    );
    expect(early, `at ${time} ms`).toEqual([]);
  }
});

test("stop-and-wait's two numbers are not handed to a window", () => {
  const alone = sideBySide(["stopAndWait", "taut"], {});
  expect(termsOf(withProtocol(alone, 1, "goBackN")).sequenceSpace).toBe(plenty);
});

test("both windows stay in sight on a phone", async () => {
  const { sides, timeline } = await run(
    sideBySide(["selectiveRepeat"], { messages: 32 }, lose(20)),
  );
  for (const time of timeline.stops) {
    const windows = windowsAt(sides[0], time);
    const first = firstInSight(windows, 9);
    expect(first).toBeLessThanOrEqual(windows.sender.base);
    expect(Math.min(32, windows.receiver.base + windows.receiver.size)).toBeLessThanOrEqual(
      first + 9,
    );
  }
});

test("an arrow of the wide diagrams carries its label, its number or its ack", () => {
  expect(arrowLabel({ kind: "data", number: 7, seq: 1 })).toBe("1");
  expect(arrowLabel({ kind: "data", number: 7 })).toBe("7");
  expect(arrowLabel({ kind: "ack", number: null, ack: 0 })).toBe("a0");
  expect(arrowLabel({ kind: "hello", number: null })).toBeUndefined();
  expect(arrowLabel({ kind: "ack", ack: 3, label: "NAK 3" })).toBe("NAK 3");
});
