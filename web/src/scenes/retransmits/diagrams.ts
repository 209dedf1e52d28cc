import { Figure } from "../../charts/figure";
import { plotDrawing } from "../../charts/plot";
import { box } from "../../ui/dom";
import type { Stage } from "../scene";
import type { TransferRun } from "./model";
import { rttPlot } from "./rtt-plot";
import { type SequenceOptions, sequenceDrawing } from "./sequence";

export type DiagramKind = "sequence" | "rtt";
type Emphasis = Pick<SequenceOptions, "selected" | "onSelect">;

/** Some kinds of diagram for each flow of a run, all on one time axis. */
export class Diagrams implements Stage<TransferRun> {
  readonly node = box("stack");
  private readonly figures = new Map<string, Figure>();
  private shown: Figure[] = [];

  constructor(
    private readonly kinds: readonly DiagramKind[],
    private readonly signal: AbortSignal,
  ) {}

  show(run: TransferRun, emphasis: Emphasis = {}): void {
    const { lanes, whatIf } = run;
    const options = {
      ...emphasis,
      stretch: run.timeline,
      delayMs: run.scenario.link?.delayMs ?? 0,
      focusMessage: run.view.message,
    };
    const rttHeight = this.kinds.includes("sequence") ? 110 : 280;
    const drawings = this.kinds.flatMap((kind) =>
      lanes.flatMap((lane, index) => {
        // A protocol with sequence numbers of the textbook's kind measures no round trips.
        if (kind === "rtt" && lane.packets.some(({ seq }) => seq !== undefined)) return [];
        const isAffected = lane.name === whatIf?.drop.packet?.flow;
        const ghost = isAffected ? whatIf?.otherLanes[index] : undefined;
        const drawing =
          kind === "rtt"
            ? plotDrawing(rttPlot(lane, run.timeline, rttHeight))
            : sequenceDrawing(lane, { ...options, ghost });
        return { figure: this.figure(`${kind}-${lane.name}`), drawing };
      }),
    );
    this.shown = drawings.map(({ figure }) => figure);
    this.node.replaceChildren(...this.shown.map(({ node }) => node));
    for (const { figure, drawing } of drawings) figure.show(drawing);
  }

  seek(time: number): void {
    for (const figure of this.shown) figure.seek(time);
  }

  private figure(name: string): Figure {
    const figure = this.figures.get(name) ?? new Figure(name, this.signal, "card compact");
    this.figures.set(name, figure);
    return figure;
  }
}
