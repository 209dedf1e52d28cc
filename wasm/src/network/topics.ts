import { expectNoMore, expectString } from "../arguments.js";
import { unwrap } from "../boundary.js";
import type { Outcome } from "../formats/events.js";
import { toOutcome } from "./actor.js";
import {
  asSender,
  expectDelivery,
  expectPayload,
  plainDelivery,
  toSendResult,
} from "./messages.js";
import type { MessagingBindings, NativeNode } from "./native.js";
import type { Life } from "./process.js";
import type * as Types from "./types.js";

export interface PublishOptions extends Types.SendOptions {
  /** Keeps the message as the topic's value, for those who subscribe later. */
  retain?: boolean;
}

/** A status other than `ok` means that it went to nobody, whoever listens. */
export type PublishResult = Types.SendResult & {
  /** The members that it was queued for, this one included. */
  accepted: number;
  /** The subscribers that it was not queued for, with `wouldBlock` or `memberDown`. */
  refused: Types.BroadcastResult[];
};

export interface Publication extends Types.Message {
  topic: string;
}

/** A topic is up to 255 bytes, in segments between `/`. */
export interface Topics {
  /** Queues the message for each member that is known to subscribe, this one included. */
  publish(topic: string, payload: Types.Payload, options?: PublishOptions): PublishResult;
  /** A segment `*` matches any one segment. Gives a function that ends the subscription. */
  subscribe(
    pattern: string,
    handler: (from: Types.Member, message: Publication) => void,
  ): () => void;
  /** The live members that are known to subscribe, in order of name. */
  subscribers(topic: string): string[];
  clearRetained(topic: string): void;
  /** Called once for each member that accepted a reliable publication. */
  onPublished(handler: (id: number, member: Types.Member, outcome: Outcome) => void): void;
}

const publishKeys = { ...plainDelivery, retain: false };

export function topicMembers(life: Life<NativeNode>, bindings: MessagingBindings): Topics {
  const { handle, site, around } = life;
  return {
    publish(topic, payload, options, ...extra: unknown[]) {
      around.clock.expectNoRule("publish");
      expectNoMore(extra, "publish takes a topic, a payload and options");
      expectString(topic, "topic");
      const { class: cls, channel, ttlMs, key } = expectDelivery(options, publishKeys);
      const { retain = false } = options ?? {};
      if (typeof retain !== "boolean") {
        throw new TypeError("options.retain: expected true or false");
      }
      const bytes = expectPayload(payload);
      const { result, accepted, refused } = unwrap(
        bindings.publish(handle.get(), topic, bytes, cls, channel, ttlMs, key, retain),
      );
      return {
        ...toSendResult(result),
        accepted,
        refused: refused.map((share) => ({ ...toSendResult(share.result), member: share.member })),
      };
    },
    subscribe(pattern, handler) {
      around.clock.expectNoRule("subscribe");
      expectString(pattern, "pattern");
      const guarded = life.guard("subscribe", handler);
      const subscription = unwrap(
        bindings.subscribe(handle.get(), pattern, (payload, [from, topic], cls, channel) => {
          around.recorder?.message(site, from.name, payload);
          guarded(asSender(from), { topic, class: cls, channel, payload });
        }),
      );
      return () => {
        around.clock.expectNoRule("end a subscription");
        if (!handle.isDisposed) {
          unwrap(bindings.unsubscribe(handle.get(), subscription));
        }
      };
    },
    subscribers(topic) {
      around.clock.expectNoRule("list subscribers");
      return unwrap(bindings.subscribers(handle.get(), expectString(topic, "topic")));
    },
    clearRetained(topic) {
      around.clock.expectNoRule("clear a retained value");
      unwrap(bindings.clearRetained(handle.get(), expectString(topic, "topic")));
    },
    onPublished(handler) {
      const guarded = life.guard("onPublished", handler);
      unwrap(
        bindings.onPublished(handle.get(), (id, member, code) =>
          guarded(id, member, toOutcome(code)),
        ),
      );
    },
  };
}
