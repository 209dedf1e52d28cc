import { expectCap, expectNoMore, expectString } from "../arguments.js";
import { unwrap } from "../boundary.js";
import type { PeerChange } from "../formats/events.js";
import { type Actor, actorMembers } from "./actor.js";
import { asSender, expectDelivery, expectPayload, toMessage, toSendResult } from "./messages.js";
import type { MessagingBindings, NativeNode } from "./native.js";
import { type Life, type Process, wrapProcess } from "./process.js";
import { type Requests, requestMembers } from "./requests.js";
import { type Topics, topicMembers } from "./topics.js";
import type * as Types from "./types.js";

/** One member of a mesh: it knows who else is there, and sends to them by name. */
export interface MeshNode extends Process, Actor, Topics, Requests {
  readonly state: Types.NodeState;
  /** Dials these addresses until one answers. */
  join(introducers: readonly Types.Place[]): void;
  /** Tells the cluster, refuses new messages and lets accepted ones finish. */
  leave(): void;
  setMetadata(metadata: string): void;
  /** Every member, self included, in order of name. */
  members(): Types.Member[];
  send(name: string, payload: Types.Payload, options?: Types.SendOptions): Types.SendResult;
  /** Sends to every other live member. Each accepts or refuses by itself. */
  broadcast(payload: Types.Payload, options?: Types.SendOptions): Types.BroadcastResult[];
  /** Until there is a handler, messages wait. */
  onMessage(handler: (from: Types.Member, message: Types.Message) => void): void;
  /** Called after a `wouldBlock`, once that member's refused channel or topic has room again. */
  onWritable(handler: (member: Types.Member) => void): void;
  /** Called after each change to another member. */
  onMember(handler: (member: Types.Member) => void): void;
  /** Called when the connection to a member is made, times out or is closed. */
  onPeer(handler: (member: Types.Member, change: PeerChange) => void): void;
  onJoin(handler: (result: Types.JoinResult) => void): void;
  onConflict(handler: (conflict: Types.NameConflict) => void): void;
  /** Changes the cap on all that it sends. 0 is none. */
  setMaxTotalRate(mbps: number): void;
  /** How datagrams reach another member, if it is known. */
  route(name: string): Types.MemberRoute | undefined;
  onRoute(handler: (change: Types.RouteChange) => void): void;
  nodeStats(): Types.NodeStats;
  /** The figures for one other member, if it is known. */
  stats(name: string): Types.PeerStats | undefined;
}

export function wrapNode(life: Life<NativeNode>, bindings: MessagingBindings): MeshNode {
  const { handle, site, around } = life;
  const { addresses, recorder } = around;
  const { name } = site.party;
  let introducers: readonly Types.Address[] = [];
  // Until the user has a handler, nothing else would tell them.
  const explainSilence = (result: Types.JoinResult): void => {
    if (result === "noAnswer") {
      addresses.checkIntroducers(name, introducers);
    }
  };
  unwrap(handle.get().onJoin(life.guard("onJoin", explainSilence)));

  const onMember = (handler: (member: Types.Member) => void): void => {
    const guarded = life.guard("onMember", handler);
    unwrap(
      handle.get().onMember((member) => {
        recorder?.note(`${member.name} ${member.change}`, site);
        guarded(member);
      }),
    );
  };
  const onRoute = (handler: (change: Types.RouteChange) => void): void => {
    const report = life.deferred("onRoute", handler);
    unwrap(
      handle.get().onRoute((change) => {
        const way = change.via.length > 0 ? `via ${change.via.join(", ")}` : "directly";
        recorder?.note(`reaches ${change.member} ${way}`, site);
        report(change);
      }),
    );
  };
  if (recorder) {
    onMember(() => {});
    onRoute(() => {});
  }

  return wrapProcess<Omit<MeshNode, keyof Process>>(life, {
    ...actorMembers(life),
    ...topicMembers(life, bindings),
    ...requestMembers(life, bindings),
    get state(): Types.NodeState {
      return handle.get().state();
    },
    join(places, ...extra: unknown[]) {
      const listed = addresses.readAll(places, "join");
      expectNoMore(extra, "join takes one array of addresses");
      unwrap(handle.get().join(listed));
      introducers = listed;
      addresses.noteIntroducers(listed);
    },
    leave: () => unwrap(handle.get().leave()),
    setMetadata: (text) => unwrap(handle.get().setMetadata(expectString(text, "metadata"))),
    members: () => unwrap(handle.get().members()),
    send(to, payload, options) {
      around.clock.expectNoRule("send");
      expectString(to, "name");
      const { class: cls, channel, ttlMs, key } = expectDelivery(options);
      return toSendResult(
        unwrap(handle.get().send(to, expectPayload(payload), cls, channel, ttlMs, key)),
      );
    },
    broadcast(payload, options) {
      around.clock.expectNoRule("send");
      const { class: cls, channel, ttlMs, key } = expectDelivery(options);
      const shares = handle.get().broadcast(expectPayload(payload), cls, channel, ttlMs, key);
      return unwrap(shares).map(({ member, result }) => ({ ...toSendResult(result), member }));
    },
    onMessage(handler) {
      const guarded = life.guard("onMessage", handler);
      unwrap(
        handle.get().onMessage((payload, from, cls, channel) => {
          recorder?.message(site, from.name, payload);
          guarded(asSender(from), toMessage(payload, cls, channel));
        }),
      );
    },
    onWritable: (handler) => unwrap(handle.get().onWritable(life.guard("onWritable", handler))),
    onMember,
    onPeer: (handler) => unwrap(handle.get().onPeer(life.guard("onPeer", handler))),
    onJoin: (handler) => unwrap(handle.get().onJoin(life.guard("onJoin", handler))),
    onConflict: (handler) => unwrap(handle.get().onConflict(life.guard("onConflict", handler))),
    route: (other) => unwrap(handle.get().route(expectString(other, "name"))),
    onRoute,
    setMaxTotalRate: (mbps) => unwrap(handle.get().setMaxTotalRate(expectCap(mbps))),
    nodeStats: () => handle.get().nodeStats(),
    stats: (other) => handle.get().stats(expectString(other, "name")),
  });
}
