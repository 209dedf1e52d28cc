// A mesh's run as plain data. A long one is drawn while it is still being simulated, and so grows.

import type { MeshChange, Report, Scenario, TraceEvent, Views } from "taut-sim";
import { divergenceMs } from "../../sim/continuing";
import { moments, ofType, type Packet } from "../../sim/events";
import type { Step, StepRequest } from "../../sim/live-run";
import { narrator } from "../../sim/narrator";
import type { Simulator } from "../../sim/simulator";
import type { Setup } from "../../state/permalink";
import type { Loader, Run } from "../../state/replay";
import type { LogLine } from "../../ui/event-log";
import type { MeshEvent } from "./beliefs";
import { actionsAt, changesAt } from "./outset";
import { countNodes, founders, joiners, mostNodes, mostNodesWithJoins } from "./roster";

export interface GossipRun extends Run {
  /** Every node of the run, those that join later included. */
  readonly names: readonly string[];
  /** Everything before this time has been simulated. */
  knownMs: number;
  /** Until the run is whole, this describes only a part of it. */
  report: Report;
  changes: readonly MeshChange[];
  /** It has no nodes until the warm-up has been simulated. */
  start: Views;
  readonly events: TraceEvent[];
  readonly history: MeshEvent[];
  readonly packets: Packet[];
  readonly timeline: { start: number; end: number; stops: number[]; readyUntil?: number };
  /** The actions at this time were in `history` before they were simulated. */
  readonly foreseenAtMs: number | undefined;
}

const mostChangesOfMind = 500_000;
const mostPackets = 100_000;
/** The picture has room for no more. */
const mostPacketsPerSecond = 1500;

/** Such a run takes a moment, so it is simulated whole before it is shown. */
export function isQuick(scenario: Scenario): boolean {
  const { durationMs = 0, flows = [] } = scenario;
  const isLight = flows.every(
    ({ workload }) => workload.type === "stream" && (workload.perSecond ?? 0) <= 20,
  );
  return countNodes(scenario) <= 20 && durationMs <= 300_000 && flows.length <= 2 && isLight;
}

export function isWhole({ knownMs, timeline }: GossipRun): boolean {
  return knownMs >= timeline.end;
}

/** The timeline starts after the warm-up, but never after an action or a change of route. */
function startOf({ warmupMs = 0, actions = [], flows = [], links = [], mesh }: Scenario): number {
  const isUneven = links.length > 0 || (mesh?.topology ?? "full") !== "full" || mesh?.nat?.length;
  if (flows.length > 0 && isUneven) return 0;
  return actions.reduce((start, { atMs = 0 }) => Math.min(start, atMs), warmupMs);
}

/**
 * A large mesh in turmoil sends millions of packets, so only this many a second are traced. It
 * falls in long strides, since a run cannot go on from one with another rate.
 */
export function packetsPerSecond({ durationMs = 0 }: Scenario): number {
  let rate = mostPacketsPerSecond;
  while ((rate * durationMs) / 1000 > mostPackets) rate /= 5;
  return rate;
}

function traceOf(scenario: Scenario): StepRequest["trace"] {
  return {
    types: ["member", "action", "incarnation", "packet", "route"],
    fromMs: startOf(scenario),
    packetGapMs: 1000 / packetsPerSecond(scenario),
    limit: mostChangesOfMind,
  };
}

/** The trace has no event for a founder's start, or for the end of a pause. */
function starts(scenario: Scenario): MeshEvent[] {
  return founders(scenario).map((node, place, all) => ({
    type: "start",
    atMs: ((scenario.mesh?.joinOverMs ?? 0) * place) / all.length,
    node,
  }));
}

function resumptions(changes: readonly MeshChange[]): MeshEvent[] {
  return changes.flatMap(({ type, atMs, nodes: [node = ""] }) =>
    type === "resume" ? [{ type, atMs, node }] : [],
  );
}

/** A flow with nodes of its own has a network of its own too. */
function isOnMesh({ flows = [] }: Scenario, { flow }: TraceEvent): boolean {
  return flow === undefined || flows.some(({ name, from }) => name === flow && from !== undefined);
}

function append<Item>(list: Item[], items: readonly Item[]): void {
  for (const item of items) list.push(item);
}

/** Takes what is new in a step. Any simulation of the run's scenario may have made it. */
function extend(run: GossipRun, { nowMs, events, report, start }: Step): void {
  if (start && run.start.nodes.length === 0) run.start = start;
  if (nowMs <= run.knownMs) return;
  if (report.eventsOmitted || run.history.length > mostChangesOfMind) {
    throw new Error("it makes too many events to draw; shorten it, or use taut sim");
  }
  run.report = report;
  run.changes = report.mesh?.changes ?? [];

  const isNew = ({ atMs }: { atMs: number }): boolean =>
    atMs >= Math.max(run.knownMs, run.timeline.start) && atMs < nowMs;
  const news = events.filter((event) => isNew(event) && isOnMesh(run.scenario, event));
  // Within an instant, this is the order in which they happen.
  const history = [
    ...starts(run.scenario).filter(isNew),
    ...ofType(news, "action").filter(({ atMs }) => atMs !== run.foreseenAtMs),
    ...resumptions(run.changes).filter(isNew),
    ...ofType(news, "member"),
    ...ofType(news, "route"),
  ].sort((a, b) => a.atMs - b.atMs);
  const packets = ofType(news, "packet");
  append(run.events, news);
  append(run.history, history);
  append(run.packets, packets);
  append(run.timeline.stops, moments([...news, ...history].map(({ atMs }) => atMs)));
  run.knownMs = nowMs;
  if (isWhole(run)) delete run.timeline.readyUntil;
  else run.timeline.readyUntil = nowMs;
}

/** Moves a Worker's simulation towards `untilMs` for a moment, and gives the time that it reached. */
export async function stepTowards(
  simulator: Simulator,
  run: GossipRun,
  untilMs: number,
): Promise<number> {
  const { scenario, knownMs } = run;
  const step = await simulator.call("step", {
    scenario,
    trace: traceOf(scenario),
    knownMs,
    untilMs,
  });
  extend(run, step);
  return step.nowMs;
}

/** Simulates the rest of a run. `onStep` hears how far that simulation has got. */
export async function finish(
  simulator: Simulator,
  run: GossipRun,
  onStep: (nowMs: number) => void = () => {},
): Promise<void> {
  while (!isWhole(run)) onStep(await stepTowards(simulator, run, run.timeline.end));
  await simulator.call("endSteps");
}

function growingLog(scenario: Scenario, events: readonly TraceEvent[]): () => LogLine[] {
  const narrate = narrator(scenario);
  const lines: LogLine[] = [];
  let told = 0;
  return () => {
    append(lines, narrate(events.slice(told)));
    told = events.length;
    return lines;
  };
}

/** A run that knows what `past` knows of the time before `knownMs`. */
function begin(setup: Setup, report: Report, knownMs = 0, past?: GossipRun): GossipRun {
  const { scenario } = setup;
  const isPast = ({ atMs }: { atMs: number }): boolean => atMs < knownMs;
  const events = past?.events.filter(isPast) ?? [];
  const foreseen = past ? actionsAt(scenario, knownMs) : [];
  const start = startOf(scenario);
  const stops = past?.timeline.stops.filter((stop) => stop < knownMs) ?? [];
  return {
    ...setup,
    names: [...founders(scenario), ...joiners(scenario)],
    knownMs,
    report,
    changes: changesAt(past?.changes ?? [], foreseen, knownMs),
    start: past?.start ?? { nodes: [] },
    events,
    history: [...(past?.history.filter(isPast) ?? []), ...foreseen],
    packets: past?.packets.filter(isPast) ?? [],
    timeline: { start, end: scenario.durationMs ?? 0, stops, readyUntil: knownMs },
    foreseenAtMs: foreseen[0]?.atMs,
    stillAt: start,
    log: growingLog(scenario, events),
  };
}

/** Until when the new scenario's run is known to repeat the previous one. */
function sharedUntil(previous: GossipRun, scenario: Scenario): number {
  if (JSON.stringify(traceOf(previous.scenario)) !== JSON.stringify(traceOf(scenario))) return 0;
  const lastMs = (scenario.durationMs ?? 0) - 1;
  return Math.min(previous.knownMs, divergenceMs(previous.scenario, scenario), lastMs);
}

/** A run that is not quick comes back at once, with what it shares with the previous one. */
export const loadGossip: Loader<GossipRun> = async (simulator, setup, previous) => {
  const { scenario } = setup;
  if (!scenario.mesh) throw new Error("the gossip scene needs a scenario with a mesh");
  if (countNodes(scenario) > mostNodesWithJoins) {
    throw new Error(`the page draws meshes of up to ${mostNodes} nodes; taut sim runs larger ones`);
  }
  const sharedMs = previous && !isQuick(scenario) ? sharedUntil(previous, scenario) : 0;
  if (previous && sharedMs > 0) return begin(setup, previous.report, sharedMs, previous);

  const untilMs = isQuick(scenario) ? (scenario.durationMs ?? 0) : 0;
  const step = await simulator.call("onlyStep", {
    scenario,
    trace: traceOf(scenario),
    knownMs: 0,
    untilMs,
  });
  const run = begin(setup, step.report);
  extend(run, step);
  const [first] = run.changes;
  return first ? { ...run, stillAt: first.atMs + (first.firstSuspicionMs ?? 0) + 100 } : run;
};
