import { asError, callback, unwrap } from "../bindings.js";
import type { Handle } from "../handle.js";
import type { NativeNetwork } from "./native.js";
import { Timers } from "./timers.js";

/** Past this many, timers that set each other with no delay would hold the clock for ever. */
const maxTimersPerInstant = 1_000_000;

/** The clock counts nanoseconds, so a time between two of them would never come. */
function roundToNanosecond(ms: number): number {
  return Math.round(ms * 1e6) / 1e6;
}

/**
 * Moves a network's time. The protocol runs in C++, and stops for each of the user's timers, so
 * that a timer may do what a handler may not: make and dispose of sessions and nodes.
 */
export class Clock {
  readonly #network: Handle<NativeNetwork>;
  readonly #timers = new Timers();
  readonly #errors: Error[] = [];
  #phase: "idle" | "protocol" | "timers" = "idle";

  constructor(network: Handle<NativeNetwork>) {
    this.#network = network;
  }

  expectIdle(action: string): void {
    if (this.#phase !== "idle") {
      throw new Error(`cannot ${action} inside a handler or a timer`);
    }
  }

  expectNoHandler(action: string): void {
    if (this.#phase === "protocol") {
      throw new Error(`cannot ${action} inside a handler: do it from setTimeout(..., 0)`);
    }
  }

  /**
   * Keeps what a handler throws for `advance`, which stops at the end of that instant. The core
   * could carry it, but `std::rethrow_exception` leaks in Emscripten 3.1.58.
   */
  guard<Args extends unknown[]>(handler: (...args: Args) => void): (...args: Args) => void {
    return (...args) => {
      try {
        handler(...args);
      } catch (thrown) {
        this.#errors.push(asError(thrown));
      }
    };
  }

  setTimeout(handler: () => void, ms: number): () => void {
    return this.#timers.add(this.#after(ms), handler);
  }

  /** Gives true as soon as `done` does, or false once `ms` have passed. */
  advance(ms: number, done: () => unknown): boolean {
    this.expectIdle("advance the network");
    const endMs = this.#after(ms);
    try {
      do {
        if (this.#runProtocol(endMs, done)) {
          return true;
        }
      } while (this.#fireTimers() || this.#network.get().nowMs() < endMs);
      return false;
    } finally {
      this.#phase = "idle";
    }
  }

  #after(ms: number): number {
    return roundToNanosecond(this.#network.get().nowMs() + ms);
  }

  /** Stops early for `done`, for an error, or when a handler sets a timer that is due sooner. */
  #runProtocol(endMs: number, done: () => unknown): boolean {
    this.#phase = "protocol";
    const stopMs = Math.min(endMs, this.#timers.nextDueMs);
    let isDone = false;
    const shouldStop = callback(() => {
      if (this.#errors.length > 0) {
        return true;
      }
      isDone = Boolean(done());
      return isDone || this.#timers.nextDueMs < stopMs;
    });
    unwrap(this.#network.get().runUntil(stopMs, shouldStop));
    unwrap(this.#errors.shift());
    return isDone;
  }

  #fireTimers(): boolean {
    this.#phase = "timers";
    const nowMs = this.#network.get().nowMs();
    for (let fired = 0; fired < maxTimersPerInstant; fired++) {
      const timer = this.#timers.takeDue(nowMs);
      if (timer === undefined) {
        return fired > 0;
      }
      timer.handler();
    }
    throw new Error("the clock cannot move: timers set each other without end, with no delay");
  }
}
