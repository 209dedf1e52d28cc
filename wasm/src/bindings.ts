// The functions and classes of wasm/bindings, as JavaScript sees them.

import type { NetworkBindings } from "./network/native.js";

/** No exception crosses the boundary in either direction: a failure is returned. */
export type Result<Value> = Value | Error;

/** JSON, as text or as UTF-8. */
export type Json = string | Uint8Array;

export interface NativeObject {
  delete(): void;
}

export interface NativeSimulation extends NativeObject {
  nowMs(): number;
  durationMs(): number;
  advance(ms: number): Result<string>;
  act(action: Json): Result<void>;
  report(): Result<string>;
  views(): Result<string>;
  scenario(): Result<string>;
}

export interface Bindings extends NetworkBindings {
  validate(scenario: Json): Result<string>;
  run(scenario: Json, options: Json): Result<string>;
  sweep(
    scenario: Json,
    plan: Json,
    onRow: (row: string, done: number, total: number) => Result<void>,
  ): Result<void>;
  startSimulation(scenario: Json, options: Json): Result<NativeSimulation>;
  reservedBytes(): number;
  usedBytes(): number;
}

export function unwrap<Value>(result: Result<Value>): Value {
  if (result instanceof Error) {
    throw result;
  }
  return result;
}

export function asError(thrown: unknown): Error {
  return thrown instanceof Error ? thrown : new Error("a handler threw", { cause: thrown });
}

/** Makes a user's function fit to be called from C++, which must be left to unwind by itself. */
export function callback<Args extends unknown[], Value>(
  handler: (...args: Args) => Value,
): (...args: Args) => Result<Value> {
  return (...args) => {
    try {
      return handler(...args);
    } catch (thrown) {
      return asError(thrown);
    }
  };
}
