import type { Svg } from "./figure";
import { type Look, lineClass, segment, shapeClass, shapePath, translate } from "./marks";

export interface Key {
  readonly label: string;
  readonly look: Look;
}

const swatch = 22;
const rowHeight = 19;
const spacing = 16;

/** Draws keys in wrapped rows from `top`, inside the SVG so that exports have them. Gives the bottom. */
export function drawLegend(svg: Svg, keys: readonly Key[], width: number, top: number): number {
  let [x, y] = [0, top + rowHeight / 2];
  for (const { label, look } of keys) {
    const key = svg.append("g").attr("class", "legend");
    if (look.area) {
      key.append("path").attr("class", `wash tone-${look.tone}`).attr("d", `M0,-6h${swatch}v12H0Z`);
    }
    if (look.line) {
      key
        .append("path")
        .attr("class", lineClass(look))
        .attr("d", segment(0, 0, swatch, 0));
    }
    if (look.shape) {
      key
        .append("path")
        .attr("class", shapeClass(look))
        .attr("d", shapePath(look.shape, 60))
        .attr("transform", translate(swatch / 2, 0));
    }
    const text = key
      .append("text")
      .attr("x", swatch + 5)
      .attr("dy", "0.35em")
      .text(label);
    const keyWidth = swatch + 5 + (text.node()?.getComputedTextLength() ?? 0);
    if (x > 0 && x + keyWidth > width) [x, y] = [0, y + rowHeight];
    key.attr("transform", translate(x, y));
    x += keyWidth + spacing;
  }
  return y + rowHeight / 2 + 2;
}
