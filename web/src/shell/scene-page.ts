import type { Scenario } from "taut-sim";
import { glossary } from "../scenes/glossary";
import type { Scene, Stage } from "../scenes/scene";
import { startSimulator } from "../sim/simulator";
import { type Mode, readMode, withMode } from "../state/mode";
import { decodeLink, linkTo, packScenario, type Setup, type View } from "../state/permalink";
import { linkedMoment, Playback } from "../state/playback";
import { drawnScenario, Replay, type Run } from "../state/replay";
import { box, heading, waiting } from "../ui/dom";
import { reasonOf } from "../ui/errors";
import { prefersStillness } from "../ui/motion";
import { player } from "../ui/player";
import { clearNotice, showNotice } from "./notice";
import { runLog } from "./run-log";
import { RunWarnings } from "./run-warnings";
import { ScenarioNote } from "./scenario-note";
import { type OpenScenario, ShareBar } from "./share-bar";
import { leadBackTo } from "./tabs";

/** Safari lets a click write to the clipboard only at once, so a run comes with its link's text. */
type Linked<Loaded> = Loaded & { readonly packed: string };

/** What every scene has around its stage: the player, the text view, links and files. */
export class ScenePage<Loaded extends Run> {
  private readonly node: HTMLElement;
  private readonly playback: Playback;
  private readonly replay: Replay<Linked<Loaded>>;
  private readonly stage: Stage<Loaded>;
  private readonly about = new ScenarioNote();
  private readonly warnings = new RunWarnings();
  private readonly log;
  private readonly share: ShareBar;
  private readonly body: HTMLElement;
  private pending = 0;
  private address = location.hash;
  private mode: Mode = {};

  constructor(
    private readonly scene: Scene<Loaded>,
    private readonly signal: AbortSignal,
    openScenario: OpenScenario,
  ) {
    const simulator = startSimulator(signal);
    const playback = new Playback(scene.speed);
    this.playback = playback;
    this.replay = new Replay<Linked<Loaded>>(simulator, async (...request) => {
      const run = await scene.load(...request);
      return Object.assign(run, { packed: await packScenario(run.scenario) });
    });
    this.stage = scene.build({
      playback,
      simulator,
      signal,
      edit: this.edit.bind(this),
      grew: () => this.showGrowth(),
    });
    this.log = runLog(signal);
    this.share = new ShareBar(scene.id, simulator, signal, {
      saveLink: () => this.saveLink({ t: playback.time }),
      link: () => this.link() ?? "",
      edit: (change) => this.edit(change),
      openScenario,
    });
    this.body = box(
      "stack",
      this.stage.node,
      player(playback, signal),
      glossary(scene.words),
      this.log.node,
      this.share.node,
    );
    this.body.hidden = true;
    const head = heading(scene.title, scene.lead);
    head.append(this.about.node, this.warnings.node);
    this.node = box(`stack scene scene-${scene.id}`, head, this.body, waiting());

    playback.onChange(() => {
      this.stage.seek(playback.time);
      this.log.seek(playback.time);
    });
    if (scene.nextRound) playback.onFinish(() => this.playNextRound());
  }

  /** Opens the link's run, or the scene's own if there is none or it cannot be used. */
  async open(main: HTMLElement, query: URLSearchParams): Promise<void> {
    const refuse =
      (what: string) =>
      (error: unknown): undefined => {
        if (!this.signal.aborted)
          showNotice(`${what}, so the scene starts afresh: ${reasonOf(error)}`);
      };
    const load = (setup: Setup): Promise<Loaded | undefined> =>
      this.busyWith(this.replay.open(setup));
    this.mode = readMode(query);
    this.node.classList.toggle("withheld", this.mode.hide);
    this.mount(main);
    if (query.size === 0) leadBackTo(`#/${this.scene.id}`);
    const linked = await decodeLink(query).catch(refuse("This link cannot be read"));
    const opened = linked && (await load(linked).catch(refuse("That scenario cannot be shown")));
    if (opened) leadBackTo(this.address.replace("#/open?", `#/${this.scene.id}?`));
    const run = opened ?? (await load({ scenario: this.scene.opening, view: {} }));
    if (run && this.mode.hide) await this.withhold(run);
    if (run) this.begin(run);
  }

  /** Ends when the reader asks for the results. */
  private async withhold(run: Loaded): Promise<void> {
    const { curtain } = await import("./curtain");
    this.about.show(drawnScenario(run));
    await new Promise<void>((reveal) => {
      this.body.before(curtain(drawnScenario(run), this.mode.ask, reveal));
    });
    this.node.classList.remove("withheld");
    this.mode = { ...this.mode, hide: false };
  }

  /** Runs a scenario out of sight, and gives the way to show it. */
  async prepare(scenario: Scenario): Promise<(main: HTMLElement) => void> {
    // One that is too large for a link is refused before the time is spent on it.
    await packScenario(scenario);
    const run = await this.busyWith(this.replay.open({ scenario, view: {} }));
    return (main) => {
      history.pushState(null, "");
      this.mount(main);
      this.saveLink();
      if (run) this.begin(run);
    };
  }

  private mount(main: HTMLElement): void {
    this.address = location.hash;
    document.title = `${this.scene.name} · taut`;
    main.replaceChildren(this.node);
  }

  private begin(run: Loaded): void {
    const { t } = run.view;
    const plays = this.scene.plays && !prefersStillness() && t === undefined;
    const start = plays ? (run.opensAt ?? run.timeline.start) : (run.stillAt ?? run.timeline.end);
    this.show(run, t === undefined ? start : linkedMoment(t, run.timeline));
    if (plays) this.playback.play();
  }

  private async edit(change: (scenario: Scenario) => Scenario, view?: View): Promise<void> {
    clearNotice();
    try {
      const run = await this.busyWith(
        this.replay.edit((setup) => ({
          scenario: change(setup.scenario),
          view: view ?? setup.view,
        })),
      );
      if (!run) return;
      this.show(run, view?.t ?? (this.playback.ended ? run.timeline.end : this.playback.time));
      this.saveLink();
    } catch (error) {
      showNotice(`That change cannot be run: ${reasonOf(error)}`);
      // The controls go back to what is really shown.
      if (this.replay.run) this.show(this.replay.run, this.playback.time);
    }
  }

  private async playNextRound(): Promise<void> {
    const run = await this.replay.edit(({ scenario }) => ({
      scenario: this.scene.nextRound?.(scenario) ?? scenario,
      view: {},
    }));
    if (!run) return;
    this.show(run, run.opensAt ?? run.timeline.start);
    this.playback.play();
  }

  private show(run: Loaded, time: number): void {
    this.body.hidden = false;
    this.playback.timeline = run.timeline;
    this.about.show(drawnScenario(run));
    this.warnings.show(run);
    this.stage.show(run);
    this.log.show(run);
    this.share.show(run);
    this.playback.seek(time);
  }

  private showGrowth(): void {
    const { run } = this.replay;
    if (!run) return;
    this.log.show(run);
    this.log.seek(this.playback.time);
    if (run.timeline.readyUntil !== undefined) return;
    this.warnings.show(run);
    this.share.show(run);
  }

  private link(moment: View = {}): string | undefined {
    const { run } = this.replay;
    if (!run) return undefined;
    const { t: _, ...view } = run.view;
    return linkTo(this.scene.id, run.packed, { ...view, ...moment });
  }

  private saveLink(moment?: View): void {
    const link = this.link(moment);
    // The address changes a moment before the router hears of it, and must not be changed back.
    if (!link || this.signal.aborted || location.hash !== this.address) return;
    history.replaceState(null, "", withMode(link, this.mode));
    this.address = location.hash;
    leadBackTo(this.address);
  }

  private async busyWith<Value>(work: Promise<Value>): Promise<Value> {
    this.node.setAttribute("aria-busy", String(++this.pending > 0));
    try {
      return await work;
    } finally {
      this.node.setAttribute("aria-busy", String(--this.pending > 0));
    }
  }
}
