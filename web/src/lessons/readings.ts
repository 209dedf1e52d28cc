// Figures that the lessons read from a run, and the pieces that their scenarios share.

import type { Flow, Workload } from "taut-sim";
import type { Lane, MessageLife } from "../scenes/retransmits/lane";
import type { TransferRun } from "../scenes/retransmits/model";
import type { Packet } from "../sim/events";
import { flowFloor } from "../sim/scenario";
import type { Run } from "../state/replay";

/** Small, evenly paced messages. The first ones wait for the handshake. */
export function stream(
  perSecond: number,
  messages: number,
  more: Omit<Workload, "type"> = {},
): Workload {
  return { type: "stream", perSecond, messages, bytes: 32, ...more };
}

export function overBoth(workload: Workload): Flow[] {
  return [{ workload }, { transport: { type: "tcp" }, workload }];
}

/** A lesson whose run lacks what its prose is about must fail, not print a blank. */
export function present<Value>(value: Value | undefined | null, what: string): Value {
  if (value === undefined || value === null) throw new Error(`the run has no ${what}`);
  return value;
}

export function lane(run: TransferRun, index = 0): Lane {
  return present(run.lanes[index], `flow ${index}`);
}

export function life({ messages }: Lane, message: number): MessageLife {
  return present(
    messages.find((each) => each.message === message),
    `message ${message}`,
  );
}

export function resendOf({ packets }: Lane, message: number): Packet | undefined {
  return packets.find(({ messages }) =>
    messages.some((each) => each.message === message && each.resent),
  );
}

export function held({ messages }: Lane): MessageLife[] {
  return messages.filter(({ heldMs }) => Number.isFinite(heldMs));
}

export function roundTrip({ scenario }: Run): number {
  return 2 * present(scenario.link?.delayMs, "delay");
}

export function floorOf({ scenario }: Run, index: number): number {
  return present(flowFloor(scenario.flows?.[index]), "floor");
}

/** The wait that ended with a message's resend, as the diagram draws it. */
export function timeoutFor(flow: Lane, message: number): number | undefined {
  const { atMs } = present(resendOf(flow, message), "resend");
  const timer = flow.timers.find(({ fired, toMs }) => fired && toMs === atMs);
  return timer && timer.toMs - timer.fromMs;
}
