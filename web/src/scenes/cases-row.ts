import type { Scenario } from "taut-sim";
import { button, element } from "../ui/dom";
import { prefersStillness } from "../ui/motion";
import type { SceneContext } from "./scene";

/** Buttons that each set up a case worth seeing, and play it. */
export function casesRow(
  cases: Readonly<Record<string, Scenario>>,
  { edit, playback }: SceneContext,
): HTMLElement {
  const show = async (scenario: Scenario): Promise<void> => {
    await edit(({ seed = 1 }) => ({ ...scenario, seed }), { t: prefersStillness() ? Infinity : 0 });
    if (!prefersStillness()) playback.play();
  };
  return element(
    "div",
    { class: "row cases extra", role: "group", "aria-label": "Cases to try" },
    element("span", { class: "note" }, "Try"),
    ...Object.entries(cases).map(([name, scenario]) => button(name, () => show(scenario))),
  );
}
