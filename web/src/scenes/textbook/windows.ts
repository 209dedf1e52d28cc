// Both ends' windows, and the sender's timers, at a moment.

import { range } from "d3";
import type { TraceEvent } from "taut-sim";
import { ofType } from "../../sim/events";
import {
  type ReceiverState,
  receiverState,
  type SenderState,
  senderState,
} from "../retransmits/lane";
import type { Side } from "./model";

type Cell = SenderState | ReceiverState | "wrong";

/** Places count from 0 and do not wrap. */
export interface Window {
  readonly base: number;
  readonly size: number;
  readonly cells: readonly Cell[];
}

export interface RunningTimer {
  readonly place: number;
  readonly leftMs: number;
  /** Of its whole length. */
  readonly leftShare: number;
}

export interface Windows {
  readonly sender: Window;
  readonly receiver: Window;
  readonly timers: readonly RunningTimer[];
}

type Ends = Pick<Windows, "sender" | "receiver">;

function reported(side: Side, time: number): Ends {
  const past = side.lane.events.filter(({ atMs }) => atMs <= time);
  const latest = (node: string, which: string): Partial<TraceEvent<"window">> =>
    ofType(past, "window").findLast((event) => event.node === node && event.side === which) ?? {};
  const { base = 0, next = 0, marked = [] } = latest("sender", "send");
  const { base: awaited = 0, marked: kept = [] } = latest("receiver", "receive");
  const handed = past.filter(({ type }) => type === "delivered" || type === "misdelivered");
  const places = range(side.messages);
  const sent = (place: number): SenderState => {
    if (place < base || marked.includes(place)) return "acked";
    return place < next ? "inFlight" : "unsent";
  };
  const received = (place: number): Cell => {
    if (place < awaited) return handed[place]?.type === "misdelivered" ? "wrong" : "delivered";
    return kept.includes(place) ? "held" : "absent";
  };
  return {
    sender: { base, size: side.sendWindow, cells: places.map(sent) },
    receiver: { base: awaited, size: side.receiveWindow, cells: places.map(received) },
  };
}

/** The windows of taut and TCP are not ranges of messages, so these frame the messages under way. */
function inferred({ lane }: Side, time: number): Ends {
  const framed = (cells: Window["cells"], done: Cell, open: Cell): Window => {
    const first = cells.findIndex((cell) => cell !== done);
    const base = first < 0 ? cells.length : first;
    return {
      base,
      size: Math.max(1, cells.lastIndexOf(open) + 1 - base),
      cells,
    };
  };
  return {
    sender: framed(
      lane.messages.map((life) => senderState(life, time)),
      "acked",
      "inFlight",
    ),
    receiver: framed(
      lane.messages.map((life) => receiverState(life, time)),
      "delivered",
      "held",
    ),
  };
}

export function windowsAt(side: Side, time: number): Windows {
  const ends = Number.isFinite(side.space) ? reported(side, time) : inferred(side, time);
  const timers = side.timers
    .filter(({ fromMs, toMs }) => fromMs <= time && time < toMs)
    .map(({ slot, fromMs, deadlineMs }) => ({
      place: slot ?? ends.sender.base,
      leftMs: deadlineMs - time,
      leftShare: (deadlineMs - time) / (deadlineMs - fromMs),
    }));
  return { ...ends, timers };
}
