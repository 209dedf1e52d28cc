import type { MeshChange } from "taut-sim";
import { box, button, element, note, table } from "../../ui/dom";
import type { Field } from "../../ui/fields";
import { seconds } from "../../ui/format";
import { changeName } from "./model";

function row(change: MeshChange): HTMLElement {
  const times = [change.atMs, change.firstSuspicionMs, change.firstDeathMs, change.agreedMs];
  return element(
    "tr",
    {},
    element("th", { scope: "row" }, changeName(change)),
    ...times.map((time) => element("td", {}, seconds(time ?? undefined))),
  );
}

/** How long the mesh took to notice each action, and to agree on it. */
export function timings(undoLast: () => void, undoAll: () => void): Field<readonly MeshChange[]> {
  const body = element("tbody");
  const undo = [button("Undo the last action", undoLast), button("Remove all actions", undoAll)];
  const columns = ["Action", "At", "First suspicion", "First death", "All agree"];
  const meaning = note("Times count from the action. A dash means that it did not come to that.");
  return {
    node: box("card stack timings", table(columns, body), box("row", ...undo, meaning)),
    set(changes) {
      body.replaceChildren(...changes.map(row));
      for (const control of undo) control.disabled = changes.length === 0;
    },
  };
}
