import { expectFunction } from "../arguments.js";
import type { NativeTap } from "./native.js";
import type { Surroundings } from "./process.js";
import type { Datagram, DatagramEvent, DatagramFate } from "./types.js";

/** By `Fate`. */
const fates: readonly DatagramFate[] = [
  "inFlight",
  "arrived",
  "lost",
  "lost",
  "tooBig",
  "queueFull",
  "partitioned",
  "dropped",
  "overflowed",
  "unreachable",
  "policed",
];

/** Those who watch a network's datagrams, and those who drop them. With none, they cost nothing. */
export class Taps {
  readonly #around: Surroundings;
  readonly #taps = new Set<(event: DatagramEvent) => void>();
  readonly #rules = new Set<(datagram: Datagram) => unknown>();

  constructor(around: Surroundings) {
    this.#around = around;
    this.#install();
  }

  tap(handler: (event: DatagramEvent) => void): () => void {
    return this.#add(this.#taps, this.#around.clock.guard("tap", expectFunction(handler, "tap")));
  }

  dropIf(rule: (datagram: Datagram) => boolean): () => void {
    expectFunction(rule, "rule");
    return this.#add(this.#rules, (datagram) => rule(datagram));
  }

  #add<Member>(members: Set<Member>, member: Member): () => void {
    members.add(member);
    this.#install();
    return () => {
      if (members.delete(member) && !this.#around.network.isDisposed) {
        this.#install();
      }
    };
  }

  #install(): void {
    const { network, recorder } = this.#around;
    network.get().setTap(recorder || this.#taps.size > 0 ? this.#onEvent : undefined);
    network.get().setFilter(this.#rules.size > 0 ? this.#shouldDrop : undefined);
  }

  #datagram(payload: Uint8Array, from: number, to: number, sentMs: number): Datagram {
    const { addresses } = this.#around;
    return { from: addresses.siteAt(from).party, to: addresses.siteAt(to).party, sentMs, payload };
  }

  readonly #onEvent: NativeTap = (payload, _, from, to, sentMs, arrivesMs, code, flags) => {
    const { addresses, clock, recorder } = this.#around;
    const datagram = this.#datagram(payload, from, to, sentMs);
    const isInVain = fates[code] === "arrived" && !addresses.isHeld(datagram.to.address);
    const event: DatagramEvent = {
      ...datagram,
      fate: isInVain ? "unreachable" : (fates[code] ?? "lost"),
      arrivesMs,
      corrupted: (flags & 1) !== 0,
      duplicate: (flags & 2) !== 0,
    };
    recorder?.datagram(event);
    for (const tap of this.#taps) {
      clock.report(() => this.#taps.has(tap) && tap(event));
    }
  };

  /** Every rule sees every datagram, so one that counts them does not depend on the others. */
  readonly #shouldDrop: NativeTap<boolean> = (payload, _, from, to, sentMs) => {
    const datagram = this.#datagram(payload, from, to, sentMs);
    return [...this.#rules]
      .map((rule) => this.#around.clock.askRule(() => rule(datagram)))
      .includes(true);
  };
}
