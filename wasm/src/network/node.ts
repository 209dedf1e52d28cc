import { expectPayload, expectString, snapshot } from "../arguments.js";
import { unwrap } from "../bindings.js";
import type { PeerChange } from "../formats/events.js";
import type { Handle } from "../handle.js";
import { type Actor, type Host, wrapActor } from "./actor.js";
import type { NativeNode } from "./native.js";
import type * as Types from "./types.js";

/** One member of a mesh: it knows who else is there, and sends to them by name. */
export interface MeshNode extends Actor {
  readonly state: Types.NodeState;
  /** Dials these addresses until one answers. */
  join(introducers: readonly Types.Address[]): void;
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
  /** Called after a `wouldBlock`, once that member's refused channel has room again. */
  onWritable(handler: (member: Types.Member) => void): void;
  /** Called after each change to another member. */
  onMember(handler: (member: Types.Member) => void): void;
  /** Called when the connection to a member is made, times out or is closed. */
  onPeer(handler: (member: Types.Member, change: PeerChange) => void): void;
  onJoin(handler: (result: Types.JoinResult) => void): void;
  onConflict(handler: (conflict: Types.NameConflict) => void): void;
  /** The figures for one other member, if it is known. */
  stats(name: string): Types.PeerStats | undefined;
}

export function wrapNode(handle: Handle<NativeNode>, host: Host): MeshNode {
  return {
    ...wrapActor(handle, host),
    get state(): Types.NodeState {
      return handle.get().state();
    },
    join: (introducers) => unwrap(handle.get().join(snapshot(introducers))),
    leave: () => unwrap(handle.get().leave()),
    setMetadata: (text) => unwrap(handle.get().setMetadata(expectString(text, "metadata"))),
    members: () => unwrap(handle.get().members()),
    send: (name, payload, options) =>
      unwrap(
        handle.get().send(expectString(name, "name"), expectPayload(payload), snapshot(options)),
      ),
    broadcast: (payload, options) =>
      unwrap(handle.get().broadcast(expectPayload(payload), snapshot(options))),
    onMessage: (handler) => unwrap(handle.get().onMessage(host.guard(handler))),
    onWritable: (handler) => unwrap(handle.get().onWritable(host.guard(handler))),
    onMember: (handler) => unwrap(handle.get().onMember(host.guard(handler))),
    onPeer: (handler) => unwrap(handle.get().onPeer(host.guard(handler))),
    onJoin: (handler) => unwrap(handle.get().onJoin(host.guard(handler))),
    onConflict: (handler) => unwrap(handle.get().onConflict(host.guard(handler))),
    stats: (name) => handle.get().stats(expectString(name, "name")),
  };
}
