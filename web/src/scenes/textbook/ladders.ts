import { Figure } from "../../charts/figure";
import { box } from "../../ui/dom";
import { caption } from "../caption";
import type { Stage } from "../scene";
import { type LadderOptions, ladderDrawing } from "./ladder";
import type { TextbookRun } from "./model";
import { summary } from "./summary";

/** The two protocols side by side, on one scale of time. */
export class Ladders implements Stage<TextbookRun> {
  readonly node: HTMLElement;
  private readonly figures: readonly Figure[];

  constructor(signal: AbortSignal) {
    this.figures = ["left", "right"].map(
      (name) => new Figure(`ladder-${name}`, signal, "card ladder"),
    );
    this.node = box("pair ladders", ...this.figures.map(({ node }) => node));
  }

  show(run: TextbookRun, options: Partial<LadderOptions> = {}): void {
    const { scenario, sides, timeline } = run;
    this.figures.forEach((figure, index) => {
      const side = sides[index];
      figure.node.hidden = !side;
      if (!side) return;
      figure.node.classList.toggle("broken", Boolean(side.report.misdelivered?.count));
      figure.show({
        ...ladderDrawing(side, { endMs: timeline.end, isWhole: false, ...options }),
        note: summary(side, scenario.link),
        settings: caption(scenario),
      });
    });
  }

  seek(time: number): void {
    for (const figure of this.figures) figure.seek(time);
  }
}
