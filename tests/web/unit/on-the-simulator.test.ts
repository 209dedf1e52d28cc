import { readdirSync, readFileSync } from "node:fs";
import { loadTaut } from "taut-sim";
import { describe, expect, test } from "vitest";
import { lessons } from "../../../web/src/lessons/catalogue";
import { loadCongestion } from "../../../web/src/scenes/congestion/model";
import { MeshState } from "../../../web/src/scenes/gossip/beliefs";
import { finish, loadGossip } from "../../../web/src/scenes/gossip/model";
import { sceneFor } from "../../../web/src/scenes/home";
import { loadTransfer } from "../../../web/src/scenes/retransmits/model";
import { loadTextbook } from "../../../web/src/scenes/textbook/model";
import { calls } from "../../../web/src/sim/calls";
import { loaded, simulator } from "./simulator";

// The option that each step's explanation argues for. The page marks whichever the run shows, so
// a change in the protocol that makes a lesson untrue fails here.
const taught = {
  "stop-and-wait": [0, 0],
  "go-back-n": [2, 2, 3],
  numbers: [2, 2, 1],
  loss: [1, 1, 1],
  window: [1, 0],
  rtt: [2, 1, 1],
  floor: [2, 1, 1],
  blocking: [1, 0, 1],
  repair: [0, 1, 1],
  sawtooth: [1, 1],
  fairness: [1, 0, 2],
  signals: [0, 1, 1],
  suspicion: [1, 0, 0],
  partition: [1, 1],
  routing: [1, 0, 0],
};

describe.each(lessons)("the lesson $id", ({ id, steps }) => {
  test.each(steps.map((step, index) => [index + 1, step]))(
    "step %i holds on every seed",
    async (number, step) => {
      for (let seed = 1; seed <= ({ trade: 2, congestion: 3 }[step.scene] ?? 8); seed++) {
        const { conclusion } = await step.perform(simulator, { ...step.scenario, seed });
        expect(conclusion.answer, `seed ${seed}: ${conclusion.text}`).toBe(taught[id][number - 1]);
      }
    },
  );
});

test("the matrix, replayed from events, is what the nodes really believe", async () => {
  const scenario = {
    durationMs: 20_000,
    warmupMs: 1000,
    link: { loss: 0.1 },
    mesh: { nodes: 6 },
    actions: [
      { type: "crash", atMs: 2000, node: "n2" },
      { type: "pause", atMs: 3000, node: "n3", forMs: 4000 },
      { type: "join", atMs: 5000, node: "late" },
      { type: "partition", atMs: 6000, nodes: ["n4", "n5"] },
      { type: "restart", atMs: 9000, node: "n2" },
      { type: "heal", atMs: 12_000 },
      { type: "leave", atMs: 15_000, node: "n6" },
    ],
  };
  const run = await loaded(loadGossip, scenario);
  const state = new MeshState(run.names, run.start, run.history);
  const simulation = (await loadTaut()).start(scenario);
  for (let time = 1000.25; time < 20_000; time += 500) {
    simulation.advance(time - simulation.nowMs);
    state.seek(time);
    const { nodes } = simulation.views();
    nodes.forEach(({ name, status, view }, place) => {
      if (name === "n6" && time > 15_000) return;
      expect(state.status[place], `${name} at ${time}`).toBe(status);
      const letters = state.beliefs[place].map((belief) =>
        belief === "unknown" ? "-" : belief[0].toUpperCase(),
      );
      if (status !== "stopped")
        expect(letters.join("").slice(0, nodes.length), `${name} at ${time}`).toBe(view);
    });
  }
  simulation.dispose();
});

const loaders = {
  retransmits: loadTransfer,
  gossip: loadGossip,
  textbook: loadTextbook,
  congestion: loadCongestion,
};
const examples = new URL("../../../docs/scenarios/", import.meta.url);

test.each(readdirSync(examples))("the example %s can be drawn", async (name) => {
  const scenario = await calls.validate(readFileSync(new URL(name, examples)));
  const load = loaders[sceneFor(scenario, "retransmits")];
  const run = await load(simulator, { scenario, view: {} });
  if (load === loadGossip) await finish(simulator, run);
  expect(run.log().length).toBeGreaterThan(0);
});
