// A mesh's packets as things that cross the picture.

import { bisector } from "d3";
import type { Packet } from "../../sim/events";

export type Traffic = "probe" | "indirect" | "rumour" | "message";

/** A packet's journey from one node's place to another's, for as long as it is drawn. */
export interface Flight {
  readonly traffic: Traffic;
  readonly from: number;
  readonly to: number;
  readonly atMs: number;
  /** A later hop of a relayed packet sets out when the one before is drawn arriving. */
  readonly lagMs: number;
  readonly forMs: number;
  readonly arrives: boolean;
}

/** Packets cross a LAN too quickly to see, so each is drawn for at least this long. */
const shortestMs = 220;
const mostInFlight = 300;
const byTime = bisector((flight: Flight) => flight.atMs);

/** The share of the way at which a lost packet stops. */
export const lostAt = 0.6;

/** Acks, and the upkeep of connections and routes, are drawn as thinly as probes. */
function trafficOf({ kind, rumours = [], messages = [] }: Packet): Traffic {
  if (messages.length > 0) return "message";
  if (kind === "pingReq" || kind === "relayAck" || kind === "nack") return "indirect";
  return kind === "gossip" || rumours.length > 0 ? "rumour" : "probe";
}

export class Flights {
  private readonly all: Flight[] = [];
  private longestMs = 0;
  /** When each relayed packet is drawn reaching its relay, by that relay and its real arrival. */
  private readonly relayed = new Map<string, number>();

  /** `packets` may grow at its end. */
  constructor(
    private readonly packets: readonly Packet[],
    private readonly placeOf: (name: string) => number,
  ) {}

  /** The newest of the flights that are under way. */
  at(time: number): Flight[] {
    for (const packet of this.packets.slice(this.all.length)) this.add(packet);
    return this.all
      .slice(byTime.left(this.all, time - this.longestMs), byTime.right(this.all, time))
      .filter(({ atMs, lagMs, forMs }) => time - atMs >= lagMs && time - atMs <= lagMs + forMs)
      .slice(-mostInFlight);
  }

  private add(packet: Packet): void {
    const forMs = Math.max(shortestMs, (packet.arrivesMs ?? 0) - packet.atMs);
    const { origin, target, node, peer, atMs, arrivesMs } = packet;
    const lagMs = (this.relayed.get([origin, target, node, atMs].join()) ?? atMs) - atMs;
    if (target && peer !== target) {
      this.relayed.set([origin, target, peer, arrivesMs].join(), atMs + lagMs + forMs);
    }
    this.longestMs = Math.max(this.longestMs, lagMs + forMs);
    this.all.push({
      traffic: trafficOf(packet),
      from: this.placeOf(packet.node),
      to: this.placeOf(packet.peer),
      atMs,
      lagMs,
      forMs,
      arrives: packet.arrivesMs !== null,
    });
  }
}

/** A flight starts a quarter of the way out, so that a step to its sending already shows it. */
export function progress({ atMs, lagMs, forMs, arrives }: Flight, time: number): number {
  return Math.min(0.25 + (0.75 * (time - atMs - lagMs)) / forMs, arrives ? 1 : lostAt);
}
