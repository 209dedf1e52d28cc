// Why a sender's rate is what it is, in words.

import type { RateReason } from "taut-sim";
import { count, seconds } from "../../ui/format";
import { between, byTime, type Change, type Racer } from "./racer";

type Reasons = Partial<Record<RateReason, string>>;

const tcp: Reasons = {
  slowStart: "Slow start: the window doubles with each round trip.",
  timeout: "No ack came before the timeout, so the window falls to one packet.",
  undo: "The packet was only late, so the cut is undone.",
};

const words: Readonly<Record<string, Reasons>> = {
  reno: {
    ...tcp,
    avoidance: "No loss, so the window grows by one packet in each round trip.",
    loss: "so the window is halved.",
  },
  cubic: {
    ...tcp,
    avoidance: "No loss, so the window climbs back to its size at the last loss, and then beyond.",
    loss: "so the window is cut by 30%.",
  },
  bbr: {
    ...tcp,
    starting: "Starting: the rate grows until deliveries stop growing with it.",
    draining: "Slowing, to drain the queue that its start built.",
    cruising: "Sending at the highest rate at which it has lately seen packets delivered.",
    rttProbe: "Nearly silent for a moment, to measure the round trip with no queue.",
  },
  adaptive: {
    starting: "The window doubles, since it has not met the path's limit yet.",
    probing: "The queue is short, so the window grows a little.",
    room: "No queue has formed where one did before, so the window grows faster.",
    queue: "Its packets have begun to wait in a queue, so the window shrinks.",
    loss: "It lost more than random loss explains, so the window shrinks.",
    noise: "Slowing down did not lessen the loss, so that is noise, and the window grows back.",
    competing:
      "Another flow keeps the queue full. Giving way would starve it, so the window grows.",
    draining: "The window shrinks for a moment, to see whether the other flow is still there.",
  },
};

/** Whether the queue turned away any of its packets in the time that news of a loss takes. */
export function hasOverflowed(racer: Racer, { atMs }: Change): boolean {
  const next = racer.samples[byTime.right(racer.samples, atMs)] ?? racer.samples.at(-1);
  if (!next) return false;
  return between(racer, atMs - 3 * next.srttMs, next.atMs).some(({ overflowed }) => overflowed > 0);
}

export function reasonWords(racer: Racer, change: Change): string {
  const text = words[racer.controller ?? "adaptive"]?.[change.reason] ?? `${change.reason}.`;
  if (!text.startsWith("so ")) return text;
  const cause = hasOverflowed(racer, change)
    ? "as the queue overflowed"
    : "though the queue had room";
  return `A packet was lost ${cause}, ${text}`;
}

export function isCut({ reason }: Change): boolean {
  return reason === "loss" || reason === "timeout";
}

export interface Explanation {
  readonly now: string;
  /** A cut is over in a round trip, which is too soon to read of it. */
  readonly lastCut: string;
}

export function explain(racer: Racer, time: number): Explanation {
  if (time < racer.startMs) return { now: `Joins at ${seconds(racer.startMs)}.`, lastCut: "" };
  if (time > racer.stopMs) return { now: `Stopped at ${seconds(racer.stopMs)}.`, lastCut: "" };
  if (racer.fixedWindow) {
    const now = `Keeps up to ${count(racer.fixedWindow, "packet")} in flight, whatever becomes of them.`;
    return { now, lastCut: "" };
  }
  const past = racer.changes.slice(0, byTime.right(racer.changes, time));
  const [latest, cut] = [
    past.at(-1),
    past.findLast((change) => isCut(change) || change.reason === "queue"),
  ];
  return {
    now: latest ? reasonWords(racer, latest) : "It has not changed its rate yet.",
    lastCut:
      cut && cut !== latest ? `Last cut, at ${seconds(cut.atMs)}. ${reasonWords(racer, cut)}` : "",
  };
}
