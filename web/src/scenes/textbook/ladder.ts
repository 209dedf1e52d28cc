// A flow as textbooks draw it: the sender on the left, the receiver on the right, time running down.

import { type ScaleLinear, scaleLinear, sort } from "d3";
import type { Animate, Drawing, Group, Svg } from "../../charts/figure";
import { together } from "../../charts/layers";
import { drawLegend, type Key } from "../../charts/legend";
import {
  type Look,
  lineClass,
  segment,
  shapeClass,
  shapePath,
  translate,
} from "../../charts/marks";
import { fates, packetName, whyResent } from "../../sim/describe";
import type { Arrow } from "./arrows";
import { placeLabels } from "./labels";
import type { Side } from "./model";
import { drawWindowRows, rowsHeight } from "./window-rows";

export interface LadderOptions {
  readonly endMs: number;
  /** Otherwise a long run moves through a frame of fixed height, with the playhead. */
  readonly isWhole: boolean;
  readonly onClick?: ((arrow: Arrow) => void) | undefined;
}

interface Ladder {
  readonly layer: Group;
  readonly y: ScaleLinear<number, number>;
  x(node: string): number;
}

const top = rowsHeight + 26;
const usualHeight = 320;
/** Packets that leave 10 ms apart then have a line of text each. */
const leastPixelsPerMs = 1.22;
const longest = 16_000;
const lineHeight = 12;
/** A lost packet is drawn this far across, where a cross ends it. */
const lostAt = 0.55;

const resentKey: Key = { label: "resent", look: { tone: "ink", line: "dashed" } };
const ackKey: Key = { label: "ack", look: { tone: "muted", line: "thin" } };
const lostKey: Key = { label: "lost", look: { tone: "loss", shape: "cross" } };

function keysOf({ lane: { look } }: Side): Key[] {
  return [
    { label: "unacked", look: { tone: look.tone, area: true } },
    { label: "done", look: { tone: look.tone, shape: "square" } },
    { label: "buffered", look: { tone: "suspect", shape: "square" } },
    { label: "timer", look: { tone: "loss", line: "plain" } },
    resentKey,
    lostKey,
  ];
}

function lookOf({ packet }: Arrow, { lane }: Side): Look {
  if (whyResent(packet)) return resentKey.look;
  return packet.messages.length > 0 ? { tone: lane.look.tone, line: "plain" } : ackKey.look;
}

function reachOf({ packet }: Arrow): number {
  return packet.arrivesMs === null ? lostAt : 1;
}

function pointOn({ x, y }: Ladder, arrow: Arrow, share: number): [number, number] {
  const { packet, leavesMs, reachesMs } = arrow;
  const [from, to] = [x(packet.node), x(packet.peer)];
  return [from + (to - from) * share, y(leavesMs + (reachesMs - leavesMs) * share)];
}

function drawArrow(ladder: Ladder, side: Side, arrow: Arrow, { onClick }: LadderOptions): void {
  const { packet } = arrow;
  const [start, end] = [pointOn(ladder, arrow, 0), pointOn(ladder, arrow, reachOf(arrow))];
  const look = lookOf(arrow, side);
  const group = ladder.layer.append("g").attr("class", "packet").attr("data-kind", packet.kind);
  group.append("title").text(`${packetName(packet)} ${fates[packet.fate]}`);
  for (const className of ["reach", lineClass(look)]) {
    group
      .append("path")
      .attr("class", className)
      .attr("d", segment(...start, ...end));
  }
  const angle = (180 / Math.PI) * Math.atan2(end[1] - start[1], end[0] - start[0]);
  const tip = group.append("path").attr("transform", translate(...end));
  if (packet.fate === "arrives") {
    tip.attr("class", `solid tone-${look.tone}`).attr("d", "M0,0l-8,-3v6z");
    tip.attr("transform", `${translate(...end)}rotate(${angle.toFixed(1)})`);
  } else {
    tip.attr("class", shapeClass(lostKey.look)).attr("d", shapePath("cross", 150));
  }
  if (onClick) group.classed("clickable", true).on("click", () => onClick(arrow));
}

/** Labels lie on their arrows. Where they crowd, those of messages come first. */
function drawLabels(ladder: Ladder, side: Side): void {
  const lines = sort(side.arrows, ({ packet }) => packet.messages.length === 0).map((arrow) => ({
    arrow,
    start: pointOn(ladder, arrow, 0),
    end: pointOn(ladder, arrow, 1),
    texts: [...new Set([arrow.label, arrow.label.replace(/ \(.*/, "")])],
  }));
  for (const [{ arrow }, { text, centre, slope, length }] of placeLabels(lines)) {
    const angle = (180 / Math.PI) * Math.atan(slope);
    const weight = arrow.packet.messages.length > 0 ? `toned tone-${lookOf(arrow, side).tone}` : "";
    const tag = ladder.layer.append("g").attr("class", "number");
    tag.attr("transform", `${translate(...centre)}rotate(${angle.toFixed(1)})`);
    tag
      .append("path")
      .attr("class", "backing")
      .attr("d", `M${-length / 2},-5h${length}v10h${-length}z`);
    tag
      .append("text")
      .attr("class", `small ${weight}`)
      .attr("dy", "0.33em")
      .attr("text-anchor", "middle")
      .text(text);
  }
}

function drawRemarks({ layer, x, y }: Ladder, { remarks, lane }: Side): void {
  const classes = { plain: "", delivery: `toned tone-${lane.look.tone}`, alarm: "toned tone-loss" };
  const freeFrom = new Map<string, number>();
  for (const { atMs, node, text, weight } of remarks) {
    const at = Math.max(y(atMs), freeFrom.get(node) ?? 0);
    if (at > y(atMs) + (weight === "plain" ? 1 : 3) * lineHeight) continue;
    freeFrom.set(node, at + lineHeight);
    const isLeft = node === "sender";
    layer
      .append("text")
      .attr("class", `remark small ${classes[weight]}`)
      .attr("transform", translate(x(node) + (isLeft ? -10 : 6), at))
      .attr("dy", "0.35em")
      .attr("text-anchor", isLeft ? "end" : "start")
      .text(text);
  }
}

/** Only the timers that ran out are drawn here, each as a bracket from when it was set. */
function drawTimeouts({ layer, x, y }: Ladder, { timers }: Side): void {
  const brackets = timers
    .filter(({ fired, timer }) => fired && timer !== "reorder")
    .map(
      ({ fromMs, toMs }) => `M${x("sender")},${y(fromMs).toFixed(1)}h-6V${y(toMs).toFixed(1)}h6`,
    );
  layer.append("path").attr("class", "stroke tone-loss").attr("d", brackets.join(""));
}

function drawTimeAxis({ layer, x, y }: Ladder): void {
  const [, bottom = 0] = y.range();
  for (const time of y.ticks((bottom - top) / 60)) {
    const tick = layer
      .append("g")
      .attr("class", "axis")
      .attr("transform", translate(0, y(time)));
    tick.append("line").attr("x1", x("sender")).attr("x2", x("receiver"));
    tick.append("text").attr("class", "small").attr("dy", "0.35em").text(time);
  }
}

/** Veils what has not happened yet, and puts a dot on each packet that is on its way. */
function drawPresent(ladder: Ladder, side: Side, width: number): Animate {
  const { layer, x, y } = ladder;
  const [, bottom = 0] = y.range();
  const veil = layer
    .append("line")
    .attr("class", "veil number")
    .attr("stroke-width", width - 26);
  veil
    .attr("x1", width / 2 + 13)
    .attr("x2", width / 2 + 13)
    .attr("y2", bottom + 60);
  const line = layer.append("path").attr("class", "playhead number");
  const dots = layer.append("path").attr("class", `stroke dots number tone-${side.lane.look.tone}`);
  return (time) => {
    const isOver = y(time) >= bottom;
    veil.attr("y1", isOver ? bottom + 60 : y(time));
    line.attr("d", isOver ? "" : segment(x("sender"), y(time), x("receiver"), y(time)));
    const heads = side.arrows.flatMap((arrow) => {
      const share = (time - arrow.leavesMs) / (arrow.reachesMs - arrow.leavesMs);
      const isOnItsWay = !isOver && share >= 0 && share < reachOf(arrow);
      return isOnItsWay ? `M${pointOn(ladder, arrow, share).join()}h0` : [];
    });
    dots.attr("d", heads.join(""));
  };
}

let frames = 0;

function drawLadder(svg: Svg, width: number, side: Side, options: LadderOptions): Animate {
  const length = Math.min(Math.max(usualHeight, options.endMs * leastPixelsPerMs), longest);
  const height = options.isWhole ? length : usualHeight;
  const [senderX, receiverX] = width > 400 ? [104, width - 96] : [88, width - 82];
  const x = (node: string): number => (node === "sender" ? senderX : receiverX);
  const y = scaleLinear([0, options.endMs], [top, top + length]);

  svg
    .append("text")
    .attr("class", "small")
    .attr("y", top - 10)
    .text("ms");
  for (const [node, name] of Object.entries({ sender: "Sender", receiver: "Receiver" })) {
    const at = x(node);
    svg
      .append("text")
      .attr("class", "strong")
      .attr("text-anchor", "middle")
      .attr("x", at)
      .attr("y", top - 10)
      .text(name);
    svg
      .append("path")
      .attr("class", "stroke thin tone-ink")
      .attr("d", segment(at, top - 6, at, top + height + 6));
  }
  const id = `ladder-${frames++}`;
  const frame = svg.append("clipPath").attr("id", id).append("rect");
  frame
    .attr("y", top - 7)
    .attr("width", width)
    .attr("height", height + 14);
  const layer = svg.append("g").attr("clip-path", `url(#${id})`).append("g");
  const ladder = { layer, x, y };

  drawTimeAxis(ladder);
  const shown = { ...side, arrows: side.arrows.filter(({ leavesMs }) => leavesMs < options.endMs) };
  for (const arrow of shown.arrows) drawArrow(ladder, side, arrow, options);
  drawLabels(ladder, shown);
  drawTimeouts(ladder, side);
  drawRemarks(ladder, side);
  svg.attr("height", drawLegend(svg, keysOf(side), width, top + height + 10));

  return together(drawPresent(ladder, shown, width), (time) => {
    const passed = Math.min(Math.max(y(time) - top - 0.7 * height, 0), length - height);
    layer.attr("transform", translate(0, -passed));
  });
}

export function ladderDrawing(side: Side, options: LadderOptions): Drawing {
  return {
    title: side.lane.label,
    draw(svg, width) {
      svg.attr("class", `tone-${side.lane.look.tone}`);
      return together(drawWindowRows(svg, side, width), drawLadder(svg, width, side, options));
    },
    rows: () =>
      side.arrows.map(({ packet, label, leavesMs }) => ({
        "Leaves (ms)": leavesMs,
        "Arrives (ms)": packet.arrivesMs ?? undefined,
        from: packet.node,
        packet: label,
        fate: packet.fate,
        "why resent": whyResent(packet),
      })),
  };
}
