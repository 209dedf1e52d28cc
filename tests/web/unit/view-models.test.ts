import { describe, expect, test } from "vitest";
import { beliefRuns, MeshState } from "../../../web/src/scenes/gossip/beliefs";
import { Flights, progress } from "../../../web/src/scenes/gossip/flights";
import { spreads } from "../../../web/src/scenes/gossip/spread";
import { latencyChanges } from "../../../web/src/scenes/retransmits/effects";
import {
  batchLabel,
  deliveryBatches,
  receiverState,
  senderState,
  timerSpans,
  toLane,
} from "../../../web/src/scenes/retransmits/lane";
import { stretchOf } from "../../../web/src/scenes/retransmits/stretch";
import { visibleCells } from "../../../web/src/scenes/retransmits/window-strip";
import { noJourneys, record } from "../../../web/src/sim/journeys";

const at = (atMs, type, keys = {}) => ({ atMs, type, node: "sender", ...keys });

describe("retransmits", () => {
  test("a timer lasts until it is moved, stopped or fired", () => {
    const set = (atMs, deadlineMs, timer = "retransmit") =>
      at(atMs, "timer", { timer, deadlineMs, term: "floor" });
    const events = [
      set(0, 25),
      set(5, 25),
      set(6, 9, "ack"),
      set(10, 35),
      at(35, "timerFired", { timer: "retransmit" }),
      set(35, 60),
      set(50, null),
    ];
    expect(timerSpans(events).map(({ fromMs, toMs, fired }) => [fromMs, toMs, fired])).toEqual([
      [0, 10, false],
      [10, 35, true],
      [35, 50, false],
    ]);
  });

  const sent = (atMs, number, message) => at(atMs, "packet", { number, messages: [{ message }] });
  const due = (atMs, message) => at(atMs, "message", { message, reply: false });
  const delivered = (atMs, message, latencyMs) =>
    at(atMs, "delivered", { message, latencyMs, reply: false });
  const journeysOf = (events) => {
    const journeys = noJourneys();
    for (const event of events) record(journeys, event, false);
    return journeys;
  };
  const laneOf = (events, tracedFromMs = 0) =>
    toLane(
      {},
      events.filter(({ atMs }) => atMs >= tracedFromMs),
      { journeys: journeysOf(events), near: { start: 0, end: 100 }, tracedFromMs },
    );
  const eventsWithHole = [
    due(1, 0),
    sent(2, 1, 0),
    due(10, 1),
    sent(10, 2, 1),
    at(25, "held", { message: 1 }),
    at(40, "acked", { number: 2 }),
    sent(41, 3, 0),
    delivered(56, 0, 55),
    delivered(56, 1, 46),
    at(71, "acked", { number: 3 }),
  ];
  const withHole = laneOf(eventsWithHole);

  test("a message stays in flight until its resend is acknowledged, and holds up the next", () => {
    const [first, second] = withHole.messages;
    expect([0, 1, 45, 71].map((time) => senderState(first, time))).toEqual([
      "unsent",
      "queued",
      "inFlight",
      "acked",
    ]);
    expect([24, 25, 56].map((time) => receiverState(second, time))).toEqual([
      "absent",
      "held",
      "delivered",
    ]);
    expect(deliveryBatches(withHole)).toEqual([{ atMs: 56, messages: [first, second] }]);
  });

  test("the window leaves out a message whose sending was not traced", () => {
    const lane = laneOf(
      [due(0, 0), sent(0, 1, 0), delivered(5, 0, 5), due(6, 1), sent(6, 2, 1)],
      4,
    );
    expect(visibleCells(lane, 6, 10).map(({ message }) => message)).toEqual([1]);
  });

  test("a batch is a range only if it has no gap", () => {
    const label = (...numbers) => batchLabel({ messages: numbers.map((message) => ({ message })) });
    expect([label(4), label(4, 5, 6), label(9, 11)]).toEqual(["4", "4–6", "9,11"]);
  });

  test("a timeout is drawn from when its packet was sent", () => {
    const { timers } = laneOf([
      sent(0, 7, 0),
      at(5, "timer", { timer: "retransmit", deadlineMs: 35, term: "floor" }),
      at(35, "timerFired", { timer: "retransmit" }),
      { ...sent(35, 8, 0), replaces: 7, term: "floor" },
    ]);
    expect(timers).toMatchObject([{ fromMs: 0, toMs: 35, fired: true }]);
  });

  test("a comparison lists only the messages that a drop changed", () => {
    const run = (events) => ({ journeys: new Map([["taut", journeysOf(events)]]) });
    const without = run([delivered(16, 0, 15), delivered(56, 1, 46)]);
    expect(latencyChanges(run(eventsWithHole), without)).toEqual([
      { message: 0, withoutMs: 15, withMs: 55 },
    ]);
  });

  test("the stretch stays inside the run", () => {
    expect(stretchOf({ from: 900, span: 300 }, 1000)).toEqual({ start: 700, end: 1000 });
    expect(stretchOf({}, 200)).toEqual({ start: 0, end: 200 });
  });
});

describe("gossip", () => {
  const names = ["a", "b", "c"];
  const start = { nodes: names.map((name) => ({ name, status: "running", view: "AAA" })) };

  test("scrubbing back gives the earlier beliefs again", () => {
    const state = new MeshState(names, start, [
      at(1, "action", { action: "crash", nodes: ["c"] }),
      at(2, "member", { node: "a", about: "c", state: "suspect" }),
      at(3, "member", { node: "a", about: "c", state: "dead" }),
    ]);
    state.seek(3);
    state.seek(2);
    expect(names.map((_, row) => beliefRuns(state, row))).toEqual([
      [
        { from: 0, length: 2, belief: "alive" },
        { from: 2, length: 1, belief: "suspect" },
      ],
      [{ from: 0, length: 3, belief: "alive" }],
      [],
    ]);
  });

  test("a belief changes one row and one column, and an action or going back changes all", () => {
    const state = new MeshState(names, start, [
      at(1, "member", { node: "a", about: "c", state: "suspect" }),
      at(2, "action", { action: "crash", nodes: ["c"] }),
    ]);
    const changedBy = (time) => {
      const { version } = state;
      state.seek(time);
      return [state.rowChangedSince, state.columnChangedSince].map((hasChanged) =>
        names.filter((_, place) => hasChanged.call(state, place, version)).join(""),
      );
    };
    expect([1, 1.5, 2, 0].map(changedBy)).toEqual([
      ["a", "c"],
      ["", ""],
      ["abc", "abc"],
      ["abc", "abc"],
    ]);
  });

  test("a packet is drawn long enough to be seen, and a lost one stops on the way", () => {
    const packet = (atMs, arrivesMs) => ({ atMs, arrivesMs, kind: "ping", node: "a", peer: "b" });
    const flights = new Flights([packet(0, 1000), packet(10, 11), packet(10, null)], () => 0);
    const shares = (time) => flights.at(time).map((flight) => progress(flight, time));
    expect(shares(0)).toEqual([0.25]);
    expect(shares(230).slice(1)).toEqual([1, 0.6]);
    expect(shares(1000)).toEqual([1]);
  });

  test("each partition makes a side of its own, until a heal", () => {
    const state = new MeshState(names, start, [
      at(1, "action", { action: "partition", nodes: ["b", "c"] }),
      at(2, "action", { action: "partition", nodes: ["a", "b"] }),
      at(3, "action", { action: "heal", nodes: [] }),
    ]);
    expect([1, 2, 3].map((time) => state.seek(time) ?? new Set(state.side).size)).toEqual([
      2, 2, 1,
    ]);
  });

  test("the spread counts the runs in which something never happened", () => {
    const heal = (agreedMs) => [
      { type: "heal", nodes: [], firstSuspicionMs: null, firstDeathMs: null, agreedMs },
    ];
    expect(spreads(heal(5), [heal(9), heal(null), heal(2)])).toMatchObject([
      { own: 5, others: [2, 9], missed: 1 },
    ]);
  });
});

test("the hops of a relayed message are drawn one after the other", () => {
  const hop = (node, peer, atMs) => ({
    ...{ node, peer, atMs, arrivesMs: atMs + 1, origin: "a", target: "c" },
    ...{ kind: "data", messages: [{ message: 0 }] },
  });
  const flights = new Flights([hop("a", "b", 0), hop("b", "c", 1)], (name) => "abc".indexOf(name));
  const legsAt = (time) =>
    flights.at(time).map(({ traffic, from, to }) => `${traffic} ${from}${to}`);
  expect([100, 300, 500].map(legsAt)).toEqual([["message 01"], ["message 12"], []]);
});
