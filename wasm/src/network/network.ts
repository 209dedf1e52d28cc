import { expectFunction, expectNoMore, expectSpan, expectString, snapshot } from "../arguments.js";
import { type NativeObject, unwrap } from "../boundary.js";
import type { NetTrace } from "../formats/net-trace.js";
import { Handle } from "../handle.js";
import { Addresses, type Site } from "./addresses.js";
import { Clock } from "./clock.js";
import type { NativeNetwork, NetworkBindings } from "./native.js";
import { type MeshNode, wrapNode } from "./node.js";
import { Life, type Surroundings } from "./process.js";
import { Recorder } from "./recorder.js";
import { type Session, wrapSession } from "./session.js";
import { type Socket, wrapSocket } from "./socket.js";
import { Taps } from "./taps.js";
import type * as Types from "./types.js";

type SessionSettings = Types.SessionSettings & Types.Named;

/** A seeded network on a virtual clock. The same seed and calls give the same run everywhere. */
export interface SimNet extends Disposable {
  readonly nowMs: number;
  /** One end of a connection. An address holds one session, node or socket at a time. */
  session(address: Types.Place, peer: Types.Place, settings?: SessionSettings): Session;
  node(address: Types.Place, settings: Types.NodeSettings): MeshNode;
  socket(address: Types.Place, settings?: Types.Named): Socket;
  /** Runs every session, node, socket and timer for `ms`. Handlers are called only from here. */
  advance(ms: number): void;
  /** Advances until `done` gives true, and says whether it did within `limitMs`. */
  advanceUntil(done: () => boolean, limitMs: number): boolean;
  /** As `advance`, for `async` handlers and timers: time stands still while they can go on. */
  advanceAsync(ms: number): Promise<void>;
  advanceUntilAsync(done: () => boolean, limitMs: number): Promise<boolean>;
  /** Calls `handler` after `ms` of simulated time. Gives a function that cancels it. */
  setTimeout(handler: () => void, ms: number): () => void;
  /** From 0 to just under 1, by the seed. Drawing changes nothing else in the run. */
  random(): number;
  /** Reports each datagram when it is sent, and when its flight ends. Gives a function that stops. */
  tap(handler: (event: Types.DatagramEvent) => void): () => void;
  /** Drops each datagram for which `rule` gives true as it is sent. Gives a function that stops. */
  dropIf(rule: (datagram: Types.Datagram) => boolean): () => void;
  /** Writes a line into the trace, if there is one. */
  note(text: string): void;
  /** The run so far, if the network was made with `trace: true`. The page opens it as JSON. */
  trace(): NetTrace;
  /** Replaces the settings of every link that has none of its own. */
  setDefaultLink(link: Types.NetworkLink): void;
  /** Gives one direction its own settings. Keys left out take their defaults. */
  setLink(from: Types.Place, to: Types.Place, link: Types.NetworkLink): void;
  resetLink(from: Types.Place, to: Types.Place): void;
  /** Has the links with this `bottleneck` follow the text of a Mahimahi trace; "" ends that. */
  setCapacity(bottleneck: number, mahimahi: string): void;
  /** Puts a place behind a NAT, or with null takes it out. Its mappings are gone. */
  setNat(place: Types.Place, nat: Types.NetworkNat | null): void;
  /** Its NAT forgets its mappings, so its next datagram has a new outside port. */
  rebind(place: Types.Place): void;
  /** Gives a place a free address, and does not tell it. Calls here go on naming it as before. */
  move(place: Types.Place, address: Types.Address): void;
  /** Makes each group a side of its own, cut off from all others. Earlier sides stay. */
  partition(...sides: readonly (readonly Types.Place[])[]): void;
  /** Ends every partition. Links keep their settings. */
  heal(): void;
  stats(): Types.NetworkStats;
  /** Frees the network with all that is on it. Every later call on any of them throws. */
  dispose(): void;
}

/** Left out, a link would mean the defaults, and so undo every setting in silence. */
function expectLink(link: Types.NetworkLink): Types.NetworkLink {
  if (link === undefined) {
    throw new TypeError("link: expected an object, such as { loss: 1 }");
  }
  return snapshot(link, "link");
}

function expectApart(sides: readonly (readonly Types.Address[])[]): void {
  const all = sides.flatMap((side) => [...new Set(side)]);
  const twice = all.find((address, index) => all.indexOf(address) !== index);
  if (twice !== undefined) {
    throw new Error(`partition: ${twice} is on two sides; setLink can cut single links`);
  }
}

/** Takes out a key that C++ does not know. What is no object is left for C++ to refuse. */
function without<Settings, Key extends keyof NonNullable<Settings>>(
  settings: Settings,
  key: Key,
): [NonNullable<Settings>[Key] | undefined, Settings] {
  const plain = snapshot(settings, "settings");
  if (typeof plain !== "object" || plain === null) {
    return [undefined, plain];
  }
  const object: NonNullable<Settings> = plain;
  const value = object[key];
  delete object[key];
  return [value, plain];
}

class Network implements SimNet {
  readonly #bindings: NetworkBindings;
  readonly #seed: number;
  readonly #handle: Handle<NativeNetwork>;
  readonly #addresses: Addresses;
  readonly #clock: Clock;
  readonly #recorder: Recorder | undefined;
  readonly #around: Surroundings;
  readonly #taps: Taps;

  constructor(bindings: NetworkBindings, settings: Types.NetworkSettings | undefined) {
    const [trace = false, rest] = without(settings, "trace");
    if (typeof trace !== "boolean") {
      throw new TypeError("settings.trace: expected true or false");
    }
    this.#bindings = bindings;
    this.#handle = new Handle(unwrap(bindings.createNetwork(rest)), "network");
    this.#seed = rest?.seed ?? 1;
    this.#addresses = new Addresses(this.#handle);
    this.#clock = new Clock(this.#handle, () => this.#addresses.check());
    this.#recorder = trace ? new Recorder(() => this.nowMs) : undefined;
    this.#around = {
      network: this.#handle,
      clock: this.#clock,
      addresses: this.#addresses,
      recorder: this.#recorder,
      lives: new Set(),
    };
    this.#taps = new Taps(this.#around);
  }

  get nowMs(): number {
    return this.#clock.nowMs;
  }

  session(place: Types.Place, peerPlace: Types.Place, settings?: SessionSettings): Session {
    this.#clock.expectNoHandler("make a session");
    const network = this.#handle.get();
    const [site, peer] = [this.#addresses.freeSite(place), this.#addresses.site(peerPlace)];
    const [name = site.address, rest] = without(settings, "name");
    this.#addresses.expectFreeName(name);
    const native = unwrap(this.#bindings.openSession(network, site.index, peer.index, rest));
    this.#addresses.notePeer(site.address, peer.address);
    this.#inspectAt(site, rest);
    return wrapSession(this.#adopt(native, "session", site, name), peer);
  }

  node(place: Types.Place, settings: Types.NodeSettings): MeshNode {
    this.#clock.expectNoHandler("make a node");
    const network = this.#handle.get();
    const site = this.#addresses.freeSite(place);
    const plain = snapshot(settings, "settings");
    const native = unwrap(this.#bindings.openNode(network, site.index, plain));
    this.#inspectAt(site, plain.session);
    return wrapNode(this.#adopt(native, "node", site, plain.name), this.#bindings);
  }

  socket(place: Types.Place, settings: Types.Named = {}): Socket {
    this.#clock.expectNoHandler("make a socket");
    const network = this.#handle.get();
    const site = this.#addresses.freeSite(place);
    const [name = site.address, rest] = without(settings, "name");
    if (JSON.stringify(rest) !== "{}") {
      throw new TypeError("settings: expected an object with at most the key name");
    }
    this.#addresses.expectFreeName(name);
    const native = unwrap(this.#bindings.openSocket(network, site.index));
    return wrapSocket(this.#adopt(native, "socket", site, name));
  }

  advance(ms: number, ...extra: unknown[]): void {
    expectNoMore(extra, "advance takes a time; advanceUntil(done, limitMs) can stop early");
    this.#clock.advance(expectSpan(ms, "ms"));
  }

  advanceUntil(done: () => boolean, limitMs: number): boolean {
    return this.#clock.advance(expectSpan(limitMs, "limitMs"), expectFunction(done, "done"));
  }

  async advanceAsync(ms: number, ...extra: unknown[]): Promise<void> {
    expectNoMore(extra, "advanceAsync takes a time; advanceUntilAsync can stop early");
    await this.#clock.advanceAsync(expectSpan(ms, "ms"));
  }

  async advanceUntilAsync(done: () => boolean, limitMs: number): Promise<boolean> {
    return this.#clock.advanceAsync(expectSpan(limitMs, "limitMs"), expectFunction(done, "done"));
  }

  setTimeout(handler: () => void, ms: number, ...extra: unknown[]): () => void {
    expectNoMore(extra, "setTimeout passes nothing to its handler");
    return this.#clock.setTimeout(expectFunction(handler, "handler"), expectSpan(ms, "ms"));
  }

  random(): number {
    return this.#handle.get().random();
  }

  tap(handler: (event: Types.DatagramEvent) => void): () => void {
    return this.#taps.tap(handler);
  }

  dropIf(rule: (datagram: Types.Datagram) => boolean): () => void {
    return this.#taps.dropIf(rule);
  }

  note(text: string): void {
    this.#handle.get();
    expectString(text, "text");
    this.#recorder?.note(text);
  }

  trace(): NetTrace {
    if (this.#recorder === undefined) {
      throw new Error("this network keeps no trace: make it with simNet({ trace: true })");
    }
    return this.#recorder.trace(this.#seed);
  }

  setDefaultLink(link: Types.NetworkLink): void {
    unwrap(this.#handle.get().setDefaultLink(expectLink(link)));
    this.#recorder?.note(`links: ${JSON.stringify(link)}`);
  }

  setLink(from: Types.Place, to: Types.Place, link: Types.NetworkLink, ...extra: unknown[]): void {
    expectNoMore(extra, "setLink sets one direction; call it again for the other");
    const ends = [this.#addresses.read(from), this.#addresses.read(to)] as const;
    unwrap(this.#handle.get().setLink(...ends, expectLink(link)));
    this.#addresses.noteNamed(ends, "setLink");
    this.#recorder?.note(`link ${this.#names(ends, " to ")}: ${JSON.stringify(link)}`);
  }

  resetLink(from: Types.Place, to: Types.Place): void {
    const ends = [this.#addresses.read(from), this.#addresses.read(to)] as const;
    unwrap(this.#handle.get().resetLink(...ends));
    this.#addresses.noteNamed(ends, "resetLink");
    this.#recorder?.note(`link ${this.#names(ends, " to ")} reset`);
  }

  setCapacity(bottleneck: number, mahimahi: string): void {
    if (!Number.isInteger(bottleneck) || bottleneck < 1 || bottleneck >= 2 ** 32) {
      throw new TypeError("bottleneck: expected the number that its links have, 1 or more");
    }
    unwrap(this.#handle.get().setCapacity(bottleneck, expectString(mahimahi, "mahimahi")));
  }

  setNat(place: Types.Place, nat: Types.NetworkNat | null): void {
    const address = this.#addresses.read(place);
    unwrap(this.#handle.get().setNat(address, snapshot(nat, "nat")));
    this.#addresses.noteNamed([address], "setNat");
  }

  rebind(place: Types.Place): void {
    const site = this.#addresses.site(place);
    unwrap(this.#handle.get().rebind(site.address));
    this.#addresses.noteNamed([site.address], "rebind");
    this.#recorder?.note("its NAT forgets it", site);
  }

  move(place: Types.Place, address: Types.Address): void {
    const site = this.#addresses.site(place);
    unwrap(this.#handle.get().move(site.address, address));
    this.#addresses.noteNamed([site.address], "move");
    this.#recorder?.note(`moves to ${address}`, site);
  }

  partition(...groups: readonly (readonly Types.Place[])[]): void {
    if (groups.length === 0) {
      throw new TypeError("partition: expected an array of addresses for each side");
    }
    const sides = groups.map((group) => this.#addresses.readAll(group, "partition"));
    expectApart(sides);
    for (const side of sides) {
      unwrap(this.#handle.get().partition(side));
      this.#addresses.noteNamed(side, "partition");
      this.#recorder?.note(`cut off: ${this.#names(side, ", ")}`);
    }
  }

  heal(...extra: unknown[]): void {
    expectNoMore(extra, "heal ends every partition; resetLink mends one link");
    this.#handle.get().heal();
    this.#recorder?.note("healed");
  }

  stats(): Types.NetworkStats {
    return this.#handle.get().stats();
  }

  dispose(): void {
    this.#clock.expectIdle("dispose of the network");
    for (const life of this.#around.lives) {
      life.handle.dispose();
    }
    this.#around.lives.clear();
    this.#handle.dispose();
  }

  [Symbol.dispose](): void {
    if (!this.#handle.isDisposed) {
      this.dispose();
    }
  }

  #names(addresses: readonly Types.Address[], separator: string): string {
    return addresses.map((address) => this.#addresses.site(address).party.name).join(separator);
  }

  #inspectAt(site: Site, settings: Types.SessionSettings | undefined): void {
    this.#recorder?.inspectWith(site, (datagram) =>
      unwrap(this.#bindings.inspect(datagram, settings?.cluster ?? "")),
    );
  }

  #adopt<Native extends NativeObject>(
    native: Native,
    noun: string,
    site: Site,
    name: string,
  ): Life<Native> {
    this.#addresses.hold(site, name);
    return new Life(new Handle(native, `${noun} at ${site.address}`), site, this.#around);
  }
}

export function createSimNet(bindings: NetworkBindings, settings?: Types.NetworkSettings): SimNet {
  return new Network(bindings, settings);
}
