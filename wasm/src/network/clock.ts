import { isPromise } from "../arguments.js";
import { asError, unwrap } from "../boundary.js";
import type { Handle } from "../handle.js";
import type { NativeNetwork } from "./native.js";
import { Timers } from "./timers.js";
import { Turns } from "./turns.js";

/** Past this many, timers that set each other with no delay would hold the clock for ever. */
const maxCallsPerInstant = 1_000_000;

/** The clock counts nanoseconds, so a time between two of them would never come. */
function roundToNanosecond(ms: number): number {
  return Math.round(ms * 1e6) / 1e6;
}

export function expectAnswer(answer: unknown, name: string): boolean {
  if (isPromise(answer)) {
    throw new TypeError(
      `${name}: gave a promise, but must say true or false at once; drop \`async\``,
    );
  }
  return Boolean(answer);
}

/**
 * Moves a network's time. The protocol runs in C++, and stops for each of the user's timers, so
 * that a timer may do what a handler may not: make and dispose of sessions and nodes.
 */
export class Clock {
  readonly #network: Handle<NativeNetwork>;
  readonly #beforeTimePasses: () => void;
  readonly #timers = new Timers();
  readonly #errors: Error[] = [];
  #advancing: "no" | "sync" | "async" = "no";
  #isInProtocol = false;
  /** Whether the user's code has run, and so may have settled promises, since the last turn. */
  #owesTurn = false;
  #isInRule = false;
  readonly #fired = { atMs: 0, count: 0 };
  #reports: (() => void)[] = [];

  /** The stretch that C++ is running. */
  #stopMs = 0;
  #done: (() => unknown) | undefined;
  #isDone = false;

  constructor(network: Handle<NativeNetwork>, beforeTimePasses: () => void) {
    this.#network = network;
    this.#beforeTimePasses = beforeTimePasses;
  }

  expectIdle(action: string): void {
    if (this.#advancing === "sync" || this.#isInProtocol) {
      throw new Error(`cannot ${action} inside a handler or a timer`);
    }
    if (this.#advancing === "async") {
      throw new Error(
        `cannot ${action} while it advances: await advanceAsync or advanceUntilAsync`,
      );
    }
  }

  expectNoHandler(action: string): void {
    if (this.#isInProtocol) {
      throw new Error(`cannot ${action} inside a handler: do it from setTimeout(..., 0)`);
    }
  }

  expectNoRule(action: string): void {
    if (this.#isInRule) {
      throw new Error(`cannot ${action} inside a drop rule: do it from a tap or a timer`);
    }
  }

  /** Asks a drop rule, in the middle of somebody's sending. One that fails drops nothing. */
  askRule(rule: () => unknown): boolean {
    const wasInProtocol = this.#isInProtocol;
    this.#isInProtocol = true;
    this.#isInRule = true;
    try {
      return expectAnswer(rule(), "dropIf");
    } catch (thrown) {
      this.#errors.push(asError(thrown));
      return false;
    } finally {
      this.#isInProtocol = wasInProtocol;
      this.#isInRule = false;
    }
  }

  /** Holds news from the middle of the protocol's work, where sending is unsafe, until it is done. */
  report(guarded: () => void): void {
    this.#reports.push(guarded);
  }

  /**
   * Keeps what a handler throws for `advance`, which stops at the end of that instant. The core
   * could carry it, but `std::rethrow_exception` leaks in Emscripten 3.1.58.
   */
  guard<Args extends unknown[]>(
    name: string,
    handler: (...args: Args) => unknown,
  ): (...args: Args) => void {
    return (...args) => {
      try {
        this.#watch(name, handler(...args));
      } catch (thrown) {
        this.#errors.push(asError(thrown));
      }
    };
  }

  setTimeout(handler: () => unknown, ms: number): () => void {
    return this.#timers.add(this.#after(ms), handler);
  }

  /** Gives true as soon as `done` does, or false once `ms` have passed. */
  advance(ms: number, done?: () => unknown): boolean {
    const endMs = this.#begin("sync", ms);
    try {
      do {
        if (this.#runProtocol(endMs, done)) {
          return true;
        }
      } while (this.#fireTimers() || this.nowMs < endMs);
      return false;
    } finally {
      this.#advancing = "no";
    }
  }

  /** The same, but time stands still until what the handlers and timers awaited has run. */
  async advanceAsync(ms: number, done?: () => unknown): Promise<boolean> {
    const endMs = this.#begin("async", ms);
    const turns = new Turns();
    this.#owesTurn = true;
    try {
      do {
        if (this.#owesTurn) {
          await turns.next();
          this.#owesTurn = false;
        }
        if (this.#runProtocol(endMs, done)) {
          return true;
        }
      } while (this.#owesTurn || this.#fireTimer() || this.nowMs < endMs);
      return false;
    } finally {
      turns.close();
      this.#advancing = "no";
    }
  }

  get nowMs(): number {
    return this.#network.get().nowMs();
  }

  #after(ms: number): number {
    return roundToNanosecond(this.nowMs + ms);
  }

  #begin(manner: "sync" | "async", ms: number): number {
    this.expectIdle("advance the network");
    const endMs = this.#after(ms);
    this.#beforeTimePasses();
    this.#advancing = manner;
    this.#owesTurn = false;
    this.#fired.count = 0;
    return endMs;
  }

  /** Takes what a handler or a timer gave. */
  #watch(name: string, result: unknown): void {
    this.#owesTurn = this.#advancing === "async";
    if (!isPromise(result)) {
      return;
    }
    if (this.#advancing !== "async") {
      throw new TypeError(
        `the handler of ${name} gave a promise, which advance and advanceUntil cannot wait for: ` +
          "use await net.advanceAsync(...) or await net.advanceUntilAsync(...)",
      );
    }
    result.then(undefined, (thrown: unknown) => {
      // With no advance to come out of, it is left to the host as an unhandled rejection.
      if (this.#advancing === "no") {
        throw thrown;
      }
      this.#errors.push(asError(thrown));
    });
  }

  /** Stops early for `done`, an error, a turn, or when a handler sets a timer that is due sooner. */
  #runProtocol(endMs: number, done: (() => unknown) | undefined): boolean {
    this.#done = done;
    this.#isDone = false;
    do {
      this.#stopMs = Math.min(endMs, this.#timers.nextDueMs);
      this.#isInProtocol = true;
      const result = this.#network.get().runUntil(this.#stopMs, this.#shouldStop);
      this.#isInProtocol = false;
      unwrap(result);
    } while (this.#deliverReports());
    unwrap(this.#errors.shift());
    return this.#isDone;
  }

  readonly #shouldStop = (): boolean => {
    if (this.#errors.length > 0 || this.#owesTurn || this.#reports.length > 0) {
      return true;
    }
    try {
      this.#isDone = this.#done !== undefined && expectAnswer(this.#done(), "done");
    } catch (thrown) {
      this.#errors.push(asError(thrown));
      return true;
    }
    return this.#isDone || this.#timers.nextDueMs < this.#stopMs;
  };

  #deliverReports(): boolean {
    const reports = this.#reports;
    if (reports.length === 0) {
      return false;
    }
    this.#countCall("a tap sends for each datagram, its own too, and so without end");
    this.#reports = [];
    for (const report of reports) {
      report();
    }
    return true;
  }

  #fireTimers(): boolean {
    let hasFired = false;
    while (this.#fireTimer()) {
      hasFired = true;
    }
    return hasFired;
  }

  #fireTimer(): boolean {
    const handler = this.#timers.takeDue(this.nowMs);
    if (handler === undefined) {
      return false;
    }
    this.#watch("setTimeout", handler());
    this.#countCall("timers set each other without end, with no delay");
    return true;
  }

  #countCall(cause: string): void {
    const atMs = this.nowMs;
    this.#fired.count = this.#fired.atMs === atMs ? this.#fired.count + 1 : 1;
    this.#fired.atMs = atMs;
    if (this.#fired.count > maxCallsPerInstant) {
      throw new Error(`the clock cannot move: ${cause}`);
    }
  }
}
