import "../../styles/congestion.css";
import { withAction } from "../../sim/scenario";
import { box, button, element } from "../../ui/dom";
import { casesRow } from "../cases-row";
import type { Scene, SceneContext, Stage } from "../scene";
import { settingsPanel } from "../settings";
import { Charts } from "./charts";
import { flowControls, linkControls } from "./controls";
import { type CongestionRun, loadCongestion } from "./model";
import { cases, rateAt } from "./setup";
import { standingTable } from "./standing-table";
import { WhyCard } from "./why-card";

/** Real time. Words that change faster cannot be read. */
const readingMs = 700;
const fastestMbps = 100;

function build(context: SceneContext): Stage<CongestionRun> {
  const { playback, signal, edit } = context;
  const panels = [linkControls, flowControls].map((controls) => settingsPanel(controls, edit));
  for (const { node } of panels) node.className = "fields";
  const charts = new Charts(["window", "rate", "queue", "fairness"], signal, (time) =>
    playback.pause(time),
  );
  const why = new WhyCard();
  const table = standingTable();

  const scaleRate = (label: string, factor: number): HTMLButtonElement =>
    button(label, () => {
      const atMs = Math.round(playback.ended ? playback.time / 2 : playback.time);
      void edit((scenario) => {
        const rateMbps = Math.min(factor * rateAt(scenario, atMs), fastestMbps);
        return withAction(scenario, { type: "link", atMs, rateMbps });
      });
    });
  const changes = [scaleRate("Halve the rate", 0.5), scaleRate("Double it", 2)];
  const undo = button("Remove all actions", () =>
    edit((scenario) => ({ ...scenario, actions: [] })),
  );
  const when = element(
    "span",
    { class: "note" },
    "From the playhead on, or from the middle once the run is over",
  );
  const desk = box("card row extra", ...changes, undo, when);

  return {
    node: box(
      "stack",
      casesRow(cases, context),
      box("card controls", ...panels.map(({ node }) => node)),
      box("with-aside", charts.node, why.node),
      desk,
      table.node,
    ),
    show(run) {
      const { scenario } = run;
      for (const panel of panels) panel.set(scenario);
      for (const control of changes) control.disabled = !scenario.link?.rateMbps;
      undo.disabled = !scenario.actions?.length;
      charts.show(run);
      why.show(run);
      table.set(run);
    },
    seek(time) {
      charts.seek(playback.coarseTime);
      const stride = readingMs * playback.speed;
      why.seek(playback.playing ? time - (time % stride) : time);
    },
  };
}

export const congestion: Scene<CongestionRun> = {
  id: "congestion",
  name: "Congestion",
  title: "One bottleneck, and nobody is told its rate",
  lead: "Reno and CUBIC, in a model of Linux TCP, push until a packet is lost. Adaptive taut watches the queue.",
  words: ["Bottleneck", "Window", "Reno, CUBIC", "BBR", "Adaptive, fixed", "Jain's index"],
  speed: 2,
  plays: true,
  opening: cases["Reno, then taut"],
  load: loadCongestion,
  build,
};
