import type { Frame } from "../../charts/axes";
import type { Animate, Svg } from "../../charts/figure";
import { translate } from "../../charts/marks";
import { type Lane, type MessageLife, receiverState, senderState, windowAt } from "./lane";

export const stripHeight = 56;

const rows = [
  { name: "Acked", y: 4, state: senderState },
  { name: "Received", y: 28, state: receiverState },
];
const opaqueRows = [
  { name: "Sent", y: 4, state: sentState },
  { name: "Delivered", y: 28, state: receiverState },
];
const cellHeight = 18;

function sentState(life: MessageLife, time: number): string {
  return senderState({ ...life, ackedMs: life.sentMs }, time);
}

/** As many messages as fit, sliding so that the oldest unacknowledged one stays in sight. */
export function visibleCells(lane: Lane, time: number, room: number): readonly MessageLife[] {
  const messages = lane.messages.filter(({ isTraced }) => isTraced);
  const oldest = messages.findIndex(
    ({ ackedMs, deliveredMs }) => (lane.isOpaque ? deliveredMs : ackedMs) > time,
  );
  const first = Math.min((oldest < 0 ? messages.length : oldest) - 2, messages.length - room);
  return messages.slice(Math.max(0, first)).slice(0, room);
}

/** Each message's state at both ends, at the playhead, with a frame around the sliding window. */
export function drawWindowStrip(svg: Svg, lane: Lane, frame: Frame): Animate {
  const digits = String(lane.messages.at(-1)?.message ?? 0).length;
  const pitch = 12 + 7 * Math.max(2, digits);
  const hasRoomForText = frame.right - frame.left > 480;
  const room = Math.floor((frame.right - frame.left - (hasRoomForText ? 170 : 0)) / pitch);
  const layers = (lane.isOpaque ? opaqueRows : rows).map((row) => {
    svg
      .append("text")
      .attr("y", row.y + 13)
      .text(row.name);
    return { ...row, layer: svg.append("g").attr("transform", translate(frame.left, row.y)) };
  });
  const bracket = svg.append("rect").attr("class", "bracket").attr("y", 1).attr("rx", 5);
  const usage = svg.append("text").attr("x", frame.right).attr("text-anchor", "end");
  usage.attr("y", hasRoomForText ? 17 : stripHeight + 4);

  return (time) => {
    const cells = visibleCells(lane, time, room);
    for (const { layer, state } of layers) {
      const cell = layer
        .selectAll<SVGGElement, MessageLife>("g")
        .data(cells)
        .join((enter) => {
          const group = enter.append("g").attr("transform", (_, i) => translate(i * pitch, 0));
          group
            .append("rect")
            .attr("width", pitch - 4)
            .attr("height", cellHeight)
            .attr("rx", 3);
          group
            .append("text")
            .attr("x", pitch / 2 - 2)
            .attr("y", 13)
            .attr("text-anchor", "middle");
          return group;
        })
        .attr("class", (life) => `cell ${state(life, time)}`);
      cell.select("text").text(({ message }) => message);
    }
    if (lane.isOpaque) return;
    const flying = cells.map((life) => senderState(life, time) === "inFlight");
    const [first, last] = [flying.indexOf(true), flying.lastIndexOf(true)];
    bracket
      .attr("x", frame.left + first * pitch - 2.5)
      .attr("width", first < 0 ? 0 : (last - first + 1) * pitch + 1)
      .attr("height", cellHeight + 6);
    const used = windowAt(lane, time);
    usage.text(used ? `Window: ${used.inFlight} of ${used.limit} in flight` : "");
  };
}
