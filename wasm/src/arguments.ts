// Checks for callers without TypeScript. Embind would coerce these, or fail with its own words.

import type { Json } from "./boundary.js";

/** The same bound as the parser's, checked before the text is copied into the module. */
const maxJsonLength = 16 * 2 ** 20;

export function expectSpan(ms: number, name: string): number {
  if (!Number.isFinite(ms) || ms < 0) {
    throw new TypeError(`${name}: expected a finite number of milliseconds, 0 or more`);
  }
  return ms;
}

export function expectWhole(value: number, name: string, most: number): number {
  if (!Number.isInteger(value) || value < 0 || value > most) {
    throw new TypeError(`${name}: expected a whole number from 0 to ${most}`);
  }
  return value;
}

/** Gives bits per second. */
export function expectCap(mbps: number): number {
  if (mbps !== 0 && !(typeof mbps === "number" && mbps >= 0.001 && mbps <= 1e9)) {
    throw new TypeError("mbps: expected 0 for no limit, or 0.001 to 1e9");
  }
  return Math.round(mbps * 1e6);
}

export function expectString(value: string, name: string): string {
  if (typeof value !== "string") {
    throw new TypeError(`${name}: expected a string`);
  }
  return value;
}

/** A copy made of plain data, so that no getter of the user's runs while C++ reads it. */
export function snapshot<Settings>(settings: Settings, name: string): Settings {
  return settings === undefined ? settings : JSON.parse(stringify(settings, name));
}

/** JavaScript would drop them, and the call would do something other than was meant. */
export function expectNoMore(extra: readonly unknown[], usage: string): void {
  if (extra.some((argument) => argument !== undefined)) {
    throw new TypeError(`too many arguments: ${usage}`);
  }
}

export function isPromise(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as Partial<PromiseLike<unknown>> | null | undefined)?.then === "function";
}

export function expectFunction<Handler>(value: Handler, name: string): Handler {
  if (typeof value !== "function") {
    throw new TypeError(`${name}: expected a function`);
  }
  return value;
}

/** Left alone, `JSON.stringify` turns these into null or drops them, which hides the mistake. */
function refuseNonJson(key: string, value: unknown): unknown {
  if (typeof value === "number" && !Number.isFinite(value)) {
    throw new TypeError(`${key}: expected a finite number, found ${value}`);
  }
  if (typeof value === "function" || typeof value === "symbol" || typeof value === "bigint") {
    throw new TypeError(`${key}: expected a JSON value, found a ${typeof value}`);
  }
  if (isPromise(value)) {
    throw new TypeError(`${key}: expected a JSON value, found a promise; await it first`);
  }
  if (value instanceof Map || value instanceof Set) {
    throw new TypeError(`${key}: expected a JSON value, found a ${value.constructor.name}`);
  }
  return value;
}

function stringify(value: unknown, name: string): string {
  return JSON.stringify(value, (key, part) => refuseNonJson(key || name, part));
}

/** Text and bytes go to the parser as they are, so a file reads as it does in `taut sim`. */
export function toJson(value: object | string, name: string): Json {
  if (typeof value !== "string" && (typeof value !== "object" || value === null)) {
    throw new TypeError(`${name}: expected an object or JSON text`);
  }
  const isText = typeof value === "string" || value instanceof Uint8Array;
  const json = isText ? value : stringify(value, name);
  if (json.length > maxJsonLength) {
    throw new RangeError(`${name}: larger than the limit of 16 MiB`);
  }
  return json;
}
