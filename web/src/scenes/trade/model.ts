import type { FlowReport, Scenario } from "taut-sim";
import { logLines } from "../../sim/describe";
import { complete, moments, ofType } from "../../sim/events";
import { type Identity, identify } from "../../sim/identity";
import type { Setup } from "../../state/permalink";
import type { Loader, Run } from "../../state/replay";
import { refuseMesh } from "../home";

export interface Contender extends Identity {
  readonly report: FlowReport;
  /** Each measured message, quickest first. */
  readonly samples: readonly { readonly atMs: number; readonly latencyMs: number }[];
}

export interface TradeRun extends Run {
  readonly contenders: readonly Contender[];
}

export const loadTrade: Loader<TradeRun> = async (simulator, { scenario, view }) => {
  refuseMesh(scenario);
  const fromMs = scenario.warmupMs ?? 0;
  const traced = await simulator.call("trace", scenario, { types: ["delivered"], fromMs });
  const { events, ...report } = complete(traced);

  const echoed = report.flows
    .filter(({ workload }) => workload === "requestReply")
    .map(({ name }) => name);
  const measured = ofType(events, "delivered").filter(
    ({ flow = "", reply, atMs, latencyMs }) =>
      reply === echoed.includes(flow) && atMs - latencyMs >= fromMs,
  );
  const contenders = (scenario.flows ?? []).flatMap((flow, index) => {
    const own = report.flows[index];
    const samples = measured
      .filter((event) => event.flow === flow.name)
      .sort((a, b) => a.latencyMs - b.latencyMs);
    return own ? [{ ...identify(flow, scenario), report: own, samples }] : [];
  });
  const stops = moments(measured.map(({ atMs }) => atMs));
  const timeline = { start: fromMs, end: report.durationMs, stops };
  return {
    scenario,
    view,
    report,
    contenders,
    timeline,
    log: () => logLines(measured, contenders),
  };
};

/** The same run in the retransmits scene, cut to the flow and the moment of its p99 message. */
export function p99Setup(scenario: Scenario, { name, p99Message }: FlowReport): Setup | undefined {
  if (!p99Message) return undefined;
  const { dueMs, latencyMs, message, copy } = p99Message;
  const span = Math.max(latencyMs * 1.6, 20);
  const from = Math.max(0, dueMs - span * 0.2);
  // Each flow has a network of its own, so leaving out the others does not change this one.
  const flows = (scenario.flows ?? []).filter((flow) => flow.name === name);
  const actions = (scenario.actions ?? []).filter(({ flow }) => !flow || flow === name);
  return {
    scenario: { ...scenario, flows, actions },
    view: { from, span, message, copy, t: from + span },
  };
}
