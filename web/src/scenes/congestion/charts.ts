import { Figure } from "../../charts/figure";
import { plotDrawing } from "../../charts/plot";
import { box } from "../../ui/dom";
import { caption } from "../caption";
import type { Stage } from "../scene";
import type { CongestionRun } from "./model";
import { fairnessPlot, queuePlot, ratePlot, windowPlot } from "./plots";

const plots = { window: windowPlot, rate: ratePlot, queue: queuePlot, fairness: fairnessPlot };
export type ChartKind = keyof typeof plots;

export class Charts implements Stage<CongestionRun> {
  readonly node: HTMLElement;
  private readonly figures: readonly (readonly [ChartKind, Figure])[];

  /** `onPick` hears of a click on the mark of a cut. */
  constructor(
    kinds: readonly ChartKind[],
    signal: AbortSignal,
    private readonly onPick?: (time: number) => void,
  ) {
    this.figures = kinds.map((kind) => [kind, new Figure(kind, signal)]);
    this.node = box("pair congestion-charts", ...this.figures.map(([, { node }]) => node));
  }

  show(run: CongestionRun): void {
    const settings = caption(run.scenario);
    for (const [kind, figure] of this.figures) {
      figure.show(plotDrawing({ ...plots[kind](run, this.onPick), settings }));
    }
  }

  seek(time: number): void {
    for (const [, figure] of this.figures) figure.seek(time);
  }
}
