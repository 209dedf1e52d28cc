import { expectString, isPromise } from "../arguments.js";
import { unwrap } from "../boundary.js";
import { expectPayload } from "./messages.js";
import type { MessagingBindings, NativeNode } from "./native.js";
import type { Life } from "./process.js";
import type { Payload } from "./types.js";

/** A request at the member that serves it. Keep it to answer later. */
export interface ServedRequest {
  /** A copy, which the handler may keep. */
  readonly payload: Uint8Array;
  /** About when the caller stops waiting, on the network's clock. */
  readonly expiresMs: number;
  /** True once the caller is known to have cancelled, timed out or gone, or this node has. */
  readonly cancelled: boolean;
  /** False if that was not queued: there has been an answer, nobody waits, or it does not fit. */
  reply(payload: Payload): boolean;
  fail(error: string): boolean;
  /** Called if the caller stops waiting before there is an answer. */
  onCancel(handler: () => void): void;
}

/** The state behind a `ServedRequest`. */
export class Duty {
  #state: "open" | "answered" | "cancelled" = "open";
  #onCancel: (() => void) | undefined;

  constructor(
    readonly life: Life<NativeNode>,
    readonly bindings: MessagingBindings,
    readonly number: number,
    readonly onAnswered: () => void,
  ) {}

  wrap(payload: Uint8Array, expiresMs: number): ServedRequest {
    const isCancelled = (): boolean => this.#isCancelled();
    return Object.freeze({
      payload,
      expiresMs,
      get cancelled(): boolean {
        return isCancelled();
      },
      reply: (answer: Payload) => this.#answer(answer, false),
      fail: (error: string) => this.#answer(expectString(error, "error"), true),
      onCancel: (handler: () => void) => this.#setOnCancel(handler),
    });
  }

  /** What the handler gives, if that is a payload, is the reply. What it throws is the error. */
  run(handler: () => unknown): unknown {
    const reply = (given: unknown): void => {
      if (typeof given === "string" || given instanceof Uint8Array) {
        this.#answer(given, false);
      }
    };
    const fail = (thrown: unknown): void => {
      if (this.#state !== "open" || this.#isCancelled()) {
        throw thrown; // No caller would hear of it.
      }
      this.#answer(thrown instanceof Error ? String(thrown.message) : String(thrown), true);
    };
    try {
      const given = handler();
      return isPromise(given) ? given.then(reply, fail) : reply(given);
    } catch (thrown) {
      return fail(thrown);
    }
  }

  cancel(): void {
    this.#state = "cancelled";
    this.#onCancel?.();
  }

  #isCancelled(): boolean {
    const { handle } = this.life;
    if (this.#state !== "open") {
      return this.#state === "cancelled";
    }
    return handle.isDisposed || !this.bindings.isAwaited(handle.get(), this.number);
  }

  #answer(answer: Payload, isFailure: boolean): boolean {
    this.life.around.clock.expectNoRule("answer");
    const bytes = expectPayload(answer);
    if (this.#state !== "open" || this.#isCancelled()) {
      return false;
    }
    this.#state = "answered";
    this.onAnswered();
    return unwrap(this.bindings.answer(this.life.handle.get(), this.number, bytes, isFailure));
  }

  #setOnCancel(handler: () => void): void {
    this.#onCancel = this.life.guard("onCancel", handler);
    if (this.#state === "cancelled") {
      this.life.setTimeout(handler, 0);
    }
  }
}
