import { min, range } from "d3";
import type { Animate, Group, Svg } from "../../charts/figure";
import { translate } from "../../charts/marks";
import { ms } from "../../ui/format";
import type { Side } from "./model";
import { type Window, type Windows, windowsAt } from "./windows";

const left = 58;
const pitch = 26;
const cell = { width: 22, height: 20 };
const rows = { places: 12, sender: 18, timers: 42, receiver: 52 };
export const rowsHeight = 82;

/** The first place that is drawn, so that both windows stay in sight as they slide. */
export function firstInSight({ sender, receiver }: Windows, room: number): number {
  const oldest = Math.min(sender.base, receiver.base);
  const newest = Math.max(sender.base + sender.size, receiver.base + receiver.size);
  return Math.max(0, Math.min(oldest, newest + 1 - room, sender.cells.length - room));
}

function drawRow(svg: Svg, name: string, y: number, side: Side, room: number) {
  svg
    .append("text")
    .attr("y", y + 14)
    .text(name);
  const row: Group = svg
    .append("g")
    .attr("data-window", name)
    .attr("transform", translate(left, y));
  const cells = row
    .selectAll("g")
    .data(range(room))
    .join("g")
    .attr("transform", (index) => translate(index * pitch, 0));
  cells.append("rect").attr("width", cell.width).attr("height", cell.height).attr("rx", 3);
  const numbers = cells
    .append("text")
    .attr("x", cell.width / 2)
    .attr("y", 14)
    .attr("text-anchor", "middle");
  const frame = row.append("rect").attr("class", "bracket sliding").attr("rx", 5);
  frame
    .attr("x", -2.5)
    .attr("y", -2.5)
    .attr("height", cell.height + 5);

  return ({ base, size, cells: states }: Window, first: number): void => {
    cells.attr("class", (index) => `cell ${states[first + index] ?? "beyond"}`);
    numbers.text((index) => (first + index) % side.space);
    const from = Math.min(base - first, room);
    const width = Math.min(size, room - from) * pitch + 1;
    frame.attr("transform", translate(from * pitch, 0)).attr("width", width > 1 ? width : 0);
  };
}

/** The sender's and the receiver's window over their sequence numbers, with the running timers. */
export function drawWindowRows(svg: Svg, side: Side, width: number): Animate {
  const hasRoomForText = width > 440;
  const fitting = Math.floor((width - left - (hasRoomForText ? 110 : 0)) / pitch);
  const room = Math.max(1, Math.min(fitting, side.messages + side.sendWindow));
  svg.append("text").attr("class", "small").attr("y", rows.places).text("Message");
  const places = svg
    .append("g")
    .selectAll("text")
    .data(range(room))
    .join("text")
    .attr("class", "small")
    .attr("text-anchor", "middle")
    .attr("transform", (index) => translate(left + index * pitch + cell.width / 2, rows.places));
  const sender = drawRow(svg, "Sender", rows.sender, side, room);
  const receiver = drawRow(svg, "Receiver", rows.receiver, side, room);
  const fuses = svg.append("path").attr("class", "stroke fuse tone-loss");
  const countdown = svg.append("text").attr("class", "toned tone-loss").attr("text-anchor", "end");
  countdown.attr("x", width).attr("y", rows.sender + 14);

  return (time) => {
    const windows = windowsAt(side, time);
    const first = firstInSight(windows, room);
    places.text((index) => (first + index < side.messages ? `m${first + index}` : ""));
    sender(windows.sender, first);
    receiver(windows.receiver, first);
    const inSight = windows.timers.filter(({ place }) => place >= first && place < first + room);
    const bars = inSight.map(
      ({ place, leftShare }) =>
        `M${left + (place - first) * pitch},${rows.timers + 2}h${(leftShare * cell.width).toFixed(1)}`,
    );
    fuses.attr("d", bars.join(""));
    const soonest = min(windows.timers, ({ leftMs }) => leftMs);
    countdown.text(soonest && hasRoomForText ? `timeout in ${ms(Math.ceil(soonest))}` : "");
  };
}
