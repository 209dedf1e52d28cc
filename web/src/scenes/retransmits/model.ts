import type { Action, Scenario, TracedReport } from "taut-sim";
import { logLines } from "../../sim/describe";
import { complete, moments, ofFlow } from "../../sim/events";
import { identify } from "../../sim/identity";
import { withoutActions } from "../../sim/scenario";
import type { Simulator } from "../../sim/simulator";
import type { View } from "../../state/permalink";
import type { Loader, Run } from "../../state/replay";
import { refuseMesh } from "../home";
import { type Lane, type Stretch, toLane } from "./lane";

export interface TransferRun extends Run {
  readonly lanes: readonly Lane[];
  /** The latest packet dropped by hand, and the run as it would be without that drop. */
  readonly whatIf?: { readonly packet: string; readonly lanes: readonly Lane[] };
}

const defaultSpanMs = 600;
const mostPackets = 4000;

export function droppedPacket(action: Action): string | undefined {
  return "packet" in action ? action.packet : undefined;
}

/** The part of a run that is drawn, moved and shortened until it fits inside the run. */
export function stretchOf({ from = 0, span = defaultSpanMs }: View, durationMs: number): Stretch {
  const length = Math.min(Math.max(span, 1), durationMs);
  const start = Math.min(from, durationMs - length);
  return { start, end: start + length };
}

async function traceLanes(
  simulator: Simulator,
  scenario: Scenario,
  { start, end }: Stretch,
  copy: number | undefined,
): Promise<{ report: TracedReport; lanes: Lane[] }> {
  // What began a little earlier, such as a packet or a timer, still reaches into the stretch.
  const margin = (end - start) / 2;
  const trace = { fromMs: Math.max(0, start - margin), toMs: end + margin, bytes: true };
  const report = await simulator.call("trace", scenario, { ...trace, limit: 50_000 });
  const lanes = (scenario.flows ?? [])
    .map((flow) => identify(flow, scenario))
    .map((identity) => toLane(identity, ofFlow(report.events, identity.name, copy)));
  return { report, lanes };
}

function isCrowded({ report, lanes }: { report: TracedReport; lanes: Lane[] }): boolean {
  return report.eventsOmitted > 0 || lanes.some(({ packets }) => packets.length > mostPackets);
}

export const loadTransfer: Loader<TransferRun> = async (simulator, { scenario, view }) => {
  refuseMesh(scenario);
  let stretch = stretchOf(view, scenario.durationMs ?? 0);
  let traced = await traceLanes(simulator, scenario, stretch, view.copy);
  while (isCrowded(traced) && stretch.end - stretch.start > 8) {
    stretch = { start: stretch.start, end: stretch.start + (stretch.end - stretch.start) / 8 };
    traced = await traceLanes(simulator, scenario, stretch, view.copy);
  }
  const { events: _, ...report } = complete(traced.report);
  const { lanes } = traced;

  const log = logLines(
    lanes.flatMap(({ events }) => events).sort((a, b) => a.atMs - b.atMs),
    lanes,
  );
  const timeline = { ...stretch, stops: moments(log.map(({ time }) => time)) };
  const run = { scenario, view, report, lanes, timeline, log: () => log };

  const packet = scenario.actions?.map(droppedPacket).findLast(Boolean);
  if (!packet) return run;
  const spared = withoutActions(scenario, (action) => droppedPacket(action) === packet);
  const without = await traceLanes(simulator, spared, stretch, view.copy);
  return { ...run, whatIf: { packet, lanes: without.lanes } };
};
