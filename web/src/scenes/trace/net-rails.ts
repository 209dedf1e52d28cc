// A network's trace on rails.

import type { NetTrace, NetTraceEvent } from "taut-sim";
import type { Drawing } from "../../charts/figure";
import type { Key } from "../../charts/legend";
import { count } from "../../ui/format";
import type { Stretch } from "../retransmits/stretch";
import {
  type Absence,
  absences,
  getsThrough,
  type NetPacket,
  namer,
  overlaps,
  packetsOf,
  packetWords,
} from "./model";
import { type Arrow, type Band, drawRails, type Mark, mostMarks, mostRails } from "./rails";

const keys = {
  datagram: { label: "datagram", look: { tone: "taut", line: "thin" } },
  damaged: { label: "damaged", look: { tone: "loss", line: "dashed" } },
  crashed: { label: "crashed", look: { tone: "loss", area: true } },
  frozen: { label: "frozen", look: { tone: "suspect", area: true } },
  note: { label: "note", look: { tone: "ink", shape: "diamond" } },
  message: { label: "message handed over", look: { tone: "repair", shape: "circle" } },
} satisfies Record<string, Key>;

function arrowOf(packet: NetPacket, nameOf: (address: string) => string): Arrow {
  return {
    ...packet,
    title: `${nameOf(packet.from)}: ${packetWords(packet, nameOf)}`,
    key: packet.corrupted ? keys.damaged : keys.datagram,
    cross: getsThrough(packet) ? undefined : "lost",
    isCutShort: !getsThrough(packet) && packet.fate !== "unreachable",
  };
}

function bandOf({ node, why, fromMs, toMs }: Absence): Band {
  return { rail: node, fromMs, toMs, key: keys[why] };
}

function markOf(event: NetTraceEvent): Mark | [] {
  if (event.type !== "note" && event.type !== "message") return [];
  const { atMs, node, type } = event;
  const text = event.type === "note" ? event.text : event.label;
  return node === undefined ? { atMs, text } : { atMs, text, on: { rail: node, key: keys[type] } };
}

export function railsDrawing(title: string, trace: NetTrace, stretch: Stretch): Drawing {
  const nameOf = namer(trace);
  const packets = packetsOf(trace).filter((each) => overlaps(stretch, each.atMs, each.arrivesMs));
  const lost = packets.filter((packet) => !getsThrough(packet)).length;
  const notes = [
    `${count(packets.length, "datagram")} in this stretch, of which ${lost} did not arrive.`,
    packets.length > mostMarks && `The first ${count(mostMarks, "datagram")} are drawn.`,
    trace.nodes.length > mostRails && `The first ${mostRails} nodes are drawn.`,
  ];
  return {
    title,
    note: notes.filter(Boolean).join(" "),
    draw: (svg, width) =>
      drawRails(svg, width, {
        rails: trace.nodes.map(({ address, name }) => ({ id: address, name })),
        stretch,
        arrows: packets.slice(0, mostMarks).map((packet) => arrowOf(packet, nameOf)),
        bands: absences(trace).map(bandOf),
        marks: trace.events.filter(({ atMs }) => overlaps(stretch, atMs)).flatMap(markOf),
      }),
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
