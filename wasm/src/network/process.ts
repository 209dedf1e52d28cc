/// <reference lib="esnext.disposable" preserve="true" />

import { expectFunction, expectNoMore, expectSpan, expectString } from "../arguments.js";
import type { NativeObject } from "../boundary.js";
import type { Handle } from "../handle.js";
import type { Addresses, Site } from "./addresses.js";
import type { Clock } from "./clock.js";
import type { NativeNetwork } from "./native.js";
import type { Recorder } from "./recorder.js";
import type { Party } from "./types.js";

/** One life of a program at an address: what sessions, nodes and sockets share. */
export interface Process extends Party, Disposable {
  /** As the network's, but it waits while this is frozen, and dies with it. */
  setTimeout(handler: () => void, ms: number): () => void;
  /** From 0 to just under 1, by the seed and the address. Others' draws do not change it. */
  random(): number;
  /** Stops everything for `forMs`, or until `thaw`. Its datagrams and its timers wait. */
  freeze(forMs?: number): void;
  thaw(): void;
  readonly frozen: boolean;
  /** Writes a line into the trace, if the network keeps one. */
  note(text: string): void;
  /** Vanishes as in a crash, and frees its address for a restart. Every later call throws. */
  dispose(): void;
}

/** What a process needs of its network. */
export interface Surroundings {
  readonly network: Handle<NativeNetwork>;
  readonly clock: Clock;
  readonly addresses: Addresses;
  readonly recorder: Recorder | undefined;
  readonly lives: Set<Life>;
}

/** The state behind a `Process`. */
export class Life<Native extends NativeObject = NativeObject> {
  isFrozen = false;
  #cancelThaw: (() => void) | undefined;
  readonly #overdue: (() => unknown)[] = [];

  constructor(
    readonly handle: Handle<Native>,
    readonly site: Site,
    readonly around: Surroundings,
  ) {
    around.lives.add(this);
    around.recorder?.life(site, "started");
  }

  /** Makes a user's handler fit to be called from C++. */
  guard<Args extends unknown[]>(
    name: string,
    handler: (...args: Args) => void,
  ): (...args: Args) => void {
    return this.around.clock.guard(name, expectFunction(handler, "handler"));
  }

  /** The same for news that comes in the middle of the protocol's work. */
  deferred<Args extends unknown[]>(
    name: string,
    handler: (...args: Args) => void,
  ): (...args: Args) => void {
    const guarded = this.guard(name, handler);
    return (...args) => this.around.clock.report(() => this.handle.isDisposed || guarded(...args));
  }

  setTimeout(handler: () => unknown, ms: number): () => void {
    let isCancelled = false;
    const fire = (): unknown => {
      if (isCancelled || this.handle.isDisposed) {
        return undefined;
      }
      return this.isFrozen ? this.afterThaw(fire) : handler();
    };
    const cancel = this.around.clock.setTimeout(fire, ms);
    return () => {
      isCancelled = true;
      cancel();
    };
  }

  afterThaw(work: () => unknown): void {
    this.#overdue.push(work);
  }

  freeze(forMs: number | undefined): void {
    this.#setFrozen(true);
    if (forMs !== undefined) {
      this.#cancelThaw = this.around.clock.setTimeout(() => this.thaw(), forMs);
    }
  }

  thaw(): void {
    this.#setFrozen(false);
    for (const work of this.#overdue.splice(0)) {
      this.setTimeout(work, 0);
    }
  }

  dispose(): void {
    const { clock, lives, addresses, recorder } = this.around;
    clock.expectNoHandler("dispose of a session, a node or a socket");
    this.handle.dispose();
    this.isFrozen = false;
    this.#cancelThaw?.();
    lives.delete(this);
    addresses.release(this.site.address);
    recorder?.life(this.site, "crashed");
  }

  #setFrozen(isFrozen: boolean): void {
    this.handle.get();
    this.#cancelThaw?.();
    if (isFrozen !== this.isFrozen) {
      this.isFrozen = isFrozen;
      this.around.network.get().setFrozen(this.site.index, isFrozen);
      this.around.recorder?.life(this.site, isFrozen ? "frozen" : "thawed");
    }
  }
}

/** `actor.onMessage = handler`, as on a WebSocket, would replace the method and set no handler. */
function refuseAssignment(name: string, method: unknown): PropertyDescriptor {
  return {
    enumerable: true,
    get: () => method,
    set() {
      throw new TypeError(`${name} is a method: call ${name}(handler)`);
    },
  };
}

/** Adds its own members, getters included, to those of every process. */
export function wrapProcess<Own extends object>(life: Life, own: Own): Process & Own {
  const { handle, site, around } = life;
  const process: Process = {
    ...site.party,
    setTimeout(handler, ms, ...extra: unknown[]) {
      handle.get();
      expectNoMore(extra, "setTimeout passes nothing to its handler");
      return life.setTimeout(expectFunction(handler, "handler"), expectSpan(ms, "ms"));
    },
    random() {
      handle.get();
      return around.network.get().hostRandom(site.index);
    },
    freeze: (forMs) => life.freeze(forMs === undefined ? forMs : expectSpan(forMs, "forMs")),
    thaw: () => life.thaw(),
    get frozen(): boolean {
      return life.isFrozen;
    },
    note(text) {
      handle.get();
      expectString(text, "text");
      around.recorder?.note(text, site);
    },
    dispose: () => life.dispose(),
    [Symbol.dispose]: () => (handle.isDisposed ? undefined : life.dispose()),
  };
  for (const [name, member] of Object.entries(Object.getOwnPropertyDescriptors(own))) {
    const isHandler = name.startsWith("on");
    Object.defineProperty(process, name, isHandler ? refuseAssignment(name, member.value) : member);
  }
  return process as Process & Own;
}
