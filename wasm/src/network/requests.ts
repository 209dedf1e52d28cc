import { expectFunction, expectString, expectWhole } from "../arguments.js";
import { unwrap } from "../boundary.js";
import { Duty, type ServedRequest } from "./duty.js";
import { asSender, expectLifetime, expectOptions, expectPayload } from "./messages.js";
import type { MessagingBindings, NativeNode } from "./native.js";
import type { Life } from "./process.js";
import type { Member, Payload } from "./types.js";

/** By `RequestStatus`. */
const statuses = ["replied", "failed", "noService", "notRun", "unknown"] as const;

/** After `notRun` it is safe to ask again. After `unknown` it may have run, but not twice. */
export type RequestStatus = (typeof statuses)[number];

export type Reply =
  | { status: "replied"; payload: Uint8Array; error?: undefined }
  | { status: Exclude<RequestStatus, "replied">; payload?: undefined; error: string };

export interface RequestOptions {
  /** The request and its reply have this channel's priority. 0 unless set. */
  channel?: number;
}

/** A service is named as a topic is. */
export interface Requests {
  /**
   * Replaces any earlier handler, and gives a function that ends the service. The handler answers
   * through its request, at once or later, or by giving a payload or throwing.
   */
  serve(service: string, handler: (from: Member, request: ServedRequest) => unknown): () => void;
  /** Asks a member, which may be this one. `handler` is called once, by the timeout. Gives an id. */
  request(
    member: string,
    service: string,
    payload: Payload,
    timeoutMs: number,
    handler: (reply: Reply) => void,
    options?: RequestOptions,
  ): number;
  /** Ends a request as `notRun` or `unknown`. False if it had ended. */
  cancel(id: number): boolean;
}

const decoder = new TextDecoder();

function toReply(bytes: Uint8Array, code: number): Reply {
  const status = statuses[code] ?? "unknown";
  return status === "replied"
    ? { status, payload: bytes }
    : { status, error: decoder.decode(bytes) };
}

export function requestMembers(life: Life<NativeNode>, bindings: MessagingBindings): Requests {
  const { handle, site, around } = life;
  const duties = new Map<number, Duty>();
  /** The function that ends each service. That of a handler which was replaced does nothing. */
  const enders = new Map<string, () => void>();

  const onCancel = (number: number): void => {
    duties.get(number)?.cancel();
    duties.delete(number);
  };

  return {
    serve(service, handler) {
      around.clock.expectNoRule("serve");
      expectString(service, "service");
      expectFunction(handler, "handler");
      const onRequest = life.guard(
        "serve",
        (payload: Uint8Array, from: Member, number: number, expiresMs: number) => {
          const duty = new Duty(life, bindings, number, () => duties.delete(number));
          duties.set(number, duty);
          around.recorder?.message(site, from.name, payload);
          return duty.run(() => handler(asSender(from), duty.wrap(payload, expiresMs)));
        },
      );
      unwrap(bindings.serve(handle.get(), service, onRequest, onCancel));
      const end = (): void => {
        around.clock.expectNoRule("end a service");
        if (enders.get(service) === end && !handle.isDisposed) {
          enders.delete(service);
          unwrap(bindings.stopServing(handle.get(), service));
        }
      };
      enders.set(service, end);
      return end;
    },
    request(member, service, payload, timeoutMs, handler, options = {}) {
      around.clock.expectNoRule("request");
      const { channel = 0 } = expectOptions(options, { channel: 0 });
      expectLifetime(timeoutMs, "timeoutMs");
      const guarded = life.guard("request", handler);
      return unwrap(
        bindings.request(
          handle.get(),
          expectString(member, "member"),
          expectString(service, "service"),
          expectPayload(payload),
          timeoutMs,
          expectWhole(channel, "options.channel", 15),
          (bytes, _, code) => guarded(toReply(bytes, code)),
        ),
      );
    },
    cancel(id) {
      around.clock.expectNoRule("cancel");
      expectWhole(id, "id", Number.MAX_SAFE_INTEGER);
      return unwrap(bindings.cancelRequest(handle.get(), id));
    },
  };
}
