import type { PacketPart } from "../formats/events.js";
import type { LifeChange, NetTrace, NetTraceEvent } from "../formats/net-trace.js";
import type { Site } from "./addresses.js";
import type { Address, DatagramEvent, Party } from "./types.js";

type Packet = Extract<NetTraceEvent, { type: "packet" }>;

const mostEvents = 100_000;
const labelBytes = 80;
const mostNoteLength = 300;

const decoder = new TextDecoder();
const unprintable = /[^\P{C}\t\r\n]|\uFFFD(?!$)/u;

/** The start of a payload: as text if it is text, and else in hex. */
function preview(payload: Uint8Array): string {
  const text = decoder.decode(payload.subarray(0, labelBytes));
  if (!unprintable.test(text) && text !== "\uFFFD") {
    return payload.length > labelBytes ? `${text.replace(/\uFFFD$/, "")}…` : text;
  }
  const hex = Array.from(payload.subarray(0, 16), (byte) => byte.toString(16).padStart(2, "0"));
  return hex.join(" ") + (payload.length > hex.length ? "…" : "");
}

function frameNames(parts: readonly PacketPart[]): string {
  const names = parts
    .filter(({ name }) => name !== "Checksum" && name !== "Padding")
    .map(({ name, summary }) => (name === "Header" ? summary.split(/\W/)[0] : name));
  return [...new Set(names)].filter((name) => name !== "Packet").join(", ");
}

/** Keeps the latest events of a network, for the page to draw. */
export class Recorder {
  readonly #nowMs: () => number;
  readonly #nodes = new Map<Address, Party>();
  /** How to take apart the datagrams of each address at which taut runs. */
  readonly #inspectors = new Map<Address, (datagram: Uint8Array) => PacketPart[]>();
  /** By link and time of sending. */
  readonly #inFlight = new Map<string, Packet[]>();
  readonly #ring: NetTraceEvent[] = [];
  #count = 0;
  #label: string | undefined;

  constructor(nowMs: () => number) {
    this.#nowMs = nowMs;
  }

  inspectWith(site: Site, inspector: (datagram: Uint8Array) => PacketPart[]): void {
    this.#inspectors.set(site.address, inspector);
  }

  /** For the datagram that a socket is about to send. */
  labelWith(label: string | undefined): void {
    this.#label = label?.slice(0, labelBytes);
  }

  life({ address, party }: Site, change: LifeChange): void {
    this.#nodes.set(address, party);
    if (change === "crashed") {
      this.#inspectors.delete(address);
    }
    this.#add({ atMs: this.#nowMs(), type: "life", node: address, change });
  }

  note(text: string, site?: Site): void {
    const node = site && { node: site.address };
    this.#add({ atMs: this.#nowMs(), type: "note", ...node, text: text.slice(0, mostNoteLength) });
  }

  message({ address }: Site, sender: string, payload: Uint8Array): void {
    const label = preview(payload);
    this.#add({ atMs: this.#nowMs(), type: "message", node: address, sender, label });
  }

  datagram(event: DatagramEvent): void {
    const key = `${event.from.address} ${event.to.address} ${event.sentMs}`;
    const flying = this.#inFlight.get(key) ?? [];
    if (this.#isEndOfFlight(event, flying)) {
      this.#land(event, flying);
    } else {
      this.#launch(event, flying);
    }
    if (flying.length === 0) {
      this.#inFlight.delete(key);
    } else {
      this.#inFlight.set(key, flying);
    }
  }

  trace(seed: number): NetTrace {
    const oldest = this.#count % mostEvents;
    const events = [...this.#ring.slice(oldest), ...this.#ring.slice(0, oldest)];
    return {
      format: "taut-trace",
      version: 1,
      seed,
      endMs: this.#nowMs(),
      nodes: [...this.#nodes.values()].map((party) => ({ ...party })),
      events: events.map((event) => ({ ...event })),
      eventsOmitted: this.#count - events.length,
    };
  }

  #isEndOfFlight({ fate, sentMs }: DatagramEvent, flying: readonly Packet[]): boolean {
    const isAtTheDoor = fate === "arrived" || fate === "unreachable" || fate === "overflowed";
    return flying.length > 0 && (isAtTheDoor || sentMs < this.#nowMs());
  }

  #launch(event: DatagramEvent, flying: Packet[]): void {
    const { from, to, sentMs, arrivesMs, fate, payload } = event;
    const parts = this.#inspectors.get(from.address)?.(payload);
    const packet: Packet = {
      atMs: sentMs,
      type: "packet",
      from: from.address,
      to: to.address,
      arrivesMs,
      fate,
      ...(event.corrupted && { corrupted: true }),
      ...(event.duplicate && { duplicate: true }),
      bytes: payload.length,
      label: parts ? frameNames(parts) : (this.#label ?? preview(payload)),
    };
    this.#nodes.set(to.address, to);
    this.#add(packet);
    if (fate === "inFlight") {
      flying.push(packet);
    }
  }

  #land({ arrivesMs, fate }: DatagramEvent, flying: Packet[]): void {
    const punctual = flying.findIndex((packet) => packet.arrivesMs === arrivesMs);
    for (const packet of flying.splice(Math.max(punctual, 0), 1)) {
      Object.assign(packet, { arrivesMs, fate });
    }
  }

  #add(event: NetTraceEvent): void {
    this.#ring[this.#count++ % mostEvents] = event;
  }
}
