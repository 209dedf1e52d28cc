import { type Selection, select } from "d3";
import { type Row, toCsv } from "../ui/csv";
import { box, button, element, note, setText } from "../ui/dom";
import { download } from "../ui/download";
import { standaloneSvg } from "./svg-export";

export type Svg = Selection<SVGSVGElement, unknown, null, undefined>;
export type Group = Selection<SVGGElement, unknown, null, undefined>;

/** Updates the parts of a drawing that move with the playhead. */
export type Animate = (time: number) => void;

export interface Drawing {
  readonly title: string;
  readonly note?: string;
  /** Fills an empty SVG and sets its height. It runs again whenever the width changes. */
  draw(svg: Svg, width: number): Animate | undefined;
  /** What the drawing shows at a time, for the CSV. */
  rows(time: number): readonly Row[];
}

/** A titled chart that follows its container's width, and exports as SVG and CSV. */
export class Figure {
  readonly node: HTMLElement;
  readonly svg: Svg;
  private readonly title = element("h2");
  private readonly note = note();
  private drawing: Drawing | undefined;
  private animate: Animate | undefined;
  private width = 0;
  private time = 0;

  /** `name` starts the exported files' names. `signal` ends the figure's life. */
  constructor(name: string, signal: AbortSignal, className = "card") {
    const exports = box(
      "exports",
      button("SVG", () => this.exportSvg(name), "quiet"),
      button("CSV", () => this.exportCsv(name), "quiet"),
    );
    const canvas = box("canvas");
    const caption = element("figcaption", {}, this.title, exports, this.note);
    const attributes = { class: `chart ${className}`, "data-chart": name, hidden: "" };
    this.node = element("figure", attributes, caption, canvas);
    this.svg = select(canvas).append("svg").attr("role", "img");

    // Drawing changes the height, which an observer may not do from inside its own callback.
    const observer = new ResizeObserver(() => requestAnimationFrame(() => this.fit()));
    observer.observe(canvas);
    signal.addEventListener("abort", () => observer.disconnect());
  }

  show(drawing: Drawing): void {
    this.drawing = drawing;
    this.node.hidden = false;
    setText(this.title, drawing.title);
    setText(this.note, drawing.note ?? "");
    this.svg.attr("aria-label", drawing.title);
    this.width = 0;
    this.fit();
  }

  seek(time: number): void {
    this.time = time;
    this.animate?.(time);
  }

  private fit(): void {
    const width = this.svg.node()?.clientWidth ?? 0;
    if (width === 0 || width === this.width) return;
    this.width = width;
    this.svg.selectChildren().remove();
    this.animate = this.drawing?.draw(this.svg, width);
    this.seek(this.time);
  }

  private exportSvg(name: string): void {
    const chart = this.svg.node();
    if (!chart || !this.drawing) return;
    download(`taut-${name}.svg`, "image/svg+xml", standaloneSvg(chart, this.drawing.title));
  }

  private exportCsv(name: string): void {
    download(`taut-${name}.csv`, "text/csv", toCsv(this.drawing?.rows(this.time) ?? []));
  }
}
