// Runs the five-node partition and heal, and draws its output as an animated terminal. Each line
// of the timeline appears at its simulated time.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { root, sim } from "./program.js";

const scenario = "docs/scenarios/partition-heal.json";
const picture = join(root, "docs/images/partition-heal.svg");

const characterWidth = 8.5;
const lineHeight = 20;
const margin = 20;
const secondsPerLine = 0.35;
const secondsAtEnd = 8;

interface Line {
  text: string;
  /** When it appears, in seconds. */
  at: number;
}

function schedule(output: string[]): Line[] {
  const lines = [{ text: `$ taut sim ${scenario}`, at: 0 }];
  let at = 1;
  for (const text of output) {
    const simulated = /^ *([\d.]+) s {2}/.exec(text)?.[1];
    at = simulated ? Math.max(at + secondsPerLine, 1 + Number(simulated)) : at + 0.05;
    lines.push({ text, at });
  }
  return lines;
}

function colourOf(text: string): string {
  if (/^\$| s {2}\*/.test(text)) {
    return "#79c0ff";
  }
  if (/ s {2}all agree| alive again/.test(text)) {
    return "#7ee787";
  }
  return / suspects /.test(text) ? "#f2cc60" : "#e6edf3";
}

function draw(lines: Line[]): string {
  const period = Math.max(...lines.map((line) => line.at)) + secondsAtEnd;
  const width = 2 * margin + characterWidth * Math.max(...lines.map((line) => line.text.length));
  const height = 2 * margin + lineHeight * lines.length;
  const keyframes = lines.map(({ at }, index) => {
    const percent = ((100 * at) / period).toFixed(2);
    return `@keyframes l${index} { 0% { opacity: 0 } ${percent}%, 100% { opacity: 1 } }`;
  });
  const texts = lines.map(({ text }, index) => {
    const place = `x="${margin}" y="${margin + lineHeight * (index + 0.75)}"`;
    const escaped = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
    return `<text ${place} fill="${colourOf(text)}" style="animation-name: l${index}">${escaped}</text>`;
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" xml:space="preserve">
<style>
text { font: 14px ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace; white-space: pre;
  animation: ${period.toFixed(2)}s step-end infinite }
@media (prefers-reduced-motion: reduce) { text { animation: none !important } }
${keyframes.join("\n")}
</style>
<rect width="100%" height="100%" rx="8" fill="#0d1117"/>
${texts.join("\n")}
</svg>
`;
}

writeFileSync(picture, draw(schedule(sim([scenario]).trimEnd().split("\n"))));
console.log(`wrote ${picture}`);
