import { max, sort } from "d3";
import {
  axisHeight,
  clipped,
  drawBottomAxis,
  drawPlayhead,
  rightMargin,
  type Scale,
} from "../../charts/axes";
import type { Drawing, Group, Svg } from "../../charts/figure";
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
import { packetName, terms, whyResent } from "../../sim/describe";
import { ofType, type Packet } from "../../sim/events";
import { ms } from "../../ui/format";
import { caption } from "./caption";
import { batchLabel, type DeliveryBatch, deliveryBatches, type Lane, packetsIn } from "./lane";
import type { Stretch } from "./stretch";
import { drawWindowStrip, stripHeight } from "./window-strip";

export const leftMargin = 62;

const top = stripHeight + 12;
const senderY = top + 30;
const receiverY = senderY + 76;
export const deliveredY = receiverY + 34;
const bottom = deliveredY + 24;

/** A lost packet is drawn this far across, where a cross ends it. */
const lostAt = 0.6;

export interface SequenceOptions {
  readonly stretch: Stretch;
  /** The slope given to packets that never arrive. */
  readonly delayMs: number;
  readonly selected?: string | undefined;
  readonly focusMessage?: number | undefined;
  /** The same flow in another run, whose deliveries are shown as outlines. */
  readonly ghost?: Lane | undefined;
  readonly onSelect?: ((packet: Packet) => void) | undefined;
}

interface Canvas {
  readonly layer: Group;
  readonly x: Scale;
  readonly stretch: Stretch;
  /** Marks what appears, so that the legend explains no more than that. */
  key(label: string, look: Look): Look;
}

function isInSight({ stretch }: Canvas, fromMs: number, toMs = fromMs): boolean {
  return fromMs <= stretch.end && toMs >= stretch.start;
}

function lineY(node: string): number {
  return node === "sender" ? senderY : receiverY;
}

function packetLook(packet: Packet, lane: Lane, { key }: Canvas): Look {
  if (packet.kind === "repair") return key("repair", { tone: "repair", line: "dotted" });
  if (whyResent(packet)) return key("resent", { tone: "ink", line: "dashed" });
  if (packet.messages.length > 0) return key("message", { tone: lane.look.tone, line: "plain" });
  if (lane.isOpaque) return key("other packet", { tone: "muted", line: "thin" });
  return key("ack (a3: of packet 3), handshake", { tone: "muted", line: "thin" });
}

function drawPacket(canvas: Canvas, lane: Lane, packet: Packet, options: SequenceOptions): void {
  const { layer, x, key } = canvas;
  const reach = packet.arrivesMs === null ? lostAt : 1;
  const [fromY, toY] = [lineY(packet.node), lineY(packet.peer)];
  const endX = x(packet.arrivesMs ?? packet.atMs + options.delayMs * reach);
  const endY = fromY + (toY - fromY) * reach;
  const path = segment(x(packet.atMs), fromY, endX, endY);
  const inFocus = packet.messages.some(({ message }) => message === options.focusMessage);

  const group = layer.append("g").attr("class", "packet").attr("data-kind", packet.kind);
  group.classed("selected", packet.id === options.selected || inFocus);
  group.append("title").text(packetName(packet));
  group.append("path").attr("class", "reach").attr("d", path);
  group
    .append("path")
    .attr("class", lineClass(packetLook(packet, lane, canvas)))
    .attr("d", path);
  if (packet.fate !== "arrives") {
    const [name, shape] =
      packet.fate === "corrupted"
        ? (["damaged", "diamond"] as const)
        : (["lost", "cross"] as const);
    group
      .append("path")
      .attr("class", shapeClass(key(name, { tone: "loss", shape })))
      .attr("d", shapePath(shape, 130))
      .attr("transform", translate(endX, endY));
  }
  const { onSelect } = options;
  if (onSelect) group.classed("clickable", true).on("click", () => onSelect(packet));
}

/** Writes labels in the order given, leaving out any that would overlap an earlier one. */
function labeller({ layer, x }: Canvas): (text: string, at: number, y: number) => Group {
  const taken: { from: number; to: number; y: number }[] = [];
  const [left = 0, right = 0] = x.range();
  return (text, at, y) => {
    const group = layer.append("g");
    const half = text.length * 3.5 + 2;
    const centre = Math.min(Math.max(at, left + half), right - half);
    const [from, to] = [centre - half, centre + half];
    const clashes = taken.some((other) => other.y === y && from < other.to && to > other.from);
    if (clashes || at < left || at > right) return group;
    taken.push({ from, to, y });
    group
      .append("text")
      .attr("transform", translate(centre, y))
      .attr("text-anchor", "middle")
      .text(text);
    return group;
  };
}

/** What an arrow carries: its own label, its sequence number, or what it acknowledges. */
export function arrowLabel({ label, seq, number, ack, kind }: Packet): string | undefined {
  if (label) return label.slice(0, 12);
  const own = kind === "ack" ? undefined : (seq ?? number ?? undefined);
  return own === undefined ? (ack === undefined ? undefined : `a${ack}`) : String(own);
}

/** Each stands near its arrow's start. Where they crowd, those of lost and resent packets stay. */
function drawNumbers(
  canvas: Canvas,
  packets: readonly Packet[],
  { delayMs }: SequenceOptions,
): void {
  const label = labeller(canvas);
  const along = 0.2;
  for (const packet of sort(packets, (each) => each.fate === "arrives" && !whyResent(each))) {
    const text = arrowLabel(packet);
    if (!text) continue;
    const { atMs, arrivesMs, node, peer } = packet;
    const y = lineY(node) + along * (lineY(peer) - lineY(node)) + 4;
    label(text, canvas.x(atMs + along * ((arrivesMs ?? atMs + delayMs) - atMs)), y)
      .select("text")
      .attr("class", `number halo ${packet.kind === "ack" ? "" : "strong"}`);
  }
}

function drawTimers(canvas: Canvas, lane: Lane): void {
  const label = labeller(canvas);
  const longestFirst = lane.timers
    .filter(({ fromMs, toMs }) => isInSight(canvas, fromMs, toMs))
    .sort((a, b) => b.toMs - b.fromMs - (a.toMs - a.fromMs));
  for (const { node, fromMs, toMs, fired, term } of longestFirst) {
    const y = node === "sender" ? senderY - 8 : receiverY + 7;
    const [from, to] = [canvas.x(fromMs), canvas.x(toMs)];
    const look: Look = fired
      ? canvas.key("timeout", { tone: "loss", line: "plain", shape: "triangle" })
      : canvas.key("timer", { tone: "muted", line: "dotted" });
    canvas.layer
      .append("path")
      .attr("class", lineClass(look))
      .attr("d", segment(from, y, to, y));
    if (!fired) continue;
    canvas.layer
      .append("path")
      .attr("class", shapeClass(look))
      .attr("d", shapePath("triangle"))
      .attr("transform", translate(to, y));
    const textY = node === "sender" ? y - 8 : y + 15;
    const { start, end } = canvas.stretch;
    const middle = canvas.x((Math.max(fromMs, start) + Math.min(toMs, end)) / 2);
    // Linux adds its floor to the round trip, where taut takes the larger of the two.
    const tag = lane.isTcp && term === "floor" ? "SRTT + floor" : terms[term].tag;
    label(`${ms(toMs - fromMs)}: ${tag}`, middle, textY)
      .select("text")
      .attr("class", "toned tone-loss halo");
  }
}

function drawWaiting(canvas: Canvas, lane: Lane): void {
  const { layer, x, key } = canvas;
  const held = lane.messages.filter(({ heldMs, deliveredMs }) =>
    isInSight(canvas, heldMs, deliveredMs),
  );
  const [, right = 0] = x.range();
  // The bars are translucent, so the more messages wait, the darker the band.
  for (const { heldMs, deliveredMs } of held) {
    key("waits behind a hole", { tone: "suspect", area: true });
    const end = Number.isFinite(deliveredMs) ? x(deliveredMs) : right;
    layer
      .append("rect")
      .attr("class", "waits")
      .attr("x", x(heldMs))
      .attr("y", deliveredY - 7)
      .attr("width", Math.max(0, end - x(heldMs)))
      .attr("height", 14);
  }
}

function slowestOf({ messages }: DeliveryBatch): number {
  return max(messages, ({ latencyMs }) => latencyMs) ?? 0;
}

function drawDeliveries(canvas: Canvas, lane: Lane, ghost: Lane | undefined): void {
  const mark = (atMs: number, y: number, look: Look): void => {
    canvas.layer
      .append("path")
      .attr("class", shapeClass(look))
      .attr("d", shapePath(look.shape ?? "circle", 56))
      .attr("transform", translate(canvas.x(atMs), y));
  };
  const look = { tone: lane.look.tone, shape: lane.look.shape };
  const inSight = <Mark extends { atMs: number }>(marks: readonly Mark[]): Mark[] =>
    marks.filter(({ atMs }) => isInSight(canvas, atMs));
  for (const { atMs } of inSight(ghost ? deliveryBatches(ghost) : [])) {
    mark(atMs, deliveredY, canvas.key("delivered in the other run", { ...look, hollow: true }));
  }
  for (const { atMs, node } of inSight(ofType(lane.events, "rebuilt"))) {
    mark(atMs, lineY(node), canvas.key("rebuilt", { tone: "repair", shape: "diamond" }));
  }
  const label = labeller(canvas);
  for (const batch of inSight(deliveryBatches(lane)).sort((a, b) => slowestOf(b) - slowestOf(a))) {
    mark(batch.atMs, deliveredY, canvas.key("delivered", look));
    label(batchLabel(batch), canvas.x(batch.atMs), deliveredY + 20);
  }
}

function drawRails(svg: Svg, right: number): void {
  const rails = { Sender: senderY, Receiver: receiverY, Delivered: deliveredY };
  for (const [name, y] of Object.entries(rails)) {
    svg.append("text").attr("y", y).attr("dy", "0.35em").text(name);
  }
  for (const y of [senderY, receiverY]) {
    svg
      .append("path")
      .attr("class", "stroke thin tone-ink")
      .attr("d", segment(leftMargin, y, right, y));
  }
}

export function sequenceDrawing(lane: Lane, options: SequenceOptions): Drawing {
  const { start, end } = options.stretch;
  const packets = packetsIn(lane, options.stretch);
  return {
    title: lane.label,
    note: caption(lane, options.stretch, options.focusMessage),
    draw(svg, width) {
      const frame = { left: leftMargin, right: width - rightMargin, top: top + 6, bottom };
      const x = drawBottomAxis(svg, { label: "Time (ms)", domain: [start, end] }, frame);
      svg.attr("class", `tone-${lane.look.tone}`);
      drawRails(svg, frame.right);

      const keys = new Map<string, Key>();
      const key = (label: string, look: Look): Look => {
        keys.set(label, { label, look });
        return look;
      };
      const canvas = { layer: clipped(svg, frame), x, key, stretch: options.stretch };
      for (const packet of packets) drawPacket(canvas, lane, packet, options);
      drawNumbers(canvas, packets, options);
      drawTimers(canvas, lane);
      drawWaiting(canvas, lane);
      drawDeliveries(canvas, lane, options.ghost);
      if (!lane.isOpaque) key("in flight", { tone: lane.look.tone, area: true });
      svg.attr("height", drawLegend(svg, [...keys.values()], width, bottom + axisHeight));

      return together(drawPlayhead(svg, x, frame), drawWindowStrip(svg, lane, frame));
    },
    rows: () =>
      packets.map((packet) => ({
        "Sent (ms)": packet.atMs,
        "Arrives (ms)": packet.arrivesMs ?? undefined,
        from: packet.node,
        packet: packetName(packet),
        bytes: packet.bytes,
        fate: packet.fate,
        "why resent": whyResent(packet),
      })),
  };
}
