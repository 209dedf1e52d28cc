import type { Flow, FlowReport, Report, Scenario } from "taut-sim";
import { controllerName, type Identity, identify } from "../../sim/identity";
import { isTcp, isTuned } from "../../sim/scenario";
import type { Setup } from "../../state/permalink";
import type { Loader, Run } from "../../state/replay";
import type { LogLine } from "../../ui/event-log";
import { count } from "../../ui/format";
import { refuseMesh } from "../home";
import { isStalled, latencyText, missingNotes } from "../latency";
import { type Snapshots, snapshotAt, takeSnapshots } from "../snapshots";

export interface Contender extends Identity {
  readonly report: FlowReport;
}

export interface TradeRun extends Run {
  readonly snapshots: Snapshots;
}

/** Tuned TCP's congestion controller is named, since a stream's p99 hangs on it. */
export function identifyFully(flow: Flow, scenario: Scenario): Identity {
  const identity = identify(flow, scenario);
  if (!isTcp(flow)) return identity;
  const { congestion } = flow.transport;
  const isNamed = congestion && (isTuned(flow) || congestion !== "cubic");
  return isNamed
    ? { ...identity, label: `${identity.label} (${controllerName(flow.transport)})` }
    : identity;
}

export function contenders(scenario: Scenario, { flows }: Report): Contender[] {
  return (scenario.flows ?? []).flatMap((flow, index) => {
    const report = flows[index];
    return report ? [{ ...identifyFully(flow, scenario), report }] : [];
  });
}

/** A run may have millions of messages, so its text gives the figures as they build up. */
function figureLines(scenario: Scenario, snapshot: Report): LogLine[] {
  return contenders(scenario, snapshot).flatMap(({ label, report }) => {
    if (!report.latencyMs) return [];
    const figures = `p50 ${latencyText(report, "p50")}, p99 ${latencyText(report, "p99")}`;
    const sentence = `Over ${count(report.latencyMs.count, "message")}: ${figures}.`;
    const text = [sentence, ...missingNotes([{ label: "It", report }])].join(" ");
    return [{ time: snapshot.durationMs, source: label, text }];
  });
}

export const loadTrade: Loader<TradeRun> = async (simulator, { scenario, view }) => {
  refuseMesh(scenario);
  const snapshots = await takeSnapshots(simulator, scenario, 100);
  const report = snapshotAt(snapshots, Number.POSITIVE_INFINITY);
  const stops = snapshots.map(({ durationMs }) => durationMs);
  const timeline = { start: snapshots[0].durationMs, end: report.durationMs, stops };
  const log = (): LogLine[] => snapshots.flatMap((each) => figureLines(scenario, each));
  return {
    scenario,
    view,
    report,
    snapshots,
    timeline,
    log,
  };
};

/** The message that stands for a flow's p99. Where the p99 is only a bound, none does. */
export function p99Message(flow: FlowReport): FlowReport["p99Message"] {
  return flow.p99Message?.delivered && !isStalled(flow) ? flow.p99Message : null;
}

/** Where each flow has a network of its own, leaving out the others does not change this one. */
function alone(scenario: Scenario, name: string): Scenario {
  const { flows = [], actions = [] } = scenario;
  // A dropped packet has to belong to one of the scenario's flows.
  if (actions.some((action) => "packet" in action)) return scenario;
  if ((scenario.shared ?? "none") !== "none" || flows.some(({ over }) => over)) return scenario;
  return {
    ...scenario,
    flows: flows.filter((flow) => flow.name === name),
    actions: actions.filter(({ flow }) => !flow || flow === name),
  };
}

/** The same run in the retransmits scene, cut to the flow and the moment of its p99 message. */
export function p99Setup(scenario: Scenario, flow: FlowReport): Setup | undefined {
  const sample = p99Message(flow);
  if (!sample) return undefined;
  const { dueMs, latencyMs, message, copy } = sample;
  const span = Math.max(latencyMs * 1.6, 20);
  const from = Math.max(0, dueMs - span * 0.2);
  // If the stretch is too crowded to draw, it closes in on the playhead: so on the delivery.
  return {
    scenario: alone(scenario, flow.name),
    view: { from, span, message, copy, t: dueMs + latencyMs },
  };
}
