import type { Scenario } from "taut-sim";
import { fileTypes, handOver } from "../scenes/trace/hand-over";
import { withLaterSeed } from "../sim/scenario";
import type { Simulator } from "../sim/simulator";
import { maxInputBytes, tooLarge } from "../state/json-input";
import { drawnScenario, type Run } from "../state/replay";
import { box, button, element, setText } from "../ui/dom";
import { download } from "../ui/download";
import { Errand } from "../ui/errand";
import { fileButton } from "../ui/file-button";
import { seedBox } from "./seed-box";

/** Leaves for the scene that shows a scenario, unless it is refused or `cancel` aborts first. */
export type OpenScenario = (scenario: Scenario, cancel: AbortSignal) => Promise<void>;

async function readScenario(file: File, simulator: Simulator): Promise<Scenario> {
  if (file.size > maxInputBytes) throw new Error(tooLarge);
  // The bytes go in untouched, so that a file reads exactly as it does in `taut sim`.
  return simulator.call("validate", new Uint8Array(await file.arrayBuffer()));
}

interface ShareActions {
  /** Puts the present run and moment in the address bar. */
  saveLink(): void;
  /** The link to the present run, from its start. */
  link(): string;
  edit(change: (scenario: Scenario) => Scenario): void;
  openScenario: OpenScenario;
}

/** Links to a run, saves it, and opens another. */
export class ShareBar {
  readonly node: HTMLElement;
  private readonly hash = element("code", { "data-trace-hash": "" });
  private readonly seed;
  private readonly status = element("span", { class: "note", role: "status" });
  private run: Run | undefined;

  constructor(
    private readonly scene: string,
    simulator: Simulator,
    signal: AbortSignal,
    private readonly actions: ShareActions,
  ) {
    const errand = new Errand(signal);
    const open = (file: File): Promise<void> =>
      errand.run(`Opening ${file.name}…`, async (cancel) => {
        if (await handOver(file)) return;
        await actions.openScenario(await readScenario(file, simulator), cancel);
      });
    this.seed = seedBox((seed) => actions.edit((scenario) => ({ ...scenario, seed })));
    const forClass = button("Share with a class", async () => {
      (await import("./class-sharing")).shareWithClass(actions.link(), signal);
    });
    this.node = box(
      "row share-bar",
      button("Copy link", () => this.copyLink()),
      forClass,
      button("Download scenario", () => this.download()),
      ...fileButton("Open scenario", fileTypes, open),
      this.seed.node,
      button("Another seed", () => actions.edit(withLaterSeed)),
      element("a", { class: "button", href: `#/${scene}` }, "Start afresh"),
      ...errand.nodes,
      this.status,
      element("span", { class: "note hash" }, "traceHash ", this.hash),
    );
  }

  show(run: Run): void {
    this.run = run;
    this.seed.set(run.report.seed);
    setText(this.hash, run.timeline.readyUntil === undefined ? run.report.traceHash : "…");
    setText(this.status, "");
  }

  private async copyLink(): Promise<void> {
    this.actions.saveLink();
    try {
      await navigator.clipboard.writeText(location.href);
      setText(this.status, "Link copied.");
    } catch {
      setText(this.status, "The browser refused to copy. The link is in the address bar.");
    }
  }

  private download(): void {
    if (!this.run) return;
    const text = `${JSON.stringify(drawnScenario(this.run), null, 2)}\n`;
    download(`taut-${this.scene}.json`, "application/json", text);
    setText(this.status, `Run it with: taut sim taut-${this.scene}.json`);
  }
}
