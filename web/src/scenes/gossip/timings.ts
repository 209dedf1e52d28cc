import type { MeshReport } from "taut-sim";
import { box, button, element, note, setText, table } from "../../ui/dom";
import type { Field } from "../../ui/fields";
import { count, seconds } from "../../ui/format";
import { deliveryNotes } from "./messages";
import { type Milestone, measures, milestones } from "./milestones";
import { type GossipRun, isWhole } from "./model";

function row({ name, atMs, change }: Milestone, unknown: string): HTMLElement {
  const times = change
    ? measures.map(({ key }) =>
        element("td", {}, change[key] === null ? unknown : seconds(change[key])),
      )
    : [element("td", { colspan: measures.length, class: "note" }, "not timed")];
  return element(
    "tr",
    {},
    element("th", { scope: "row" }, name),
    element("td", {}, seconds(atMs)),
    ...times,
  );
}

function falseAlarms({ falseSuspicions, falseDeaths }: MeshReport): string {
  return `${count(falseSuspicions, "suspicion")} and ${count(falseDeaths, "death")} of a node that was alive and on the same side.`;
}

/** How long the mesh took to notice each action, and to settle after it. */
export function timings(undoLast: () => void, undoAll: () => void): Field<GossipRun> {
  const body = element("tbody");
  const undo = [button("Undo the last action", undoLast), button("Remove all actions", undoAll)];
  const columns = ["Action", "At", "First suspicion", "First death", "Settled"];
  const meaning = note(
    "Times count from the action, and a dash means that it did not come to that. " +
      "Settled: each node holds alive all those that it can reach, and no others.",
  );
  const alarms = element("p", { class: "note false-alarms" });
  const deliveries = element("p", { class: "note deliveries" });
  return {
    node: box(
      "card stack timings",
      table(columns, body),
      meaning,
      deliveries,
      box("row", ...undo, alarms),
    ),
    set(run) {
      const { mesh } = run.report;
      body.replaceChildren(...milestones(run).map((each) => row(each, isWhole(run) ? "–" : "…")));
      setText(alarms, mesh && isWhole(run) ? `The run has ${falseAlarms(mesh)}` : "");
      setText(deliveries, isWhole(run) ? deliveryNotes(run).join(" ") : "");
      for (const control of undo) control.disabled = !run.scenario.actions?.length;
    },
  };
}
