import { unwrap } from "../boundary.js";
import type { PeerChange } from "../formats/events.js";
import { type Actor, actorMembers } from "./actor.js";
import type { Site } from "./addresses.js";
import { expectDelivery, expectPayload, toMessage, toSendResult } from "./messages.js";
import type { NativeSession } from "./native.js";
import { type Life, type Process, wrapProcess } from "./process.js";
import type {
  Message,
  Payload,
  PeerStats,
  SendOptions,
  SendResult,
  SessionState,
} from "./types.js";

/** Messages to and from one peer. It connects on the first `send` of either side. */
export interface Session extends Process, Actor {
  readonly state: SessionState;
  /** Copies the message into the queue. It leaves when the network next advances. */
  send(payload: Payload, options?: SendOptions): SendResult;
  /** Until there is a handler, messages wait. */
  onMessage(handler: (message: Message) => void): void;
  /** Called after a `wouldBlock`, once the refused channel has room again. */
  onWritable(handler: () => void): void;
  onPeer(handler: (change: PeerChange) => void): void;
  /** Refuses new messages, lets both sides' accepted ones finish, then says goodbye. */
  close(): void;
  stats(): PeerStats;
}

export function wrapSession(life: Life<NativeSession>, peer: Site): Session {
  const { handle, site, around } = life;
  return wrapProcess<Omit<Session, keyof Process>>(life, {
    ...actorMembers(life),
    get state(): SessionState {
      return handle.get().state();
    },
    send(payload, options) {
      around.clock.expectNoRule("send");
      const { class: cls, channel, ttlMs, key } = expectDelivery(options);
      return toSendResult(
        unwrap(handle.get().send(expectPayload(payload), cls, channel, ttlMs, key)),
      );
    },
    onMessage(handler) {
      const guarded = life.guard("onMessage", handler);
      unwrap(
        handle.get().onMessage((payload, _, cls, channel) => {
          around.recorder?.message(site, peer.party.name, payload);
          guarded(toMessage(payload, cls, channel));
        }),
      );
    },
    onWritable: (handler) => unwrap(handle.get().onWritable(life.guard("onWritable", handler))),
    onPeer: (handler) => unwrap(handle.get().onPeer(life.guard("onPeer", handler))),
    close: () => unwrap(handle.get().close()),
    stats: () => handle.get().stats(),
  });
}
