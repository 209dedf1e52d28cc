import type { Scenario } from "taut-sim";
import { box } from "../../ui/dom";
import { slider } from "../../ui/fields";
import { prefersStillness } from "../../ui/motion";
import type { Scene, SceneContext, Stage } from "../scene";
import { delay, loss, setting, settingsPanel } from "../settings";
import { Hand } from "./hand";
import { MessageSwitch } from "./message-switch";
import { withMessages } from "./messages";
import { type GossipRun, loadGossip } from "./model";
import { OtherSeeds } from "./other-seeds";
import { Producer } from "./producer";
import { countNodes, nodeCounts, withNodes } from "./roster";
import { actAt, cutOffAndHealed, withLinksMended, withoutLastAction } from "./script";
import { swimPanel } from "./swim-settings";
import { timings } from "./timings";
import { VerdictBar } from "./verdict-bar";
import { MeshViews } from "./views";

const size = setting<number>(
  (change) => slider("Nodes", nodeCounts, String, change),
  countNodes,
  withNodes,
);

function build(context: SceneContext): Stage<GossipRun> {
  const { playback, signal, edit } = context;
  const watch = async (change: (scenario: Scenario) => Scenario, t: number): Promise<void> => {
    await edit(change, { t });
    if (!prefersStillness()) playback.play();
  };
  const seeds = new OtherSeeds(signal);
  const producer = new Producer(context, seeds, (run) => {
    draw(run);
    playback.seek(playback.time);
  });
  const hand = new Hand(
    (actions) =>
      producer.actNow((atMs) =>
        watch((scenario) => actAt(scenario, actions(scenario), atMs), atMs),
      ),
    () => {
      messages.refresh();
      playback.seek(playback.time);
    },
  );
  const panel = settingsPanel([size, loss, delay], (change) =>
    watch((scenario) => withLinksMended(scenario, change(scenario)), 0),
  );
  const messages: MessageSwitch = new MessageSwitch(hand, edit);
  panel.node.append(messages.node);
  const swim = swimPanel((change) => watch(change, 0));
  const verdict = new VerdictBar();
  const views = new MeshViews(signal, hand, seeds.node);
  const table = timings(
    () => edit(withoutLastAction),
    () => edit((scenario) => ({ ...scenario, actions: [] })),
  );

  const draw = (run: GossipRun): void => {
    views.show(run);
    table.set(run);
    if (!views.state) return;
    hand.show(views.state);
    messages.refresh(run.scenario);
    verdict.show(run, views.state);
  };

  const desk = box("card desk", ...hand.nodes, verdict.node, producer.node);
  return {
    node: box("stack", panel.node, desk, views.node, swim.node, table.node),
    show(run) {
      panel.set(run.scenario);
      swim.set(run.scenario);
      draw(run);
      producer.show(run);
    },
    seek(time) {
      views.seek(time, playback.coarseTime);
      hand.refresh();
      if (time === playback.coarseTime) verdict.seek(time);
      producer.seek();
    },
  };
}

export const gossip: Scene<GossipRun> = {
  id: "gossip",
  name: "Gossip",
  title: "Who is still there?",
  lead:
    "With SWIM, each node probes one other at a time, and " +
    "spreads what it learns as rumours. Break a node, and watch the rest find out. Cut the link " +
    "that the messages take, and watch them go round.",
  words: ["Probe", "Suspect", "Rumour", "Cut off, heal", "Route"],
  speed: 0.5,
  plays: true,
  opening: withMessages(cutOffAndHealed, "n2", "n4"),
  load: loadGossip,
  build,
};
