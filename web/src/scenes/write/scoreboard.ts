import { box, button, element, note, setText, table } from "../../ui/dom";
import type { TrialResult } from "./checker/check";
import type { Exercise, Trial } from "./checker/exercise";
import { scoreColumns, scoreWords, verdictWords } from "./words";

export interface ScoreboardHooks {
  onCheck(): void;
  onStop(): void;
  onOpen(trial: Trial, seed: number): void;
  onLine(line: number): void;
}

/** The checker's button, its verdict, and a row for each trial. */
export class Scoreboard {
  readonly node: HTMLElement;
  private readonly verdict = element("p", { class: "check-verdict", role: "status" });
  private readonly leads = box("row");
  private readonly rows = element("tbody");
  private readonly stale = note("The code has changed since this check.");
  private readonly stop: HTMLButtonElement;
  private results: TrialResult[] = [];

  constructor(
    private readonly exercise: Exercise,
    private readonly hooks: ScoreboardHooks,
  ) {
    this.stop = button("Stop", hooks.onStop);
    const check = button("Check", hooks.onCheck, "primary");
    this.node = element(
      "section",
      { class: "card stack checker", "aria-label": "Checker" },
      box("row", check, this.stop, this.stale),
      this.verdict,
      this.leads,
      table(["Trial", "Result", ...scoreColumns(exercise)], this.rows),
    );
    this.reset();
    this.say(`Each trial is run with ${exercise.seeds} seeds.`, "idle");
  }

  begin(): void {
    this.reset();
    this.say("Checking…", "busy");
  }

  add(result: TrialResult): void {
    this.results.push(result);
    this.drawRows();
  }

  finish(): void {
    const first = this.results.find(({ failure }) => failure);
    this.say(verdictWords(this.exercise, this.results), first ? "broken" : "kept");
    if (!first?.failure) return;
    const { seed, line } = first.failure;
    this.leads.append(button("Show that moment", () => this.hooks.onOpen(first.trial, seed)));
    if (line) this.leads.append(button(`Go to line ${line}`, () => this.hooks.onLine(line)));
  }

  abandon(text: string): void {
    this.say(text, "stopped");
  }

  markStale(): void {
    this.stale.hidden = this.node.dataset.state === "idle";
  }

  private reset(): void {
    this.results = [];
    this.stale.hidden = true;
    this.leads.replaceChildren();
    this.drawRows();
  }

  private say(text: string, state: "idle" | "busy" | "kept" | "broken" | "stopped"): void {
    setText(this.verdict, text);
    this.node.dataset.state = state;
    this.stop.disabled = state !== "busy";
  }

  private resultOf({ trial, failure, seedsKept }: TrialResult): HTMLElement {
    const text = failure ? `Breaks “${failure.promise}”` : `${seedsKept} seeds kept`;
    const open = (): void => this.hooks.onOpen(trial, failure?.seed ?? 1);
    return button(text, open, failure ? "link broken" : "link");
  }

  private drawRows(): void {
    const rows = this.exercise.trials.map((trial, index) => {
      const result = this.results[index];
      const scores = result ? scoreWords(result) : [[], []];
      return element(
        "tr",
        { "data-trial": trial.id },
        element("th", { scope: "row" }, trial.name, note(trial.about)),
        element("td", {}, result ? this.resultOf(result) : ""),
        ...scores.map(([own = "", rival]) => element("td", {}, own, rival ? note(rival) : "")),
      );
    });
    this.rows.replaceChildren(...rows);
  }
}
