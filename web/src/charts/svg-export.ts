import { select } from "d3";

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

/** The chart as a file that stands alone: titled, with the theme's colours written into it. */
export function standaloneSvg(chart: SVGSVGElement, title: string): string {
  const copy = chart.cloneNode(true) as SVGSVGElement;
  const copies = copy.querySelectorAll("*");
  chart.querySelectorAll("*").forEach((original, index) => {
    const style = getComputedStyle(original);
    for (const name of painted) copies[index]?.setAttribute(name, style.getPropertyValue(name));
  });

  const card = getComputedStyle(chart.closest(".card") ?? document.body);
  const [x, y] = [-padding, -padding - titleHeight];
  const width = chart.clientWidth + 2 * padding;
  const height = chart.clientHeight + 2 * padding + titleHeight;
  const file = select(copy)
    .attr("viewBox", [x, y, width, height].join(" "))
    .attr("width", width)
    .attr("height", height);
  file
    .insert("rect", ":first-child")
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
  return new XMLSerializer().serializeToString(copy);
}
