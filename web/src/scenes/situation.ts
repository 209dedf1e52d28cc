// A scenario's inputs in words: enough to work out by hand what its run will show.

import { sort } from "d3";
import type { Action, Flow, Scenario } from "taut-sim";
import { actionWords } from "../sim/actions";
import { identify } from "../sim/identity";
import { count, ms } from "../ui/format";
import { linkText, transportText, workloadText } from "./caption";
import { nodesOf } from "./gossip/outset";
import { founders } from "./gossip/roster";

const mostActions = 12;

function flowLine(flow: Flow, scenario: Scenario): string {
  const { workload, from, to } = flow;
  const sends = [
    workloadText(workload),
    workload.messages && count(workload.messages, "message"),
    workload.startMs && `from ${ms(workload.startMs)} on`,
    workload.stopMs &&
      workload.stopMs < (scenario.durationMs ?? 0) &&
      `until ${ms(workload.stopMs)}`,
    from && `from ${from} to ${to}`,
  ];
  const settings = transportText(flow);
  return `${identify(flow, scenario).label}: ${settings}. Workload: ${sends.filter(Boolean).join(", ")}.`;
}

function meshLines(scenario: Scenario): string[] {
  if (!scenario.mesh) return [];
  const swim = scenario.mesh.swim ?? {};
  return [
    `Mesh: ${count(founders(scenario).length, "node")}. Each probes another every ${ms(swim.probeIntervalMs)}, ` +
      `in up to ${count(swim.probeAttempts ?? 0, "attempt")} of at least ${ms(swim.probeTimeoutMs)}, ` +
      `with ${count(swim.indirectProbes ?? 0, "helper")}. A suspect has at least ${ms(swim.suspicionTimeoutMs)} to answer.`,
  ];
}

function actionLine(action: Action): string {
  const { type, atMs = 0, flow } = action;
  const words = actionWords({ type: "action", action: type, atMs, nodes: nodesOf(action) }, action);
  return `At ${ms(atMs)}${flow ? `, in ${flow}` : ""}: ${words}.`;
}

/** `scenario` has its defaults filled in. */
export function situation(scenario: Scenario): string[] {
  const { flows = [], actions = [], seed, durationMs } = scenario;
  const rest = actions.length - mostActions;
  return [
    `Link: ${linkText({ ...scenario, actions: [] })}.`,
    ...meshLines(scenario),
    ...flows.map((flow) => flowLine(flow, scenario)),
    ...sort(actions, ({ atMs = 0 }) => atMs)
      .slice(0, mostActions)
      .map(actionLine),
    ...(rest > 0 ? [`And ${count(rest, "later action")}.`] : []),
    `The run lasts ${ms(durationMs)}, with seed ${seed}.`,
  ];
}
