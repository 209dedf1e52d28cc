import { create } from "d3";

const painted = [
  "display",
  "fill",
  "fill-opacity",
  "font-family",
  "font-size",
  "font-weight",
  "opacity",
  "paint-order",
  "stroke",
  "stroke-dasharray",
  "stroke-linecap",
  "stroke-linejoin",
  "stroke-opacity",
  "stroke-width",
  "text-anchor",
];
const titleHeight = 28;
const padding = 12;

/** A copy of an SVG's marks, with the styles that the page gives them written in. */
function paintedMarks(layer: Element): Element[] {
  const copy = layer.cloneNode(true) as Element;
  const copies = copy.querySelectorAll("*");
  layer.querySelectorAll("*").forEach((original, index) => {
    const style = getComputedStyle(original);
    for (const name of painted) copies[index]?.setAttribute(name, style.getPropertyValue(name));
  });
  return [...copy.children];
}

/** The SVGs stacked in `chart` as one file that stands alone: titled, and in the theme's colours. */
export function standaloneSvg(chart: HTMLElement, title: string): string {
  const card = getComputedStyle(chart.closest(".card") ?? document.body);
  const [x, y] = [-padding, -padding - titleHeight];
  const width = chart.clientWidth + 2 * padding;
  const height = chart.clientHeight + 2 * padding + titleHeight;
  const file = create("svg")
    .attr("viewBox", [x, y, width, height].join(" "))
    .attr("width", width)
    .attr("height", height);
  file
    .append("rect")
    .attr("x", x)
    .attr("y", y)
    .attr("width", width)
    .attr("height", height)
    .attr("fill", card.backgroundColor);
  file
    .append("text")
    .attr("y", -titleHeight / 2)
    .attr("fill", card.color)
    .attr("font-family", card.fontFamily)
    .attr("font-weight", 600)
    .text(title);
  const root = file.node() as SVGSVGElement;
  root.append(...[...chart.children].flatMap(paintedMarks));
  return new XMLSerializer().serializeToString(root);
}
