import { expectFunction } from "../arguments.js";
import { callback, type Result, unwrap } from "../bindings.js";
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

/** Ignores what the handler returns, which C++ would take for a failure if it were an Error. */
export function asHandler<Args extends unknown[]>(
  handler: (...args: Args) => void,
): (...args: Args) => Result<void> {
  expectFunction(handler, "handler");
  return callback((...args: Args): void => {
    handler(...args);
  });
}

export function wrapActor(handle: Handle<NativeActor>, dispose: () => void): Actor {
  return {
    onOutcome: (handler) => unwrap(handle.get().onOutcome(asHandler(handler))),
    pause: () => unwrap(handle.get().pause()),
    resume: () => unwrap(handle.get().resume()),
    abort: () => unwrap(handle.get().abort()),
    dispose,
  };
}
