import type { Scenario } from "taut-sim";
import { sceneFor } from "../scenes/home";
import type { Simulator } from "../sim/simulator";
import { maxInputBytes, tooLarge } from "../state/json-input";
import { encodeLink } from "../state/permalink";
import type { Run } from "../state/replay";
import { box, button, element, setText } from "../ui/dom";
import { download } from "../ui/download";
import { reasonOf } from "../ui/errors";
import { showNotice } from "./notice";

async function readScenario(file: File, simulator: Simulator): Promise<Scenario> {
  if (file.size > maxInputBytes) throw new Error(tooLarge);
  // The bytes go in untouched, so that a file reads exactly as it does in `taut sim`.
  return simulator.call("validate", new Uint8Array(await file.arrayBuffer()));
}

function fileOpener(scene: string, simulator: Simulator): HTMLElement[] {
  const input = element("input", { type: "file", accept: ".json,application/json", hidden: "" });
  input.addEventListener("change", async () => {
    const file = input.files?.[0];
    if (!file) return;
    try {
      const scenario = await readScenario(file, simulator);
      location.hash = await encodeLink(sceneFor(scenario, scene), { scenario, view: {} });
    } catch (error) {
      showNotice(`Cannot open ${file.name}: ${reasonOf(error)}`);
    }
    input.value = "";
  });
  return [button("Open scenario", () => input.click()), input];
}

interface ShareActions {
  /** Puts the present run and moment in the address bar. */
  saveLink(): Promise<void>;
  reseed(): void;
}

/** Links to a run, saves it, and opens another. */
export class ShareBar {
  readonly node: HTMLElement;
  private readonly hash = element("code", { "data-trace-hash": "" });
  private readonly seed = element("span");
  private readonly status = element("span", { class: "note", role: "status" });
  private run: Run | undefined;

  constructor(
    private readonly scene: string,
    simulator: Simulator,
    private readonly actions: ShareActions,
  ) {
    this.node = box(
      "row",
      button("Copy link", () => this.copyLink()),
      button("Download scenario", () => this.download()),
      ...fileOpener(scene, simulator),
      button("Another seed", actions.reseed),
      this.status,
      element("span", { class: "note hash" }, this.seed, " · traceHash ", this.hash),
    );
  }

  show(run: Run): void {
    this.run = run;
    setText(this.seed, `seed ${run.report.seed}`);
    setText(this.hash, run.report.traceHash);
    setText(this.status, "");
  }

  private async copyLink(): Promise<void> {
    await this.actions.saveLink();
    try {
      await navigator.clipboard.writeText(location.href);
      setText(this.status, "Link copied.");
    } catch {
      setText(this.status, "The browser refused to copy. The link is in the address bar.");
    }
  }

  private download(): void {
    if (!this.run) return;
    const text = `${JSON.stringify(this.run.scenario, null, 2)}\n`;
    download(`taut-${this.scene}.json`, "application/json", text);
    setText(this.status, `Run it with: taut sim taut-${this.scene}.json`);
  }
}
