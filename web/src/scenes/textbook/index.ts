import "../../styles/textbook.css";
import { withoutActions } from "../../sim/scenario";
import { box, button } from "../../ui/dom";
import { toggle } from "../../ui/fields";
import { casesRow } from "../cases-row";
import type { Scene, SceneContext, Stage } from "../scene";
import { settingsPanel } from "../settings";
import type { Arrow } from "./arrows";
import { controls } from "./controls";
import { withDropToggled } from "./drops";
import { Ladders } from "./ladders";
import { loadTextbook, type TextbookRun } from "./model";
import { packetMenu } from "./packet-menu";
import { cases } from "./setup";

function build(context: SceneContext): Stage<TextbookRun> {
  const { playback, signal, edit } = context;
  let run: TextbookRun | undefined;
  let isWhole = false;
  const onClick = (arrow: Arrow): void => void edit((scenario) => withDropToggled(scenario, arrow));
  const redraw = (): void => {
    if (run) ladders.show(run, { isWhole, onClick });
    ladders.seek(playback.time);
  };

  const panel = settingsPanel(controls, edit);
  const ladders = new Ladders(signal);
  const packets = packetMenu(onClick);
  const undo = button("Undo all drops", () =>
    edit((scenario) => withoutActions(scenario, ({ type }) => type === "drop")),
  );
  const length = toggle(
    "A long run",
    "Moves past",
    "Is drawn whole",
  )((value) => {
    isWhole = value;
    redraw();
  });
  length.set(isWhole);
  packets.node.append(undo);
  const desk = box("card row textbook-desk extra", packets.node, length.node);

  return {
    node: box("stack", casesRow(cases, context), panel.node, ladders.node, desk),
    show(shown) {
      run = shown;
      panel.set(shown.scenario);
      packets.set(shown);
      undo.disabled = !shown.scenario.actions?.some(({ type }) => type === "drop");
      redraw();
    },
    seek: (time) => ladders.seek(time),
  };
}

export const textbook: Scene<TextbookRun> = {
  id: "textbook",
  name: "Textbook",
  title: "The same loss, two ways to recover",
  lead: "Both protocols meet the same losses. Click any packet or ack to kill it, and again to spare it.",
  words: [
    "Go-Back-N",
    "Selective Repeat",
    "Stop-and-wait",
    "Window",
    "Numbers",
    "pkt 1 (m5)",
    "Utilisation",
  ],
  speed: 0.02,
  plays: true,
  opening: cases["A lost packet"],
  load: loadTextbook,
  build,
};
