// A network's trace, as the things that are drawn and said of it.

import type { NetTrace, NetTraceEvent } from "taut-sim";
import type { LogLine } from "../../ui/event-log";
import type { Stretch } from "../retransmits/stretch";

export type NetPacket = Extract<NetTraceEvent, { type: "packet" }>;

/** A time during which a node did nothing. */
export interface Absence {
  readonly node: string;
  readonly why: "crashed" | "frozen";
  readonly fromMs: number;
  toMs: number;
}

const fateWords: Readonly<Record<string, string>> = {
  lost: "It is lost.",
  tooBig: "It is too long for the link.",
  queueFull: "The link's queue has no room for it.",
  policed: "It exceeds the policer's rate.",
  partitioned: "The partition stops it.",
  dropped: "A drop rule takes it.",
  overflowed: "The receive queue has no room for it.",
  unreachable: "Nobody is there to take it.",
};

const lifeWords: Readonly<Record<string, string>> = {
  started: "Starts.",
  crashed: "Crashes.",
  frozen: "Freezes.",
  thawed: "Goes on.",
};

export function namer({ nodes }: NetTrace): (address: string) => string {
  const names = new Map(nodes.map(({ name, address }) => [address, name]));
  return (address) => names.get(address) ?? address;
}

export function packetsOf({ events }: NetTrace): NetPacket[] {
  return events.filter((event) => event.type === "packet");
}

export function getsThrough({ fate }: NetPacket): boolean {
  return fate === "arrived" || fate === "inFlight";
}

export function overlaps({ start, end }: Stretch, fromMs: number, toMs = fromMs): boolean {
  return fromMs <= end && toMs >= start;
}

export function absences({ events }: NetTrace): Absence[] {
  const all: Absence[] = [];
  const open = new Map<string, Absence>();
  for (const event of events) {
    if (event.type !== "life") continue;
    const { node, change, atMs } = event;
    const ended = open.get(node);
    if (ended) ended.toMs = atMs;
    open.delete(node);
    if (change !== "crashed" && change !== "frozen") continue;
    const absence = { node, why: change, fromMs: atMs, toMs: Number.POSITIVE_INFINITY };
    open.set(node, absence);
    all.push(absence);
  }
  return all;
}

function contents({ label, bytes }: NetPacket): string {
  return label ? `“${label}” (${bytes} B)` : `${bytes} B`;
}

export function packetWords(packet: NetPacket, nameOf: (address: string) => string): string {
  const start = packet.duplicate ? "The link repeats" : "Sends";
  const damage = packet.corrupted && getsThrough(packet) ? "It is damaged on the way." : undefined;
  const fate = Object.hasOwn(fateWords, packet.fate) ? fateWords[packet.fate] : damage;
  return `${start} ${contents(packet)} to ${nameOf(packet.to)}. ${fate ?? ""}`.trim();
}

export function traceLog(trace: NetTrace): LogLine[] {
  const nameOf = namer(trace);
  const lines = trace.events.flatMap((event): LogLine[] => {
    const time = event.atMs;
    if (event.type === "packet") {
      const sent = { time, source: nameOf(event.from), text: packetWords(event, nameOf) };
      const text = `Gets ${contents(event)} from ${sent.source}${event.corrupted ? ", damaged" : ""}.`;
      const got = { time: event.arrivesMs, source: nameOf(event.to), text };
      return event.fate === "arrived" ? [sent, got] : [sent];
    }
    const source = event.node === undefined ? "network" : nameOf(event.node);
    if (event.type === "note") return [{ time, source, text: event.text }];
    if (event.type === "life") return [{ time, source, text: `${lifeWords[event.change] ?? ""}` }];
    return [{ time, source, text: `Is handed “${event.label}” from ${event.sender}.` }];
  });
  return lines.sort((a, b) => a.time - b.time);
}
