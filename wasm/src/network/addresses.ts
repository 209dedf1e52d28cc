import { unwrap } from "../boundary.js";
import type { Handle } from "../handle.js";
import { asSender } from "./messages.js";
import type { NativeNetwork } from "./native.js";
import type { Address, Party, Place } from "./types.js";

/** An address of the network. C++ knows it by its index. */
export interface Site {
  readonly index: number;
  readonly address: Address;
  /** Who is there, or was last. */
  party: Party;
}

const mostListed = 8;

/** Every handler is given the same one, so none may change it. */
function toParty(name: string, address: Address): Party {
  return Object.freeze(asSender({ name, address }));
}

/**
 * The addresses of one network. The simulator takes any that parses, so a mistyped one would do
 * nothing. A call may come just before its session or node is made, so `check` waits for time to pass.
 */
export class Addresses {
  readonly #network: Handle<NativeNetwork>;
  readonly #sites: Site[] = [];
  /** By each spelling of an address that has been met, and by name. */
  readonly #byText = new Map<string, Site>();
  readonly #held = new Set<Address>();
  readonly #everHeld = new Set<Address>();
  /** Dialled, or laid out on the empty network: something may come to them later. */
  readonly #awaited = new Set<Address>();
  readonly #introducers = new Set<Address>();
  /** What is yet to be checked: the call that named each address, and each session's peer. */
  readonly #named = new Map<Address, string>();
  readonly #peers = new Map<Address, Address>();

  constructor(network: Handle<NativeNetwork>) {
    this.#network = network;
  }

  site(place: Place): Site {
    const text = typeof place === "object" && place !== null ? place.address : place;
    let site = this.#byText.get(text);
    if (site === undefined) {
      site = this.siteAt(unwrap(this.#network.get().hostAt(text)));
      this.#byText.set(text, site);
    }
    return site;
  }

  siteAt(index: number): Site {
    let site = this.#sites[index];
    if (site === undefined) {
      const address = this.#network.get().addressOf(index);
      site = { index, address, party: toParty(address, address) };
      this.#sites[index] = site;
    }
    return site;
  }

  read(place: Place): Address {
    return this.site(place).address;
  }

  isHeld(address: Address): boolean {
    return this.#held.has(address);
  }

  readAll(places: readonly Place[], call: string): Address[] {
    if (!Array.isArray(places)) {
      throw new TypeError(`${call}: expected an array of addresses, sessions or nodes`);
    }
    if (places.some(Array.isArray)) {
      throw new TypeError(`${call}: found an array inside the array; spread it with ...`);
    }
    return Array.from(places, (place) => this.read(place));
  }

  freeSite(place: Place): Site {
    const site = this.site(place);
    if (this.#held.has(site.address)) {
      throw new Error(
        `${site.address} already has a session, a node or a socket: dispose of that first`,
      );
    }
    return site;
  }

  /** Nodes settle a clash of names among themselves. Nobody would notice one between others. */
  expectFreeName(name: string): string {
    if (typeof name !== "string" || name === "") {
      throw new TypeError("settings.name: expected a string that is not empty");
    }
    const site = this.#byText.get(name);
    if (site?.party.name === name && this.#held.has(site.address)) {
      throw new Error(`settings.name: ${site.address} is already called ${name}`);
    }
    return name;
  }

  hold(site: Site, name: string): void {
    const { address } = site;
    site.party = toParty(name, address);
    // Every address has a colon, so a name without one cannot hide an address.
    if (!name.includes(":")) {
      this.#byText.set(name, site);
    }
    this.#held.add(address);
    this.#everHeld.add(address);
  }

  release(address: Address): void {
    this.#held.delete(address);
    this.#peers.delete(address);
  }

  noteNamed(addresses: readonly Address[], call: string): void {
    for (const address of addresses) {
      if (this.#everHeld.size === 0) {
        this.#awaited.add(address);
      } else {
        this.#named.set(address, call);
      }
    }
  }

  notePeer(address: Address, peer: Address): void {
    this.#awaited.add(peer);
    this.#peers.set(address, peer);
  }

  noteIntroducers(introducers: readonly Address[]): void {
    for (const address of introducers) {
      this.#awaited.add(address);
      this.#introducers.add(address);
    }
  }

  /** Throws for one mistake in the calls since the last check, and never twice for the same. */
  check(): void {
    for (const [address, call] of this.#named) {
      this.#named.delete(address);
      if (!this.#everHeld.has(address) && !this.#awaited.has(address)) {
        throw new Error(`${call}: ${this.#nothingAt([address])}`);
      }
    }
    if (this.#peers.size === 0) {
      return;
    }
    const peers = new Map(this.#peers);
    this.#peers.clear();
    for (const [address, peer] of peers) {
      const peersPeer = peers.get(peer);
      if (peersPeer !== undefined && !this.#everHeld.has(peersPeer)) {
        const mismatch = `the session at ${peer} sends to ${peersPeer}, not back to ${address}`;
        throw new Error(`${mismatch}: ${this.#nothingAt([peersPeer])}`);
      }
    }
  }

  /** When every node dials nothing, their introducer may simply start late. */
  checkIntroducers(name: string, introducers: readonly Address[]): void {
    const exists = (address: Address): boolean => this.#everHeld.has(address);
    if (!introducers.some(exists) && [...this.#introducers].some(exists)) {
      throw new Error(`${name} cannot join: ${this.#nothingAt(introducers)}`);
    }
  }

  #nothingAt(addresses: readonly Address[]): string {
    const known = [...this.#everHeld];
    const listed = known.slice(0, mostListed).join(", ") + (known.length > mostListed ? ", …" : "");
    return `no session or node has had the address ${addresses.join(" or ")}; there are ${listed}`;
  }
}
