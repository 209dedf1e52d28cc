import { create, type Selection } from "d3";
import type { Row } from "../ui/csv";
import { box, button, element, note, setText } from "../ui/dom";
import { download } from "../ui/download";
import { unbroken } from "../ui/format";
import type { Heading } from "./svg-export";

export type Svg = Selection<SVGSVGElement, undefined, null, undefined>;
export type Group = Selection<SVGGElement, undefined, null, undefined>;

/** Updates the parts of a drawing that move with the playhead. */
export type Animate = (time: number) => void;

export interface Drawing extends Heading {
  /** More of its data is on the way, so it cannot be exported yet. */
  readonly isUnfinished?: boolean;
  /** Fills an empty SVG and sets its height. It runs again whenever the width changes. */
  draw(svg: Svg, width: number): Animate | undefined;
  /** What the drawing shows at a time, for the CSV. */
  rows(time: number): readonly Row[];
}

/** A titled chart that follows its container's width, and exports as SVG and CSV. */
export class Figure {
  readonly node: HTMLElement;
  readonly svg: Svg = create("svg").attr("role", "img");
  private readonly canvas = box("canvas", ...this.svg.nodes());
  private readonly title = element("h2");
  private readonly note = note();
  private readonly exports: readonly HTMLButtonElement[];
  private drawing: Drawing | undefined;
  private animate: Animate | undefined;
  private width = 0;
  private time = 0;

  /** `name` starts the exported files' names. `signal` ends the figure's life. */
  constructor(name: string, signal: AbortSignal, className = "card") {
    this.exports = [
      button("SVG", () => this.exportSvg(name), "quiet"),
      button("CSV", () => this.exportCsv(name), "quiet"),
    ];
    const exports = box("exports", ...this.exports);
    const caption = element("figcaption", {}, this.title, exports, this.note);
    const attributes = { class: `chart ${className}`, "data-chart": name, hidden: "" };
    this.node = element("figure", attributes, caption, this.canvas);

    // Drawing changes the height, which an observer may not do from inside its own callback.
    const observer = new ResizeObserver(() => requestAnimationFrame(() => this.fit()));
    observer.observe(this.canvas);
    signal.addEventListener("abort", () => observer.disconnect());
  }

  show(drawing: Drawing): void {
    this.drawing = drawing;
    this.node.hidden = false;
    setText(this.title, drawing.title);
    setText(this.note, unbroken(drawing.note ?? ""));
    this.svg.attr("aria-label", drawing.title);
    for (const control of this.exports) control.disabled = drawing.isUnfinished ?? false;
    this.width = 0;
    this.fit();
  }

  seek(time: number): void {
    this.time = time;
    this.animate?.(time);
  }

  private fit(): void {
    const width = this.canvas.clientWidth;
    if (width === 0 || width === this.width) return;
    this.width = width;
    this.svg.selectChildren().remove();
    for (const layer of this.canvas.querySelectorAll(".layer")) layer.remove();
    this.animate = this.drawing?.draw(this.svg, width);
    this.canvas.style.height = `${this.svg.attr("height")}px`;
    this.seek(this.time);
  }

  private async exportSvg(name: string): Promise<void> {
    const { standaloneSvg } = await import("./svg-export");
    if (!this.drawing) return;
    download(`taut-${name}.svg`, "image/svg+xml", standaloneSvg(this.canvas, this.drawing));
  }

  private async exportCsv(name: string): Promise<void> {
    const rows = this.drawing?.rows(this.time) ?? [];
    const { toCsv } = await import("../ui/csv");
    download(`taut-${name}.csv`, "text/csv", toCsv(rows));
  }
}
