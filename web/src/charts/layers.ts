// A browser repaints a whole SVG when any part of it changes. So what moves in every frame gets an
// SVG of its own, stacked with the chart's, and an export joins them again.

import { create } from "d3";
import type { Animate, Svg } from "./figure";

/** An empty SVG with the same size and coordinates as `svg`, painted under or over it. */
export function addLayer(svg: Svg, side: "under" | "over"): Svg {
  const layer = create("svg").attr("class", "layer").attr("aria-hidden", "true");
  // Marks whose bounds stay the same spare the browser planning the whole page's painting again.
  layer.append("rect").attr("class", "extent").attr("width", "100%").attr("height", "100%");
  svg.node()?.[side === "under" ? "before" : "after"](...layer.nodes());
  return layer;
}

export function together(...parts: readonly Animate[]): Animate {
  return (time) => {
    for (const animate of parts) animate(time);
  };
}

/** Gives a way to set a path's shape, which leaves it alone if the shape is the same. */
export function reshaper(path: { attr(name: "d", value: string): unknown }): (d: string) => void {
  let drawn = "";
  return (d) => {
    if (d !== drawn) path.attr("d", d);
    drawn = d;
  };
}
