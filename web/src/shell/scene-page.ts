import type { Scenario } from "taut-sim";
import { glossary } from "../scenes/glossary";
import type { Scene, Stage } from "../scenes/scene";
import { withLaterSeed } from "../sim/scenario";
import { startSimulator } from "../sim/simulator";
import { decodeLink, encodeLink, type Setup, type View } from "../state/permalink";
import { Playback } from "../state/playback";
import { Replay, type Run } from "../state/replay";
import { box, element, heading } from "../ui/dom";
import { reasonOf } from "../ui/errors";
import { EventLog } from "../ui/event-log";
import { prefersStillness } from "../ui/motion";
import { player } from "../ui/player";
import { clearNotice, showNotice } from "./notice";
import { ShareBar } from "./share-bar";

/** What every scene has around its stage: the player, the text view, links and files. */
export class ScenePage<Loaded extends Run> {
  readonly node: HTMLElement;
  private readonly playback: Playback;
  private readonly replay: Replay<Loaded>;
  private readonly stage: Stage<Loaded>;
  private readonly log = new EventLog();
  private readonly share: ShareBar;
  private readonly body: HTMLElement;
  private pending = 0;
  private address = location.hash;

  constructor(
    private readonly scene: Scene<Loaded>,
    private readonly signal: AbortSignal,
  ) {
    const simulator = startSimulator(signal);
    const playback = new Playback(scene.speed);
    this.playback = playback;
    this.replay = new Replay(simulator, scene.load);
    this.stage = scene.build({ playback, simulator, signal, edit: this.edit.bind(this) });
    this.share = new ShareBar(scene.id, simulator, {
      saveLink: () => this.saveLink({ t: playback.time }),
      reseed: () => this.edit(withLaterSeed),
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
    const waiting = element("p", { class: "waiting", role: "status" }, "Running the simulation…");
    this.node = box(
      `stack scene scene-${scene.id}`,
      heading(scene.title, scene.lead),
      this.body,
      waiting,
    );

    playback.onChange(() => {
      this.stage.seek(playback.time);
      this.log.seek(playback.time);
    });
    if (scene.nextRound) playback.onFinish(() => this.playNextRound());
  }

  /** Opens the link's run, or the scene's own if there is none or it cannot be used. */
  async open(query: URLSearchParams): Promise<void> {
    const refuse =
      (what: string) =>
      (error: unknown): undefined => {
        if (!this.signal.aborted)
          showNotice(`${what}, so the scene starts afresh: ${reasonOf(error)}`);
      };
    const load = (setup: Setup): Promise<Loaded | undefined> =>
      this.busyWith(this.replay.open(setup));
    const linked = await decodeLink(query).catch(refuse("This link cannot be read"));
    const run =
      (linked && (await load(linked).catch(refuse("That scenario cannot be shown")))) ??
      (await load({ scenario: this.scene.opening, view: {} }));
    if (!run) return;

    const plays = this.scene.plays && !prefersStillness() && run.view.t === undefined;
    const start = plays ? (run.opensAt ?? run.timeline.start) : (run.stillAt ?? run.timeline.end);
    this.show(run, run.view.t ?? start);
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
      await this.saveLink();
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
    this.stage.show(run);
    this.log.show(run.log);
    this.share.show(run);
    this.playback.seek(time);
  }

  private async saveLink(moment: View = {}): Promise<void> {
    if (!this.replay.run) return;
    const { t: _, ...view } = this.replay.run.view;
    const setup = { scenario: this.replay.run.scenario, view: { ...view, ...moment } };
    const link = await encodeLink(this.scene.id, setup);
    // The address changes a moment before the router hears of it, and must not be changed back.
    if (this.signal.aborted || location.hash !== this.address) return;
    history.replaceState(null, "", link);
    this.address = location.hash;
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
