import { expectFunction, expectSpan, snapshot } from "../arguments.js";
import { type NativeObject, unwrap } from "../bindings.js";
import { Handle } from "../handle.js";
import type { Host } from "./actor.js";
import { Clock } from "./clock.js";
import type { NativeNetwork, NetworkBindings } from "./native.js";
import { type MeshNode, wrapNode } from "./node.js";
import { type Session, wrapSession } from "./session.js";
import type * as Types from "./types.js";

/** A seeded network on a virtual clock. The same seed and calls give the same run everywhere. */
export interface SimNet {
  readonly nowMs: number;
  /** One end of a connection. An address holds one session or node at a time. */
  session(address: Types.Address, peer: Types.Address, settings?: Types.SessionSettings): Session;
  node(address: Types.Address, settings: Types.NodeSettings): MeshNode;
  /** Runs every session, node and timer for `ms`. Handlers are called only from here. */
  advance(ms: number): void;
  /** Advances until `done` gives true, and says whether it did within `limitMs`. */
  advanceUntil(done: () => boolean, limitMs: number): boolean;
  /** Calls `handler` after `ms` of simulated time. Gives a function that cancels it. */
  setTimeout(handler: () => void, ms: number): () => void;
  /** Replaces the settings of every link that has none of its own. */
  setDefaultLink(link: Types.NetworkLink): void;
  /** Gives one direction its own settings. Keys left out take their defaults. */
  setLink(from: Types.Address, to: Types.Address, link: Types.NetworkLink): void;
  resetLink(from: Types.Address, to: Types.Address): void;
  /** Cuts these addresses off from all others. Partitions add up. */
  partition(side: readonly Types.Address[]): void;
  heal(): void;
  stats(): Types.NetworkStats;
  /** Frees the network with its sessions and nodes. Every later call on any of them throws. */
  dispose(): void;
}

class Network implements SimNet {
  readonly #bindings: NetworkBindings;
  readonly #handle: Handle<NativeNetwork>;
  readonly #clock: Clock;
  readonly #actors = new Set<Handle<NativeObject>>();

  constructor(bindings: NetworkBindings, native: NativeNetwork) {
    this.#bindings = bindings;
    this.#handle = new Handle(native, "network");
    this.#clock = new Clock(this.#handle);
  }

  get nowMs(): number {
    return this.#handle.get().nowMs();
  }

  session(address: Types.Address, peer: Types.Address, settings?: Types.SessionSettings): Session {
    this.#clock.expectNoHandler("make a session");
    const native = this.#bindings.openSession(
      this.#handle.get(),
      address,
      peer,
      snapshot(settings),
    );
    const handle = new Handle(unwrap(native), "session");
    return wrapSession(handle, this.#adopt(handle));
  }

  node(address: Types.Address, settings: Types.NodeSettings): MeshNode {
    this.#clock.expectNoHandler("make a node");
    const native = this.#bindings.openNode(this.#handle.get(), address, snapshot(settings));
    const handle = new Handle(unwrap(native), "node");
    return wrapNode(handle, this.#adopt(handle));
  }

  advance(ms: number): void {
    this.#clock.advance(expectSpan(ms, "ms"), () => false);
  }

  advanceUntil(done: () => boolean, limitMs: number): boolean {
    return this.#clock.advance(expectSpan(limitMs, "limitMs"), expectFunction(done, "done"));
  }

  setTimeout(handler: () => void, ms: number): () => void {
    return this.#clock.setTimeout(expectFunction(handler, "handler"), expectSpan(ms, "ms"));
  }

  setDefaultLink(link: Types.NetworkLink): void {
    unwrap(this.#handle.get().setDefaultLink(snapshot(link)));
  }

  setLink(from: Types.Address, to: Types.Address, link: Types.NetworkLink): void {
    unwrap(this.#handle.get().setLink(from, to, snapshot(link)));
  }

  resetLink(from: Types.Address, to: Types.Address): void {
    unwrap(this.#handle.get().resetLink(from, to));
  }

  partition(side: readonly Types.Address[]): void {
    unwrap(this.#handle.get().partition(snapshot(side)));
  }

  heal(): void {
    this.#handle.get().heal();
  }

  stats(): Types.NetworkStats {
    return this.#handle.get().stats();
  }

  dispose(): void {
    this.#clock.expectIdle("dispose of the network");
    for (const actor of this.#actors) {
      actor.dispose();
    }
    this.#actors.clear();
    this.#handle.dispose();
  }

  /** Keeps an actor until it or the network is disposed of. */
  #adopt(actor: Handle<NativeObject>): Host {
    this.#actors.add(actor);
    return {
      guard: (handler) => this.#clock.guard(expectFunction(handler, "handler")),
      dispose: () => {
        this.#clock.expectNoHandler("dispose of a session or a node");
        actor.dispose();
        this.#actors.delete(actor);
      },
    };
  }
}

export function createSimNet(bindings: NetworkBindings, settings?: Types.NetworkSettings): SimNet {
  return new Network(bindings, unwrap(bindings.createNetwork(snapshot(settings))));
}
