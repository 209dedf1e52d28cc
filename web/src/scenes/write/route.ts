import "./write.css";
import { showNotice } from "../../shell/notice";
import type { Address } from "../../state/permalink";
import { box, element, heading } from "../../ui/dom";
import { reasonOf } from "../../ui/errors";
import type { Exercise } from "./checker/exercise";
import { detector, transfer } from "./checker/exercises";
import { readLink } from "./link";
import { briefs } from "./texts";
import { Workshop } from "./workshop";

function exerciseTabs({ id }: Exercise): HTMLElement {
  const links = Object.entries(briefs).map(([each, { path, tab }]) => {
    const link = element(
      "a",
      { class: each === id ? "button primary" : "button", href: path },
      tab,
    );
    link.ariaCurrent = each === id ? "page" : null;
    return link;
  });
  return element("nav", { class: "row", "aria-label": "Exercises" }, ...links);
}

function definitions(title: string, entries: readonly (readonly [string, string])[]): HTMLElement {
  const items = entries.flatMap(([term, meaning]) => [
    element("dt", {}, element("code", {}, term)),
    element("dd", {}, meaning),
  ]);
  const summary = element("summary", {}, title);
  return element("details", { class: "card reference" }, summary, element("dl", {}, ...items));
}

/** #/write and #/write/detector. */
export async function showWorkshop(
  main: HTMLElement,
  { path: [, name], query }: Address,
  signal: AbortSignal,
): Promise<void> {
  const exercise = name === "detector" ? detector : transfer;
  if (name !== undefined && name !== exercise.id) showNotice(`There is no exercise “${name}”.`);
  const { title, lead, reference } = briefs[exercise.id];
  const linked = await readLink(exercise, query).catch((error): undefined => {
    if (!signal.aborted) showNotice(`This link cannot be read: ${reasonOf(error)}`);
  });
  if (signal.aborted) return;

  const workshop = new Workshop(exercise, signal);
  document.title = `${title} · taut`;
  main.replaceChildren(
    box(
      "stack scene scene-write",
      box("write-head", heading(title, lead), exerciseTabs(exercise)),
      box(
        "pair references",
        definitions("What your code can use", reference),
        definitions("What it must promise", Object.entries(exercise.promises)),
      ),
      workshop.bench,
      workshop.run,
    ),
  );
  await workshop.open(linked);
}
