import "../styles/classroom.css";
import type { Scenario } from "taut-sim";
import { situation } from "../scenes/situation";
import { box, button, element, note, required } from "../ui/dom";

/** What stands in place of a run's results: its inputs, a question, and room for a prediction. */
export function curtain(
  scenario: Scenario,
  ask: string | undefined,
  reveal: () => void,
): HTMLElement {
  const question = element("h2", {}, ask || "What will happen?");
  const facts = element("ul", {}, ...situation(scenario).map((line) => element("li", {}, line)));
  const prediction = element("textarea", { rows: 2 });
  const show = (): void => {
    const guess = prediction.value.trim();
    node.replaceChildren(question, ...(guess ? [note(`You predicted: ${guess}`)] : []));
    node.classList.add("raised");
    required("main").focus({ preventScroll: true });
    reveal();
  };
  const node = box(
    "card stack curtain",
    question,
    facts,
    element(
      "label",
      { class: "stack note" },
      "Your prediction, which stays on this page",
      prediction,
    ),
    box("row", button("Show the results", show, "primary")),
  );
  return node;
}
