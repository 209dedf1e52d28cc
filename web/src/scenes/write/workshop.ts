import { showNotice } from "../../shell/notice";
import { seedBox } from "../../shell/seed-box";
import { box, element, setText } from "../../ui/dom";
import { reasonOf } from "../../ui/errors";
import { type Field, menu } from "../../ui/fields";
import { Viewer } from "../trace/viewer";
import { check, type Runner as RunOnce } from "./checker/check";
import type { Exercise, Story } from "./checker/exercise";
import { expectShort } from "./checker/source";
import { Desk } from "./desk";
import { type Neighbour, showRun } from "./exhibits";
import { linkWith, type Shared } from "./link";
import { Runner } from "./runner";
import { Scoreboard } from "./scoreboard";
import { briefs } from "./texts";
import { runWords } from "./words";

const timeoutMs = 150;
const selectiveRepeat: Neighbour = { type: "selectiveRepeat", windowPackets: 8, timeoutMs };
const neighbours: readonly (readonly [Neighbour, string])[] = [
  [{ type: "stopAndWait", timeoutMs }, "Stop-and-wait"],
  [{ type: "goBackN", windowPackets: 8, timeoutMs }, "Go-Back-N"],
  [selectiveRepeat, "Selective Repeat"],
  [{ type: "taut" }, "taut"],
  [{ type: "tcp" }, "TCP model"],
];

interface Choice {
  readonly trial: string;
  readonly seed: number;
  readonly beside: Neighbour;
}

function isStop(error: unknown): boolean {
  return error instanceof DOMException && error.name === "AbortError";
}

/** One exercise: the code, its checker, and a drawing of one run. */
export class Workshop {
  readonly bench: HTMLElement;
  readonly run: HTMLElement;
  private readonly desk: Desk;
  private readonly scoreboard: Scoreboard;
  private readonly viewer: Viewer;
  private readonly runner: Runner;
  private readonly summary = element("p", { class: "run-summary", role: "status" });
  private readonly printed = element("pre", { tabindex: 0, role: "log", "aria-label": "Printed" });
  private readonly fields: { [Key in keyof Choice]: Field<Choice[Key]> };
  private choice: Choice;
  /** Each counts its requests, so that an overtaken one gives up. */
  private checks = 0;
  private drawings = 0;

  constructor(
    private readonly exercise: Exercise,
    signal: AbortSignal,
  ) {
    const onCheck = (): void => void this.check();
    this.choice = { trial: briefs[exercise.id].opening, seed: 1, beside: selectiveRepeat };
    this.runner = new Runner(signal);
    this.viewer = new Viewer(signal);
    this.scoreboard = new Scoreboard(exercise, {
      onCheck,
      onStop: () => this.stop(),
      onOpen: ({ id }, seed) => void this.draw({ trial: id, seed }).then(() => this.reveal()),
      onLine: (line) => this.desk.goTo(line),
    });
    const hooks = {
      onCheck,
      onEdit: () => this.scoreboard.markStale(),
      onRun: () => void this.draw({}).then(() => this.reveal()),
      link: () => {
        const { trial, seed } = this.choice;
        return linkWith(exercise, { code: this.desk.code, trial, seed });
      },
    };
    this.desk = new Desk(exercise.id, hooks, signal);

    const trials = exercise.trials.map(({ id, name }) => [id, name] as const);
    this.fields = {
      trial: menu("Trial", trials, (trial) => this.draw({ trial })),
      seed: seedBox((seed) => this.draw({ seed })),
      beside: menu("Beside", neighbours, (beside) => this.draw({ beside })),
    };
    this.fields.beside.node.hidden = exercise.id !== "transfer";
    const fields = Object.values(this.fields).map(({ node }) => node);
    this.printed.hidden = true;
    this.scoreboard.node.append(this.printed);
    this.bench = box("workbench", this.desk.node, this.scoreboard.node);
    this.run = element(
      "section",
      { class: "stack own-run", tabindex: -1, "aria-label": "One run", hidden: "" },
      box("card row run-choice", ...fields, this.summary),
      this.viewer.node,
    );
  }

  /** The draft is drawn at once. Code from a link waits to be asked. */
  async open(linked: Shared | undefined): Promise<void> {
    await this.desk.furnish(linked?.code);
    if (linked) this.choice = { ...this.choice, trial: linked.trial, seed: linked.seed };
    else await this.draw({});
  }

  private reveal(): void {
    this.run.focus({ preventScroll: true });
    this.run.scrollIntoView();
  }

  private stop(): void {
    this.checks++;
    this.runner.stop();
    this.scoreboard.abandon("Stopped.");
  }

  private async check(): Promise<void> {
    const turn = ++this.checks;
    const run: RunOnce = (request) => {
      // Stop may have come while a run was being drawn.
      if (turn !== this.checks) throw new Error("overtaken");
      return this.runner.call("ownRun", request);
    };
    this.runner.stop();
    this.scoreboard.begin();
    try {
      let isBroken = false;
      for await (const result of check(this.exercise, expectShort(this.desk.code), run)) {
        if (turn !== this.checks) return;
        this.scoreboard.add(result);
        if (isBroken || !result.failure) continue;
        isBroken = true;
        await this.draw({ trial: result.trial.id, seed: result.failure.seed });
      }
      if (!isBroken) await this.draw({});
      if (turn === this.checks) this.scoreboard.finish();
    } catch (error) {
      if (turn !== this.checks) return;
      this.scoreboard.abandon(`No result: ${reasonOf(error)}`);
    }
  }

  private async draw(change: Partial<Choice>): Promise<void> {
    const turn = ++this.drawings;
    this.choice = { ...this.choice, ...change };
    const { trial, seed, beside } = this.choice;
    this.fields.trial.set(trial);
    this.fields.seed.set(seed);
    this.fields.beside.set(beside);
    this.run.setAttribute("aria-busy", "true");
    try {
      const request = {
        exercise: this.exercise.id,
        code: expectShort(this.desk.code),
        trial,
        seed,
      };
      const { story, exhibit } = await showRun(this.runner, request, beside);
      if (turn !== this.drawings) return;
      this.run.hidden = false;
      this.viewer.show(exhibit);
      this.tell(story);
    } catch (error) {
      if (turn !== this.drawings) return;
      this.run.hidden = true;
      if (!isStop(error)) showNotice(`The code cannot be drawn: ${reasonOf(error)}`);
    } finally {
      if (turn === this.drawings) this.run.setAttribute("aria-busy", "false");
    }
  }

  private tell(story: Story): void {
    const { breach, printed } = story;
    setText(this.summary, runWords(this.exercise, story));
    this.summary.classList.toggle("broken", breach !== undefined);
    this.desk.markError(breach);
    const lines = printed.map(({ atMs, node, text }) => `${atMs.toFixed(1)} ${node}: ${text}`);
    setText(this.printed, lines.join("\n"));
    this.printed.hidden = lines.length === 0;
  }
}
