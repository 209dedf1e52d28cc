import { seedBox } from "../shell/seed-box";
import { withMode } from "../state/mode";
import { encodeLink } from "../state/permalink";
import { box, element, heading, note } from "../ui/dom";
import { type Exercise, exercises } from "./exercises";

async function card(
  { title, ask, scene, scenario }: Exercise,
  seed: number,
  index: number,
): Promise<HTMLElement> {
  const link = await encodeLink(scene, { scenario: { ...scenario, seed }, view: {} });
  const href = withMode(link, { hide: true, ask });
  const words = [note(`Question ${index + 1}`), element("h2", {}, title), element("p", {}, ask)];
  return element("li", {}, element("a", { class: "card", href }, ...words));
}

/** The seed of this visit, which outlasts a look at a question. */
let ownSeed = 1;

/** #/homework: each question is a link that hides its results. */
export async function showHomework(main: HTMLElement): Promise<void> {
  const list = element("ol", { class: "contents" });
  const fill = async (seed: number): Promise<void> => {
    ownSeed = seed;
    field.set(seed);
    list.replaceChildren(
      ...(await Promise.all(exercises.map((each, index) => card(each, seed, index)))),
    );
  };
  const field = seedBox(fill);
  const lead =
    "Each question states a situation and hides its results. Work out your answer first. Then show the results, and explain any difference. If you were given a seed, enter it here.";
  document.title = "Homework · taut";
  main.replaceChildren(box("stack", heading("Homework", lead), field.node, list));
  await fill(ownSeed);
}
