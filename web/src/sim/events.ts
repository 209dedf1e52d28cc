import type { TracedReport, TraceEvent, TraceEventType } from "taut-sim";

export type Packet = TraceEvent<"packet"> & {
  /** Why a handshake packet is sent again (see handshakes.ts), or that a student's is. */
  readonly repeat?: "unanswered" | "askedAgain" | "unexplained";
};

export function ofType<Type extends TraceEventType>(
  events: readonly TraceEvent[],
  type: Type,
): TraceEvent<Type>[] {
  return events.filter((event): event is TraceEvent & TraceEvent<Type> => event.type === type);
}

/** The events of one copy of one flow. */
export function ofFlow(events: readonly TraceEvent[], flow: string, copy = 0): TraceEvent[] {
  return events.filter((event) => event.flow === flow && (event.copy ?? 0) === copy);
}

/** Refuses a trace that was cut short, since a drawing of it would be silently wrong. */
export function complete(report: TracedReport): TracedReport {
  if (report.eventsOmitted === 0) return report;
  const total = (report.events.length + report.eventsOmitted).toLocaleString("en");
  throw new Error(`it makes ${total} events, too many to draw; shorten it, or use taut sim`);
}

/** Distinct times, in order. */
export function moments(times: readonly number[]): number[] {
  return [...new Set(times)].sort((a, b) => a - b);
}
