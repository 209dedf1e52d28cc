import { format } from "d3";
import type { Drawing } from "../../charts/figure";
import { addLayer, together } from "../../charts/layers";
import { drawLegend } from "../../charts/legend";
import { packetName } from "../../sim/describe";
import type { MeshState } from "./beliefs";
import { Flights } from "./flights";
import { cutKey, drawLinks } from "./link-marks";
import { meshFlows } from "./messages";
import { type GossipRun, packetsPerSecond } from "./model";
import { beliefKeys, drawNodes, type Picking } from "./node-marks";
import { drawPackets, lostKey, trafficKeys } from "./packet-marks";
import { ringHeight, ringOf } from "./ring";
import { drawRoutes, neighbours, reachKey, routeKey } from "./route-marks";

export function networkDrawing(run: GossipRun, state: MeshState, picking?: Picking): Drawing {
  const flights = new Flights(run.packets, (name) => state.place(name));
  const { alive, suspect, dead } = beliefKeys;
  const { probe, indirect, rumour, message } = trafficKeys;
  const messages = [
    ...(meshFlows(run.scenario).length > 0 ? [message, routeKey] : []),
    ...(neighbours(run.scenario).length > 0 ? [reachKey] : []),
  ];
  const keys = [alive, suspect, dead, probe, indirect, rumour, ...messages, lostKey, cutKey];
  const rate = format(",.2~r")(packetsPerSecond(run.scenario));
  return {
    title: "The mesh",
    note:
      "A node's colours are what the others believe of it. A dashed ring: cut off, paused or " +
      `stopped. Packets are slowed, and at most ${rate} a second are drawn.`,
    draw(svg, width) {
      const height = ringHeight(run.names.length, width);
      const ring = ringOf(run.names.length, width, height);
      svg.attr("height", drawLegend(svg, keys, width, height + 4));
      return together(
        drawRoutes(addLayer(svg, "under"), run.scenario, state, ring),
        drawPackets(addLayer(svg, "under"), flights, ring),
        drawLinks(svg, state, ring, picking),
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
