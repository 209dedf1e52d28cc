import type { Drawing } from "../../charts/figure";
import { addLayer, together } from "../../charts/layers";
import { drawLegend } from "../../charts/legend";
import { packetName } from "../../sim/describe";
import type { MeshState } from "./beliefs";
import { Flights } from "./flights";
import type { GossipRun } from "./model";
import { beliefKeys, drawNodes, type Picking } from "./node-marks";
import { drawPackets, lostKey, trafficKeys } from "./packet-marks";
import { ringOf } from "./ring";

export function networkDrawing(run: GossipRun, state: MeshState, picking?: Picking): Drawing {
  const flights = new Flights(run.packets, (name) => state.place(name));
  const { alive, suspect, dead } = beliefKeys;
  const { probe, indirect, rumour, message } = trafficKeys;
  const messages = run.scenario.flows?.length ? [message] : [];
  const keys = [alive, suspect, dead, probe, indirect, rumour, ...messages, lostKey];
  const packetNote =
    run.tracedNodes < run.names.length
      ? `Only the packets of ${run.tracedNodes} nodes are drawn.`
      : "Packets are slowed to be seen.";
  return {
    title: "The mesh",
    note: `${packetNote} A dashed ring: cut off, paused or stopped.`,
    draw(svg, width) {
      const height = Math.min(width, 334);
      const ring = ringOf(run.names.length, width, height);
      svg.attr("height", drawLegend(svg, keys, width, height + 4));
      return together(
        drawPackets(addLayer(svg, "under"), flights, ring),
        drawNodes(svg, state, ring, picking),
      );
    },
    rows: (time) =>
      run.packets
        .filter(({ atMs }) => atMs <= time)
        .map((packet) => ({
          "Sent (ms)": packet.atMs,
          from: packet.node,
          to: packet.peer,
          packet: packetName(packet),
          fate: packet.fate,
        })),
  };
}
