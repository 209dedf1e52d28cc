// A real run on rails: the whole of it, and the packets of a stretch.

import { sort } from "d3";
import type { Drawing } from "../../charts/figure";
import type { Key } from "../../charts/legend";
import { kinds, packetName, whyResent } from "../../sim/describe";
import { count, ms } from "../../ui/format";
import type { Stretch } from "../retransmits/stretch";
import { overlaps } from "../trace/model";
import { type Arrow, type Band, drawRails, type Mark, mostMarks, type Rails } from "../trace/rails";
import type { Finding } from "./findings";
import type { RealRun } from "./model";
import type { RealPacket } from "./packets";
import { packetWords } from "./words";

const mostMembers = 12;
/** About how many retransmits fit side by side on a rail. */
const slots = 150;

const keys = {
  data: { label: "data", look: { tone: "taut", line: "plain" } },
  resent: { label: "resent", look: { tone: "ink", line: "dashed" } },
  repair: { label: "repair", look: { tone: "repair", line: "dotted" } },
  other: { label: "ack, handshake, gossip", look: { tone: "muted", line: "thin" } },
  suspect: { label: "held suspect", look: { tone: "suspect", area: true } },
  dead: { label: "held dead", look: { tone: "loss", area: true } },
  left: { label: "has left", look: { tone: "muted", area: true } },
  verdict: { label: "verdict", look: { tone: "ink", shape: "diamond" } },
  retransmit: { label: "retransmit", look: { tone: "loss", shape: "cross" } },
} satisfies Record<string, Key>;

/** The node's own rail, then those of all members or, in a large mesh, the `notable` first ones. */
function railsOf({ recording, members }: RealRun, notable: readonly string[]): Rails["rails"] {
  const chosen = new Set([...new Set([...notable, ...members])].slice(0, mostMembers));
  const names = [recording.node, ...members.filter((member) => chosen.has(member))];
  return names.map((name) => ({ id: name, name }));
}

function crowdNote({ members }: RealRun): string {
  return members.length > mostMembers
    ? ` ${mostMembers} of ${members.length} members are drawn.`
    : "";
}

function bandsOf({ verdicts }: RealRun): Band[] {
  return verdicts.flatMap(({ member, state, atMs, untilMs }) =>
    state === "alive" ? [] : { rail: member, fromMs: atMs, toMs: untilMs, key: keys[state] },
  );
}

function marksOf({ verdicts, recording: { wholeAfterMs } }: RealRun): Mark[] {
  const marks = verdicts.map(
    ({ atMs, member, state }): Mark => ({
      atMs,
      text: state,
      on: { rail: member, key: keys.verdict },
    }),
  );
  const dropped =
    wholeAfterMs === undefined ? [] : [{ atMs: wholeAfterMs, text: "packets not kept" }];
  return [...marks, ...dropped];
}

function thinned({ retransmits, whole }: RealRun): Mark[] {
  const slotMs = (whole.end - whole.start) / slots;
  const bySlot = new Map(
    retransmits.map((each) => [`${Math.floor(each.atMs / slotMs)} ${each.member}`, each]),
  );
  return [...bySlot.values()].map(({ atMs, member }) => ({
    atMs,
    text: "",
    on: { rail: member, key: keys.retransmit },
  }));
}

export function overview(run: RealRun, picked: Finding | undefined): Drawing {
  const { verdicts, retransmits, whole } = run;
  const grave = verdicts.filter(({ state }) => state !== "alive");
  const notable = [picked ?? [], grave.toReversed(), retransmits]
    .flat()
    .map(({ member }) => member);
  const model = {
    rails: railsOf(run, notable).slice(1),
    stretch: { ...whole, end: whole.end + (whole.end - whole.start) / 50 },
    arrows: [],
    bands: bandsOf(run),
    marks: [...thinned(run), ...marksOf(run)],
    pitch: 30,
  };
  return {
    title: "The whole run",
    note: `What ${run.recording.node} believed of each member.${crowdNote(run)}`,
    draw: (svg, width) => drawRails(svg, width, model),
    rows: () =>
      sort([...verdicts, ...retransmits], ({ atMs }) => atMs).map((finding) => ({
        "Time (ms)": finding.atMs,
        member: finding.member,
        what: finding.title,
        why: finding.why,
        evidence: finding.evidence,
      })),
  };
}

/** One clock cannot time a trip, so it is taken as half the round trip. */
function flightOf({ event, rtt }: RealPacket): [number, number] {
  const tripMs = (rtt?.srttMs ?? 0) / 2;
  const leavesMs = event.type === "sent" ? event.atMs : event.atMs - tripMs;
  return [leavesMs, leavesMs + tripMs];
}

function keyOf(packet: RealPacket): Key {
  if (whyResent(packet)) return keys.resent;
  return packet.kind === "data" || packet.kind === "repair" ? keys[packet.kind] : keys.other;
}

function labelOf({ number, kind }: RealPacket): string {
  if (number !== null) return String(number);
  return kind === "ping" || kind === "hello" || kind === "welcome" ? kinds[kind] : "";
}

function arrowOf(packet: RealPacket, node: string): Arrow {
  const { type, peer } = packet.event;
  const [atMs, arrivesMs] = flightOf(packet);
  const isLost = packet.fate === "lost";
  return {
    from: type === "sent" ? node : peer,
    to: type === "sent" ? peer : node,
    atMs,
    arrivesMs,
    label: labelOf(packet),
    title: packetWords(packet),
    key: keyOf(packet),
    cross: isLost ? "declared lost" : undefined,
    isCutShort: isLost,
  };
}

function isRoutine(packet: RealPacket): boolean {
  return packet.fate !== "lost" && !whyResent(packet);
}

export function packetDiagram(
  run: RealRun,
  stretch: Stretch,
  picked: Finding | undefined,
): Drawing {
  const { node, wholeAfterMs = 0 } = run.recording;
  const packets = run.packets.filter((packet) => overlaps(stretch, ...flightOf(packet)));
  const drawn = sort(packets, isRoutine).slice(0, mostMarks);
  const notable = [picked?.member ?? [], drawn.map(({ event }) => event.peer)].flat();
  const lost = packets.filter(({ fate }) => fate === "lost").length;
  const notes = [
    stretch.start < wholeAfterMs && `Packets from before ${ms(wholeAfterMs)} were not kept.`,
    stretch.end >= wholeAfterMs &&
      `${count(packets.length, "datagram")} here, ${lost} declared lost.`,
    packets.length > mostMarks && `${count(mostMarks, "datagram")} are drawn.`,
    packets.length > 0 && "A trip is drawn as half of SRTT.",
  ];
  const model = {
    rails: railsOf(run, notable),
    stretch,
    arrows: drawn.map((packet) => arrowOf(packet, node)),
    bands: bandsOf(run),
    marks: marksOf(run),
  };
  return {
    title: "Packets",
    note: notes.filter(Boolean).join(" ") + crowdNote(run),
    draw: (svg, width) => drawRails(svg, width, model),
    rows: () =>
      packets.map((packet) => ({
        "Time (ms)": packet.event.atMs,
        direction: packet.event.type,
        member: packet.event.peer,
        packet: packetName(packet),
        bytes: packet.event.bytes,
        fate: packet.fate,
        "why resent": whyResent(packet),
      })),
  };
}
