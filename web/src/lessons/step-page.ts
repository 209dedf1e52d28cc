import { runLog } from "../shell/run-log";
import { startSimulator } from "../sim/simulator";
import { encodeLink } from "../state/permalink";
import { Playback, type SlowMotion } from "../state/playback";
import { box, button, element, note, waiting } from "../ui/dom";
import { prefersStillness } from "../ui/motion";
import { player } from "../ui/player";
import { lessons } from "./catalogue";
import type { Glimpse, Lesson, Step } from "./lesson";
import { Quiz } from "./quiz";

function link(text: string, href: string): HTMLAnchorElement {
  return element("a", { class: "button", href }, text);
}

function onwardLink(lesson: Lesson, number: number): HTMLAnchorElement {
  if (number < lesson.steps.length)
    return link("Next step", `#/lessons/${lesson.id}/${number + 1}`);
  const next = lessons[lessons.indexOf(lesson) + 1];
  return next ? link("Next lesson", `#/lessons/${next.id}`) : link("All lessons", "#/lessons");
}

function title(lesson: Lesson, number: number): HTMLElement {
  const place = ` · ${lessons.indexOf(lesson) + 1} of ${lessons.length} · step ${number} of ${lesson.steps.length}`;
  return box(
    "heading",
    note(element("a", { href: "#/lessons" }, "Lessons"), place),
    element("h1", {}, lesson.title),
  );
}

/** The real milliseconds over which a glimpse is played, at its step's own speed. */
const glimpseMs = 5000;

function slowMotion({ start, end }: Glimpse, speed: number): SlowMotion {
  return { start, end, factor: Math.max(1, (glimpseMs * speed) / (end - start)) };
}

/** Shows one step of a lesson. `number` counts from 1. */
export async function showStep(
  main: HTMLElement,
  { lesson, step, number }: { lesson: Lesson; step: Step; number: number },
  signal: AbortSignal,
): Promise<void> {
  const wait = waiting();
  main.replaceChildren(box("stack", title(lesson, number), wait));
  const experiment = await step.perform(startSimulator(signal), step.scenario);
  const { run, conclusion, glimpse } = experiment;
  const { t: opensAt = run.timeline.start, ...view } = run.view;
  const address = await encodeLink(step.scene, { scenario: run.scenario, view });
  if (signal.aborted) return;

  const playback = new Playback(step.speed);
  playback.timeline = run.timeline;
  playback.slowMotion = glimpse && slowMotion(glimpse, step.speed);
  const reveal = (): void => {
    // On a phone the figure is below the prose.
    if (figures.offsetTop > prose.offsetTop + prose.offsetHeight)
      figures.scrollIntoView({ behavior: prefersStillness() ? "auto" : "smooth" });
  };
  const skip = (): void => playback.pause(playback.timeline.end);
  const start = (): void => {
    playback.play();
    reveal();
  };
  const lookBack = ({ name, start: time }: Glimpse): HTMLElement =>
    button(`Show ${name}`, () => {
      playback.pause(time);
      reveal();
    });

  const quiz = new Quiz(step, experiment.situation, {
    run: prefersStillness() ? skip : start,
    skip,
  });
  const onward = onwardLink(lesson, number);
  const back = number > 1 ? [link("Back", `#/lessons/${lesson.id}/${number - 1}`)] : [];
  const ways = box("row", ...back, onward);
  const prose = box("card stack prose", quiz.node, ways);
  const figures = box("");
  const log = runLog(signal);
  const apparatus = box("stack unspoiled unasked", figures, player(playback, signal), log.node);
  wait.replaceWith(box("lesson", prose, apparatus));

  const seek = experiment.draw(figures, signal);
  log.show(run);
  playback.onChange(() => {
    seek(playback.time);
    log.seek(playback.time);
    if (playback.playing) quiz.running();
    if (playback.time > opensAt) apparatus.classList.remove("unasked");
    const hadFocus = prose.contains(document.activeElement);
    if (!playback.ended || !quiz.explain(conclusion)) return;
    apparatus.classList.remove("unspoiled");
    ways.append(link("Explore this run", address), ...(glimpse ? [lookBack(glimpse)] : []));
    onward.classList.add("primary");
    if (hadFocus) onward.focus();
  });
  playback.seek(opensAt);
}
