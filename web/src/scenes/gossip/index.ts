import type { MeshChange, Scenario } from "taut-sim";
import { Figure } from "../../charts/figure";
import { box } from "../../ui/dom";
import { slider } from "../../ui/fields";
import { prefersStillness } from "../../ui/motion";
import { Batch, type Job } from "../batch";
import type { Scene, SceneContext, Stage } from "../scene";
import { delay, loss, setting, settingsPanel } from "../settings";
import { Hand } from "./hand";
import { countNodes, type GossipRun, loadGossip, mostNodes } from "./model";
import { actAt, cutOffAndHealed } from "./script";
import { otherSeeds, spreadDrawing, spreads } from "./spread";
import { timings } from "./timings";
import { MeshViews } from "./views";

const size = setting<number>(
  (change) => slider("Nodes", [5, 8, 12, 16, 32, 64, 100, mostNodes], String, change),
  countNodes,
  (scenario, nodes) => cutOffAndHealed(nodes, scenario),
);

function spreadJobs(run: GossipRun, figure: Figure): Job[] {
  const others: MeshChange[][] = [];
  const redraw = (): void => figure.show(spreadDrawing(spreads(run.changes, others)));
  redraw();
  return (run.changes.length > 0 ? otherSeeds(run.scenario) : []).map((scenario) => ({
    scenario,
    onReport({ mesh }) {
      others.push(mesh?.changes ?? []);
      redraw();
    },
  }));
}

function build({ playback, simulator, signal, edit }: SceneContext): Stage<GossipRun> {
  const watch = async (change: (scenario: Scenario) => Scenario, t: number): Promise<void> => {
    await edit(change, { t });
    if (!prefersStillness()) playback.play();
  };
  const hand = new Hand(
    (action) => {
      const { time } = playback;
      void watch((scenario) => actAt(scenario, action, time), time);
    },
    () => playback.seek(playback.time),
  );
  const panel = settingsPanel([size, loss, delay], (change) => watch(change, 0));
  panel.node.append(hand.node);
  const spread = new Figure("seeds", signal);
  const batch = new Batch(simulator);
  spread.node.append(batch.node);
  const views = new MeshViews(signal, hand, spread.node);
  const table = timings(
    () => edit((scenario) => ({ ...scenario, actions: (scenario.actions ?? []).slice(0, -1) })),
    () => edit((scenario) => ({ ...scenario, actions: [] })),
  );

  return {
    node: box("stack", panel.node, views.node, table.node),
    show(run) {
      panel.set(run.scenario);
      views.show(run);
      if (views.state) hand.show(views.state);
      table.set(run.changes);
      void batch.start(spreadJobs(run, spread));
    },
    seek(time) {
      views.seek(time, playback.coarseTime);
      hand.refresh();
    },
  };
}

export const gossip: Scene<GossipRun> = {
  id: "gossip",
  name: "Gossip",
  title: "Who is still there?",
  lead:
    "With SWIM, each node probes one other at a time, asks for help when it gets no answer, and " +
    "spreads what it learns as rumours. Pick a node, break it, and watch the rest find out.",
  words: ["Probe", "Suspect", "Rumour", "Cut off, heal"],
  speed: 0.5,
  plays: true,
  opening: cutOffAndHealed(5),
  load: loadGossip,
  build,
};
