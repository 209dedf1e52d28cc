import { withAction, withoutActions } from "../../sim/scenario";
import { box, button } from "../../ui/dom";
import type { Scene, SceneContext, Stage } from "../scene";
import * as settings from "../settings";
import { Diagrams } from "./diagrams";
import { Inspector } from "./inspector";
import { droppedPacket, loadTransfer, type TransferRun } from "./model";
import { pager } from "./pager";

const workload = { type: "stream", perSecond: 40, bytes: 32, messages: 12 } as const;

function build({ playback, signal, edit }: SceneContext): Stage<TransferRun> {
  let run: TransferRun | undefined;
  let selected: string | undefined;
  let swapped = false;

  const select = (id: string | undefined): void => {
    selected = id;
    redraw();
  };
  const inspect = (id: string): void => {
    select(id);
    inspector.reveal();
  };
  const inspector = new Inspector({
    select,
    drop(packet) {
      playback.pause(playback.timeline.end);
      edit((scenario) => withAction(scenario, { type: "drop", packet }));
    },
    restore: (packet) =>
      edit((s) => withoutActions(s, (action) => droppedPacket(action) === packet)),
    swap(value) {
      swapped = value;
      redraw();
    },
  });
  const { loss, delay, jitter, floor, windowSize, messageClass, repair, tcpKind } = settings;
  const panel = settings.settingsPanel(
    [loss, delay, jitter, floor, windowSize, messageClass, repair, tcpKind],
    edit,
  );
  const diagrams = new Diagrams(["sequence", "rtt"], signal);
  const paging = pager((view) => edit((scenario) => scenario, view));
  const undo = button("Undo all drops", () =>
    edit((scenario) => withoutActions(scenario, ({ type }) => type === "drop")),
  );
  inspector.node.append(box("row", undo));
  inspector.node.prepend(paging.node);

  function redraw(): void {
    if (!run) return;
    diagrams.show(run, { selected, swapped, onSelect: ({ id }) => inspect(id) });
    diagrams.seek(playback.time);
    inspector.show(run, selected, swapped);
  }

  return {
    node: box("stack", panel.node, box("with-aside", diagrams.node, inspector.node)),
    show(shown) {
      run = shown;
      swapped = false;
      panel.set(shown.scenario);
      paging.set(shown);
      undo.disabled = !shown.scenario.actions?.some(({ type }) => type === "drop");
      redraw();
    },
    seek: (time) => diagrams.seek(time),
  };
}

export const retransmits: Scene<TransferRun> = {
  id: "retransmits",
  name: "Retransmits",
  title: "Every packet, and why it was sent again",
  lead:
    "The same messages cross the same link by taut and by a model of Linux TCP. A loss in " +
    "mid-stream is revealed by the packets after it. A loss at the end has to wait for a timer.",
  words: ["Loss, delay", "RTT, SRTT, RTO", "Floor", "Window", "Class", "Repair", "Tuned TCP"],
  speed: 0.1,
  plays: true,
  opening: {
    durationMs: 2400,
    link: { delayMs: 15 },
    flows: [
      { name: "taut", workload },
      { name: "tcp", transport: { type: "tcp" }, workload },
    ],
    actions: [
      { type: "drop", message: 4 },
      { type: "drop", message: 11 },
    ],
  },
  load: loadTransfer,
  build,
};
