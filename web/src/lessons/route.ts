import "../styles/congestion.css";
import "../styles/textbook.css";
import { showNotice } from "../shell/notice";
import type { Address } from "../state/permalink";
import { box, element, heading, note } from "../ui/dom";
import { count } from "../ui/format";
import { chapters, lessons } from "./catalogue";
import type { Lesson } from "./lesson";
import { showStep } from "./step-page";

function card(lesson: Lesson): HTMLElement {
  const { id, title, summary, steps } = lesson;
  return element(
    "li",
    {},
    element(
      "a",
      { class: "card", href: `#/lessons/${id}` },
      note(`Lesson ${lessons.indexOf(lesson) + 1} · ${count(steps.length, "step")}`),
      element("h3", {}, title),
      element("p", {}, summary),
    ),
  );
}

function contents(): HTMLElement {
  const parts = Object.entries(chapters).map(([name, own]) =>
    box("chapter", element("h2", {}, name), element("ol", { class: "contents" }, ...own.map(card))),
  );
  const lead =
    "Each step sets up one situation. Predict what happens, run it on the real protocol code, and read why. A lesson takes about five minutes.";
  const homework = element("a", { href: "#/homework" }, "homework");
  return box(
    "stack",
    heading("Learn networking by predicting it", lead, " There is also ", homework, "."),
    ...parts,
  );
}

/** #/lessons, #/lessons/<id> and #/lessons/<id>/<step>. */
export async function showLessons(
  main: HTMLElement,
  { path: [, id, place = "1"] }: Address,
  signal: AbortSignal,
): Promise<void> {
  const lesson = lessons.find((each) => each.id === id);
  const number = Number(place);
  const step = lesson?.steps[number - 1];
  document.title = `${lesson?.title ?? "Lessons"} · taut`;
  if (lesson && step) return showStep(main, { lesson, step, number }, signal);

  if (lesson) showNotice(`“${lesson.title}” has no step “${place}”.`);
  else if (id !== undefined) showNotice(`There is no lesson called “${id}”.`);
  main.replaceChildren(contents());
}
