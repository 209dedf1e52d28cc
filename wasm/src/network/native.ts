// The classes of wasm/bindings/{network,session,node,messaging,socket}.cpp, as JavaScript sees them.

import type { NativeObject, Result } from "../boundary.js";
import type { PacketPart, PeerChange } from "../formats/events.js";
import type { MessageClass } from "../formats/scenario.js";
import type * as Types from "./types.js";

type Setter<Args extends unknown[]> = (handler: (...args: Args) => void) => Result<void>;
type Sent = [payload: Uint8Array, cls: number, channel: number, ttlMs: number, key: number];
type Received<From> = [payload: Uint8Array, from: From, cls: MessageClass, channel: number];

/** Addresses are indexes. A filter is not given the last three. */
export type NativeTap<Answer = void> = (
  payload: Uint8Array,
  unused: undefined,
  from: number,
  to: number,
  sentMs: number,
  arrivesMs: number,
  fate: number,
  flags: number,
) => Answer;

export interface NativeSocket extends NativeObject {
  send(to: number, payload: Uint8Array): Result<void>;
  onMessage(handler: (payload: Uint8Array, unused: undefined, from: number) => void): void;
}

export interface NativeActor extends NativeObject {
  pause(): Result<void>;
  resume(): Result<void>;
  abort(): Result<void>;
  onOutcome: Setter<[id: number, outcome: number]>;
  setMaxRate(bitsPerSecond: number): Result<void>;
  setPriority(channel: number, priority: number): Result<void>;
  onRate: Setter<[peer: number, Types.RateChange]>;
}

export interface NativeSession extends NativeActor {
  state(): Types.SessionState;
  stats(): Types.PeerStats;
  send(...message: Sent): Result<number>;
  close(): Result<void>;
  onMessage: Setter<Received<undefined>>;
  onWritable: Setter<[]>;
  onPeer: Setter<[PeerChange]>;
}

export interface NativeNode extends NativeActor {
  state(): Types.NodeState;
  stats(name: string): Types.PeerStats | undefined;
  setMaxTotalRate(bitsPerSecond: number): Result<void>;
  nodeStats(): Types.NodeStats;
  route(name: string): Result<Types.MemberRoute | undefined>;
  onRoute: Setter<[Types.RouteChange]>;
  members(): Result<Types.Member[]>;
  join(introducers: readonly Types.Address[]): Result<void>;
  leave(): Result<void>;
  setMetadata(metadata: string): Result<void>;
  send(name: string, ...message: Sent): Result<number>;
  broadcast(...message: Sent): Result<{ member: string; result: number }[]>;
  onMessage: Setter<Received<Types.Member>>;
  onWritable: Setter<[Types.Member]>;
  onMember: Setter<[Types.Member]>;
  onPeer: Setter<[Types.Member, PeerChange]>;
  onJoin: Setter<[Types.JoinResult]>;
  onConflict: Setter<[Types.NameConflict]>;
}

export interface NativeNetwork extends NativeObject {
  nowMs(): number;
  hostAt(address: Types.Address): Result<number>;
  addressOf(host: number): Types.Address;
  setFrozen(host: number, isFrozen: boolean): void;
  hostRandom(host: number): number;
  random(): number;
  setTap(tap: NativeTap | undefined): void;
  setFilter(filter: NativeTap<boolean> | undefined): void;
  runUntil(endMs: number, shouldStop: () => boolean): Result<void>;
  setDefaultLink(link: Types.NetworkLink): Result<void>;
  setLink(from: Types.Address, to: Types.Address, link: Types.NetworkLink): Result<void>;
  resetLink(from: Types.Address, to: Types.Address): Result<void>;
  setCapacity(bottleneck: number, mahimahi: string): Result<void>;
  setNat(address: Types.Address, nat: Types.NetworkNat | null): Result<void>;
  rebind(address: Types.Address): Result<void>;
  move(address: Types.Address, to: Types.Address): Result<void>;
  partition(side: readonly Types.Address[]): Result<void>;
  heal(): void;
  stats(): Types.NetworkStats;
}

export interface NativePublication {
  result: number;
  accepted: number;
  refused: { member: string; result: number }[];
}

/** A subscription, and a request that a service has been handed, are known by a number. */
export interface MessagingBindings {
  publish(
    node: NativeNode,
    topic: string,
    ...message: [...Sent, retain: boolean]
  ): Result<NativePublication>;
  clearRetained(node: NativeNode, topic: string): Result<void>;
  subscribers(node: NativeNode, topic: string): Result<string[]>;
  subscribe(
    node: NativeNode,
    pattern: string,
    handler: (...message: Received<[Types.Member, topic: string]>) => void,
  ): Result<number>;
  unsubscribe(node: NativeNode, subscription: number): Result<void>;
  onPublished(
    node: NativeNode,
    handler: (id: number, member: Types.Member, outcome: number) => void,
  ): Result<void>;
  serve(
    node: NativeNode,
    service: string,
    onRequest: (payload: Uint8Array, from: Types.Member, duty: number, expiresMs: number) => void,
    onCancel: (duty: number) => void,
  ): Result<void>;
  stopServing(node: NativeNode, service: string): Result<void>;
  isAwaited(node: NativeNode, duty: number): boolean;
  answer(node: NativeNode, duty: number, payload: Uint8Array, isFailure: boolean): Result<boolean>;
  request(
    node: NativeNode,
    member: string,
    service: string,
    payload: Uint8Array,
    timeoutMs: number,
    channel: number,
    handler: (replyOrError: Uint8Array, unused: undefined, status: number) => void,
  ): Result<number>;
  cancelRequest(node: NativeNode, id: number): Result<boolean>;
}

export interface NetworkBindings extends MessagingBindings {
  inspect(datagram: Uint8Array, cluster: string): Result<PacketPart[]>;
  createNetwork(settings?: Types.NetworkSettings): Result<NativeNetwork>;
  openSession(
    network: NativeNetwork,
    host: number,
    peer: number,
    settings?: Types.SessionSettings,
  ): Result<NativeSession>;
  openNode(network: NativeNetwork, host: number, settings: Types.NodeSettings): Result<NativeNode>;
  openSocket(network: NativeNetwork, host: number): Result<NativeSocket>;
}
