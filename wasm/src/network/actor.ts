import { unwrap } from "../bindings.js";
import type { Outcome } from "../formats/events.js";
import type { Handle } from "../handle.js";
import type { NativeActor } from "./native.js";

/** What sessions and nodes share. Each `on...` call replaces the handler before it. */
export interface Actor {
  /** Called once for each accepted reliable message. */
  onOutcome(handler: (id: number, outcome: Outcome) => void): void;
  /** Stops deliveries. Messages wait in the receive buffer, and then the sender waits. */
  pause(): void;
  resume(): void;
  /** Stops without waiting. The remaining outcomes are still reported. */
  abort(): void;
  /** Vanishes as in a crash, and frees its address for a restart. Every later call throws. */
  dispose(): void;
}

/** What an actor needs of its network. */
export interface Host {
  /** Makes a user's handler fit to be called from C++. */
  guard<Args extends unknown[]>(handler: (...args: Args) => void): (...args: Args) => void;
  dispose(): void;
}

export function wrapActor(handle: Handle<NativeActor>, { guard, dispose }: Host): Actor {
  return {
    onOutcome: (handler) => unwrap(handle.get().onOutcome(guard(handler))),
    pause: () => unwrap(handle.get().pause()),
    resume: () => unwrap(handle.get().resume()),
    abort: () => unwrap(handle.get().abort()),
    dispose,
  };
}
