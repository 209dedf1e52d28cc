// What a protocol made of its run.

import { max } from "d3";
import type { Link } from "taut-sim";
import { misdelivery } from "../../sim/describe";
import { count, ms, percent } from "../../ui/format";
import type { Side } from "./model";

export interface Tally {
  /** Packets that carry messages. */
  readonly packets: number;
  readonly resent: number;
  /** When the last message was delivered, if all were. */
  readonly deliveredMs: number | undefined;
  /** The share of the time until the last ack in which the link sent a message for the first time. */
  readonly utilisation: number | undefined;
}

export function tally({ lane, finishedMs }: Side, { rateMbps }: Link = {}): Tally {
  const data = lane.packets.filter(
    ({ node, messages }) => node === "sender" && messages.length > 0,
  );
  const fresh = data.filter(({ messages }) => !messages.some(({ resent }) => resent));
  const freshBits = 8 * fresh.reduce((sum, { bytes }) => sum + bytes, 0);
  const last = max(lane.messages, ({ deliveredMs }) => deliveredMs);
  return {
    packets: data.length,
    resent: data.length - fresh.length,
    deliveredMs: Number.isFinite(last) ? last : undefined,
    utilisation: rateMbps && finishedMs ? freshBits / (1000 * rateMbps * finishedMs) : undefined,
  };
}

export function summary(side: Side, link?: Link): string {
  const { packets, resent, deliveredMs, utilisation } = tally(side, link);
  const { misdelivered, messages } = side.report;
  const cost = `${count(packets, "packet")}, ${resent} of them resent`;
  if (misdelivered?.first) {
    return `Broken: at ${ms(misdelivered.first.atMs)} the application got ${misdelivery(misdelivered.first)}.`;
  }
  if (deliveredMs === undefined) {
    return `Only ${messages.delivered} of ${count(side.messages, "message")} delivered, after ${cost}.`;
  }
  const use = utilisation ? ` Utilisation: ${percent(utilisation)}.` : " The last ack never came.";
  return `All delivered by ${ms(deliveredMs)}, in ${cost}.${link?.rateMbps ? use : ""}`;
}
