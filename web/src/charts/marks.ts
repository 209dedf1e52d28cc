import {
  symbol,
  symbolCircle,
  symbolDiamond2,
  symbolSquare,
  symbolStar,
  symbolTimes,
  symbolTriangle,
} from "d3";

/** A colour of styles/tokens.css. */
export type Tone =
  "taut" | "tcp" | "tuned" | "enet" | "repair" | "loss" | "suspect" | "alive" | "ink" | "muted";

const shapes = {
  circle: symbolCircle,
  square: symbolSquare,
  triangle: symbolTriangle,
  diamond: symbolDiamond2,
  star: symbolStar,
  cross: symbolTimes,
};

export type Shape = keyof typeof shapes;

/** How a series looks. Colour is never the only cue: series also differ in line or in shape. */
export interface Look {
  readonly tone: Tone;
  readonly line?: "plain" | "thin" | "dashed" | "dotted" | "dash-dot";
  readonly shape?: Shape;
  readonly hollow?: boolean;
  readonly area?: boolean;
}

export function shapePath(shape: Shape, size = 44): string {
  return symbol(shapes[shape], size)() ?? "";
}

export function lineClass(look: Look): string {
  return `stroke tone-${look.tone} ${look.line ?? ""}`;
}

export function shapeClass(look: Look): string {
  const paint = look.shape === "cross" ? "stroke" : look.hollow ? "hollow" : "solid";
  return `${paint} tone-${look.tone}`;
}

export function translate(x: number, y: number): string {
  return `translate(${x.toFixed(1)},${y.toFixed(1)})`;
}

export function segment(x1: number, y1: number, x2: number, y2: number): string {
  return `M${x1.toFixed(1)},${y1.toFixed(1)}L${x2.toFixed(1)},${y2.toFixed(1)}`;
}
