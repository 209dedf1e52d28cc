// A sequence diagram with a rail for each node.

import { max } from "d3";
import type { NetTrace } from "taut-sim";
import {
  axisHeight,
  clipped,
  drawBottomAxis,
  drawPlayhead,
  rightMargin,
  type Scale,
} from "../../charts/axes";
import type { Drawing, Group, Svg } from "../../charts/figure";
import { drawLegend, type Key } from "../../charts/legend";
import {
  type Look,
  lineClass,
  segment,
  shapeClass,
  shapePath,
  translate,
} from "../../charts/marks";
import { count } from "../../ui/format";
import type { Stretch } from "../retransmits/stretch";
import {
  absences,
  getsThrough,
  type NetPacket,
  namer,
  overlaps,
  packetsOf,
  packetWords,
} from "./model";

const mostRails = 64;
const mostMarks = 3000;
const letterWidth = 6.5;
/** A lost packet is drawn this far across, where a cross ends it. */
const lostAt = 0.6;

interface Canvas {
  readonly layer: Group;
  readonly x: Scale;
  readonly y: ReadonlyMap<string, number>;
  readonly stretch: Stretch;
  /** Marks what appears, so that the legend explains no more than that. */
  key(label: string, look: Look): Look;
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

function drawPacket(canvas: Canvas, packet: NetPacket, title: string): void {
  const { layer, x, y, key } = canvas;
  const [fromY, toY] = [y.get(packet.from), y.get(packet.to)];
  if (fromY === undefined || toY === undefined) return;
  const reach = getsThrough(packet) || packet.fate === "unreachable" ? 1 : lostAt;
  const [fromX, toX] = [x(packet.atMs), x(packet.arrivesMs)];
  const [endX, endY] = [fromX + reach * (toX - fromX), fromY + reach * (toY - fromY)];
  const look = packet.corrupted
    ? key("damaged", { tone: "loss", line: "dashed" })
    : key("datagram", { tone: "taut", line: "thin" });
  const line = layer.append("path").attr("class", `${lineClass(look)} datagram`);
  line
    .attr("d", segment(fromX, fromY, endX, endY))
    .append("title")
    .text(title);
  if (!getsThrough(packet)) {
    drawShape(canvas, key("lost", { tone: "loss", shape: "cross" }), endX, endY, title);
  }
  const labelY = fromY + Math.sign(toY - fromY) * 20;
  const along = toY === fromY ? 0 : (labelY - fromY) / (toY - fromY);
  canvas.write(shorten(packet.label, 18), fromX + along * (toX - fromX), labelY + 4, "");
}

function drawAbsences(canvas: Canvas, trace: NetTrace): void {
  const { layer, x, y, stretch, key } = canvas;
  for (const { node, why, fromMs, toMs } of absences(trace)) {
    const railY = y.get(node);
    if (railY === undefined || !overlaps(stretch, fromMs, toMs)) continue;
    const { tone } = key(why, { tone: why === "crashed" ? "loss" : "suspect", area: true });
    const [from, to] = [x(Math.max(fromMs, stretch.start)), x(Math.min(toMs, stretch.end))];
    const band = layer.append("rect").attr("class", `wash tone-${tone}`).attr("height", 12);
    band
      .attr("x", from)
      .attr("y", railY - 6)
      .attr("width", Math.max(3, to - from));
  }
}

/** The latest are written first, since a run usually ends with what went wrong. */
function drawNotes(canvas: Canvas, { events }: NetTrace, bottom: number): void {
  const { layer, x, y, key, write, stretch } = canvas;
  const [left = 0] = x.range();
  // Text to the right of the playhead would be veiled.
  const writeBefore = (text: string, at: number, textY: number): void =>
    write(text, Math.max(left, at - (text.length * letterWidth) / 2 - 3), textY, "strong");
  const inSight = events.filter(({ type, atMs }) => type !== "packet" && overlaps(stretch, atMs));
  for (const event of inSight.slice(-mostMarks).reverse()) {
    if (event.type !== "note" && event.type !== "message") continue;
    const [at, railY] = [x(event.atMs), y.get(event.node ?? "")];
    if (event.type === "note" && event.node === undefined) {
      const line = layer.append("path").attr("class", lineClass({ tone: "ink", line: "dotted" }));
      line.attr("d", segment(at, 20, at, bottom));
      writeBefore(shorten(event.text, 70), at, 14);
    } else if (railY !== undefined) {
      const [text, look] =
        event.type === "note"
          ? [event.text, key("note", { tone: "ink", shape: "diamond" })]
          : [event.label, key("message handed over", { tone: "repair", shape: "circle" })];
      drawShape(canvas, look, at, railY, text);
      writeBefore(shorten(text, 28), at, railY - 9);
    }
  }
}

function drawRails(svg: Svg, names: ReadonlyMap<number, string>, left: number, right: number) {
  for (const [y, name] of names) {
    svg.append("text").attr("y", y).attr("dy", "0.35em").attr("class", "strong").text(name);
    svg
      .append("path")
      .attr("class", "stroke thin tone-muted")
      .attr("d", segment(left, y, right, y));
  }
}

export function railsDrawing(title: string, trace: NetTrace, stretch: Stretch): Drawing {
  const nameOf = namer(trace);
  const packets = packetsOf(trace).filter((each) => overlaps(stretch, each.atMs, each.arrivesMs));
  const nodes = trace.nodes.slice(0, mostRails);
  const lost = packets.filter((packet) => !getsThrough(packet)).length;
  const notes = [
    `${count(packets.length, "datagram")} in this stretch, of which ${lost} did not arrive.`,
    packets.length > mostMarks && `The first ${count(mostMarks, "datagram")} are drawn.`,
    trace.nodes.length > mostRails && `The first ${mostRails} nodes are drawn.`,
  ];
  return {
    title,
    note: notes.filter(Boolean).join(" "),
    draw(svg, width) {
      const pitch = Math.max(22, Math.min(80, 280 / nodes.length));
      const y = new Map(nodes.map(({ address }, index) => [address, 44 + index * pitch]));
      const names = new Map([...y].map(([address, at]) => [at, shorten(nameOf(address), 15)]));
      const left = 14 + 7.5 * (max(names.values(), (name) => name.length) ?? 0);
      const bottom = 44 + Math.max(0, nodes.length - 1) * pitch + 16;
      const frame = { left, right: width - rightMargin, top: 8, bottom };
      const axis = { label: "Time (ms)", domain: [stretch.start, stretch.end] } as const;
      const x = drawBottomAxis(svg, axis, frame);
      drawRails(svg, names, left, frame.right);

      const keys = new Map<string, Key>();
      const key = (label: string, look: Look): Look => {
        keys.set(label, { label, look });
        return look;
      };
      const [lines, marks] = [clipped(svg, frame), clipped(svg, frame)];
      const canvas = { layer: lines, x, y, stretch, key, write: writer(marks, x) };
      drawAbsences(canvas, trace);
      drawNotes({ ...canvas, layer: marks }, trace, bottom);
      for (const packet of packets.slice(0, mostMarks)) {
        drawPacket(canvas, packet, `${nameOf(packet.from)}: ${packetWords(packet, nameOf)}`);
      }
      svg.attr("height", drawLegend(svg, [...keys.values()], width, bottom + axisHeight));
      return drawPlayhead(svg, x, frame);
    },
    rows: () =>
      packets.map(({ atMs, arrivesMs, from, to, label, bytes, fate }) => ({
        "Sent (ms)": atMs,
        "Arrives (ms)": fate === "arrived" ? arrivesMs : undefined,
        from: nameOf(from),
        to: nameOf(to),
        label,
        bytes,
        fate,
      })),
  };
}
