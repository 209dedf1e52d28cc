// A sequence diagram with a rail for each node.

import { max } from "d3";
import {
  axisHeight,
  clipped,
  drawBottomAxis,
  drawPlayhead,
  rightMargin,
  type Scale,
} from "../../charts/axes";
import type { Animate, Group, Svg } from "../../charts/figure";
import { drawLegend, type Key } from "../../charts/legend";
import {
  type Look,
  lineClass,
  segment,
  shapeClass,
  shapePath,
  translate,
} from "../../charts/marks";
import type { Stretch } from "../retransmits/stretch";
import { overlaps } from "./model";

export interface Arrow {
  readonly from: string;
  readonly to: string;
  readonly atMs: number;
  readonly arrivesMs: number;
  readonly label: string;
  readonly title: string;
  readonly key: Key;
  /** What the cross at its end means, if it has one. */
  readonly cross?: string | undefined;
  /** Whether it ends on the way. */
  readonly isCutShort?: boolean;
}

/** A time that is shaded on a rail. */
export interface Band {
  readonly rail: string;
  readonly fromMs: number;
  readonly toMs: number;
  readonly key: Key;
}

/** A moment on a rail or, with none, a line across them all. */
export interface Mark {
  readonly atMs: number;
  readonly text: string;
  readonly on?: { readonly rail: string; readonly key: Key };
}

export interface Rails {
  readonly rails: readonly { readonly id: string; readonly name: string }[];
  readonly stretch: Stretch;
  /** Where labels crowd, those of the first stay. */
  readonly arrows: readonly Arrow[];
  readonly bands: readonly Band[];
  readonly marks: readonly Mark[];
  /** The most room between two rails. */
  readonly pitch?: number;
}

export const mostRails = 64;
export const mostMarks = 3000;
const letterWidth = 6.5;
/** A lost packet is drawn this far across, where a cross ends it. */
const lostAt = 0.6;

interface Canvas {
  readonly layer: Group;
  readonly x: Scale;
  readonly y: ReadonlyMap<string, number>;
  readonly stretch: Stretch;
  /** Marks what appears, so that the legend explains no more than that. */
  key(entry: Key): Look;
  /** Writes unless it would overlap what was written before. */
  write(text: string, x: number, y: number, className: string): void;
}

function shorten(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most - 1)}…` : text;
}

function writer(layer: Group, x: Scale): Canvas["write"] {
  const taken: { from: number; to: number; y: number }[] = [];
  const [left = 0, right = 0] = x.range();
  return (text, at, y, className) => {
    const half = (text.length * letterWidth) / 2 + 3;
    const centre = Math.max(Math.min(at, right - half), left + half);
    const [from, to] = [centre - half, centre + half];
    const clashes = taken.some((box) => Math.abs(box.y - y) < 13 && from < box.to && to > box.from);
    if (!text || clashes || at < left || at > right) return;
    taken.push({ from, to, y });
    const label = layer.append("text").attr("class", `halo ${className}`).text(text);
    label.attr("transform", translate(centre, y)).attr("text-anchor", "middle");
  };
}

function drawShape({ layer }: Canvas, look: Look, x: number, y: number, title: string): void {
  const path = layer.append("path").attr("class", shapeClass(look));
  path.attr("d", shapePath(look.shape ?? "circle", 60)).attr("transform", translate(x, y));
  path.append("title").text(title);
}

function drawArrow(canvas: Canvas, arrow: Arrow): void {
  const { layer, x, y, key } = canvas;
  const [fromY, toY] = [y.get(arrow.from), y.get(arrow.to)];
  if (fromY === undefined || toY === undefined) return;
  const reach = arrow.isCutShort ? lostAt : 1;
  const [fromX, toX] = [x(arrow.atMs), x(arrow.arrivesMs)];
  const [endX, endY] = [fromX + reach * (toX - fromX), fromY + reach * (toY - fromY)];
  const line = layer.append("path").attr("class", `${lineClass(key(arrow.key))} datagram`);
  line
    .attr("d", segment(fromX, fromY, endX, endY))
    .append("title")
    .text(arrow.title);
  if (arrow.cross) {
    const look = key({ label: arrow.cross, look: { tone: "loss", shape: "cross" } });
    drawShape(canvas, look, endX, endY, arrow.title);
  }
  const labelY = fromY + Math.sign(toY - fromY) * 20;
  const along = toY === fromY ? 0 : (labelY - fromY) / (toY - fromY);
  canvas.write(shorten(arrow.label, 18), fromX + along * (toX - fromX), labelY + 4, "");
}

function drawBands({ layer, x, y, stretch, key }: Canvas, bands: readonly Band[]): void {
  for (const { rail, fromMs, toMs, key: entry } of bands) {
    const railY = y.get(rail);
    if (railY === undefined || !overlaps(stretch, fromMs, toMs)) continue;
    const [from, to] = [x(Math.max(fromMs, stretch.start)), x(Math.min(toMs, stretch.end))];
    const band = layer.append("rect").attr("class", `wash tone-${key(entry).tone}`);
    band
      .attr("x", from)
      .attr("y", railY - 6)
      .attr("height", 12)
      .attr("width", Math.max(3, to - from));
  }
}

/** The latest are written first, since a run usually ends with what went wrong. */
function drawMarks(canvas: Canvas, marks: readonly Mark[], bottom: number): void {
  const { layer, x, y, key, write, stretch } = canvas;
  const [left = 0] = x.range();
  // Text to the right of the playhead would be veiled.
  const writeBefore = (text: string, at: number, textY: number): void =>
    write(text, Math.max(left, at - (text.length * letterWidth) / 2 - 3), textY, "strong");
  const inSight = marks.filter(({ atMs }) => overlaps(stretch, atMs));
  for (const { atMs, text, on } of inSight.slice(-mostMarks).reverse()) {
    const [at, railY] = [x(atMs), on && y.get(on.rail)];
    if (!on) {
      const line = layer.append("path").attr("class", lineClass({ tone: "ink", line: "dotted" }));
      line.attr("d", segment(at, 20, at, bottom));
      writeBefore(shorten(text, 70), at, 14);
    } else if (railY !== undefined) {
      drawShape(canvas, key(on.key), at, railY, text);
      writeBefore(shorten(text, 28), at, railY - 9);
    }
  }
}

function drawNames(svg: Svg, names: ReadonlyMap<number, string>, left: number, right: number) {
  for (const [y, name] of names) {
    svg.append("text").attr("y", y).attr("dy", "0.35em").attr("class", "strong").text(name);
    svg
      .append("path")
      .attr("class", "stroke thin tone-muted")
      .attr("d", segment(left, y, right, y));
  }
}

export function drawRails(svg: Svg, width: number, model: Rails): Animate {
  const { stretch } = model;
  const rails = model.rails.slice(0, mostRails);
  const pitch = Math.max(22, Math.min(model.pitch ?? 80, 280 / rails.length));
  const yAt = (index: number): number => 44 + index * pitch;
  const y = new Map(rails.map(({ id }, index) => [id, yAt(index)]));
  const names = new Map(rails.map(({ name }, index) => [yAt(index), shorten(name, 15)]));
  const left = 14 + 7.5 * (max(names.values(), (name) => name.length) ?? 0);
  const bottom = yAt(Math.max(0, rails.length - 1)) + 16;
  const frame = { left, right: width - rightMargin, top: 8, bottom };
  const axis = { label: "Time (ms)", domain: [stretch.start, stretch.end] } as const;
  const x = drawBottomAxis(svg, axis, frame);
  drawNames(svg, names, left, frame.right);

  const keys = new Map<string, Key>();
  const key = (entry: Key): Look => {
    keys.set(entry.label, entry);
    return entry.look;
  };
  const [lines, marks] = [clipped(svg, frame), clipped(svg, frame)];
  const canvas = { layer: lines, x, y, stretch, key, write: writer(marks, x) };
  drawBands(canvas, model.bands);
  drawMarks({ ...canvas, layer: marks }, model.marks, bottom);
  for (const arrow of model.arrows.slice(0, mostMarks)) drawArrow(canvas, arrow);
  svg.attr("height", drawLegend(svg, [...keys.values()], width, bottom + axisHeight));
  return drawPlayhead(svg, x, frame);
}
