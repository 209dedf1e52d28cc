import { box, element } from "../../ui/dom";
import { Viewer } from "../trace/viewer";
import { overview, packetDiagram } from "./drawings";
import { FindingList, findingName } from "./finding-list";
import type { Finding } from "./findings";
import { firstSight, type RealRun, spanFor } from "./model";

/** A real run's diagrams, beside its verdicts and retransmits. */
export class RecordingView {
  readonly node: HTMLElement;
  private readonly viewer: Viewer;
  private readonly explanation = element("p", { class: "why", "aria-live": "polite" });
  private readonly verdicts = new FindingList("verdict", (finding) => this.reveal(finding));
  private readonly retransmits = new FindingList("retransmit", (finding) => this.reveal(finding));
  private picked: Finding | undefined;

  constructor(signal: AbortSignal) {
    this.viewer = new Viewer(signal);
    const attributes = { class: "stack", "aria-label": "Verdicts and retransmits" };
    const lists = element("aside", attributes, this.verdicts.node, this.retransmits.node);
    this.node = box("with-aside", box("stack", this.explanation, this.viewer.node), lists);
    this.node.hidden = true;
  }

  show(run: RealRun): void {
    const { start, end } = run.whole;
    this.node.hidden = false;
    this.verdicts.show(run.verdicts);
    this.retransmits.show(run.retransmits);
    this.explain(firstSight(run));
    this.viewer.show({
      startMs: start,
      endMs: end,
      momentMs: end,
      spanMs: 600,
      log: run.log,
      drawings: (stretch) => ({
        packets: packetDiagram(run, stretch, this.picked),
        run: overview(run, this.picked),
      }),
    });
    if (this.picked) this.viewer.goTo(this.picked.atMs, spanFor(this.picked));
  }

  private explain(finding: Finding | undefined): void {
    this.picked = finding;
    this.explanation.hidden = !finding;
    if (!finding) return;
    const name = element("strong", {}, `${findingName(finding)}.`);
    this.explanation.replaceChildren(name, ` ${finding.why} ${finding.evidence}`.trimEnd());
  }

  private reveal(finding: Finding): void {
    this.explain(finding);
    this.viewer.goTo(finding.atMs, spanFor(finding));
    // On a narrow screen the lists are far below the diagrams.
    const { top } = this.explanation.getBoundingClientRect();
    if (top < 0) this.explanation.scrollIntoView({ block: "start" });
  }
}
