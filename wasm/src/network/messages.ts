// Messages on their way into and out of the module. These run for every one, so they allocate little.

import { expectWhole } from "../arguments.js";
import type { MessageClass } from "../formats/scenario.js";
import type { Message, Payload, SendOptions, SendRefusal, SendResult } from "./types.js";

const maxPayloadBytes = 64 * 2 ** 20;
const tenYearsMs = 10 * 365 * 24 * 3600e3;

const encoder = new TextEncoder();
const textRoom = new Uint8Array(3 * 1024);

/** A short string's bytes last only until the next call. */
export function expectPayload(payload: Payload): Uint8Array {
  if (typeof payload === "string" && 3 * payload.length <= textRoom.length) {
    return textRoom.subarray(0, encoder.encodeInto(payload, textRoom).written);
  }
  const bytes = typeof payload === "string" ? encoder.encode(payload) : payload;
  if (!(bytes instanceof Uint8Array)) {
    throw new TypeError("payload: expected a Uint8Array or a string");
  }
  if (bytes.length > maxPayloadBytes) {
    throw new RangeError("payload: larger than the limit of 64 MiB");
  }
  return bytes;
}

/** As C++ takes them: -1 is "not set". */
export type Delivery = Readonly<Record<keyof SendOptions, number>>;

export const plainDelivery: Delivery = { class: 2, channel: 0, ttlMs: -1, key: -1 };

export function expectLifetime(ms: number, name: string): number {
  if (!(typeof ms === "number" && ms >= 1e-6 && ms <= tenYearsMs)) {
    throw new TypeError(`${name}: expected a time above 0, and up to ten years`);
  }
  return ms;
}

/** `known` has the keys that are allowed. */
export function expectOptions<Options extends object>(options: Options, known: object): Options {
  if (typeof options !== "object" || options === null || Symbol.iterator in options) {
    throw new TypeError("options: expected an object");
  }
  for (const key in options) {
    if (!Object.hasOwn(known, key)) {
      const keys = Object.keys(known).join(" ");
      throw new TypeError(`options.${key}: expected one of these keys: ${keys}`);
    }
  }
  return options;
}

export function expectDelivery(
  options: SendOptions | undefined,
  known: object = plainDelivery,
): Delivery {
  if (options === undefined) {
    return plainDelivery;
  }
  const { class: cls = 2, channel = 0, ttlMs, key } = expectOptions(options, known);
  return {
    class: expectWhole(cls, "options.class", 2),
    channel: expectWhole(channel, "options.channel", 15),
    ttlMs: ttlMs === undefined ? -1 : expectLifetime(ttlMs, "options.ttlMs"),
    key: key === undefined ? -1 : expectWhole(key, "options.key", Number.MAX_SAFE_INTEGER),
  };
}

/** By `SendStatus`. */
const refusals: Readonly<Record<number, SendRefusal>> = {
  1: "wouldBlock",
  2: "tooLarge",
  4: "closed",
  5: "unknownMember",
  6: "memberDown",
};

/** `code` is the message's id, or its refusal negated. */
export function toSendResult(code: number): SendResult {
  return code >= 0 ? { status: "ok", id: code } : { status: refusals[-code] ?? "closed" };
}

export function toMessage(payload: Uint8Array, cls: MessageClass, channel: number): Message {
  return { class: cls, channel, payload };
}

/** A handler written for a session would find no payload in a sender, and decode that as "". */
const notAMessage: PropertyDescriptor = {
  get() {
    throw new TypeError("this handler takes (from, message), not (message)");
  },
};

export function asSender<Sender extends object>(from: Sender): Sender {
  return "payload" in from ? from : Object.defineProperty(from, "payload", notAMessage);
}
