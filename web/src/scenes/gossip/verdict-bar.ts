import { box, element, note, setText } from "../../ui/dom";
import { seconds } from "../../ui/format";
import type { MeshState } from "./beliefs";
import { routesVerdict } from "./messages";
import { type Milestone, milestones } from "./milestones";
import type { GossipRun } from "./model";
import { actionVerdict, beliefsVerdict } from "./verdict";

/** Says how things stand at the playhead. */
export class VerdictBar {
  readonly node: HTMLElement;
  private readonly beliefs = element("p", { class: "beliefs-verdict" });
  private readonly action = note();
  private readonly routes = element("p", { class: "routes-verdict toned tone-tcp" });
  private shown: { run: GossipRun; state: MeshState; milestones: Milestone[] } | undefined;

  constructor() {
    this.node = box("mesh-verdict", box("row", this.beliefs, this.routes), this.action);
  }

  show(run: GossipRun, state: MeshState): void {
    this.shown = { run, state, milestones: milestones(run) };
  }

  /** The state must be at the same time. */
  seek(time: number): void {
    if (!this.shown) return;
    const { run, state, milestones } = this.shown;
    const isKnown = time <= run.knownMs;
    if (this.node.hasAttribute("data-unknown") === isKnown)
      this.node.toggleAttribute("data-unknown");
    setText(
      this.beliefs,
      isKnown ? beliefsVerdict(state) : `Not yet simulated as far as ${seconds(time)}.`,
    );
    setText(this.action, isKnown ? actionVerdict(milestones, time) : "");
    setText(this.routes, isKnown ? routesVerdict(run.scenario, state) : "");
  }
}
