// The settings of a run in words, for a chart that leaves the page and its controls behind.

import type { Flow, Scenario, Workload } from "taut-sim";
import { controllerName, identify } from "../sim/identity";
import { fixedWindow, flowFloor, isTaut, isTcp, isTextbook, tautSettings } from "../sim/scenario";
import { bytes, count, ms, percent, seconds } from "../ui/format";

/** The setting along a chart's axis, which the caption must not fix. */
export type Swept = "loss" | "delay" | "floor";

function phrase(...parts: readonly unknown[]): string {
  return parts.filter(Boolean).join(", ");
}

export function linkText(scenario: Scenario, swept?: Swept): string {
  const { link = {}, links = [], actions = [], shared = "none" } = scenario;
  return phrase(
    swept !== "delay" && `${ms(link.delayMs)} each way`,
    link.jitterMs && `jitter ± ${ms(link.jitterMs)}`,
    swept !== "loss" && `${percent(link.loss ?? 0)} loss`,
    link.fadeMs ? `in fades of ${ms(link.fadeMs)}` : (link.loss || swept) && "losses come singly",
    link.duplicate && `${percent(link.duplicate)} duplicated`,
    link.corrupt && `${percent(link.corrupt)} damaged`,
    link.rateMbps && `${link.rateMbps} Mbit/s`,
    link.capacity && "a recorded capacity",
    shared !== "none" && `one ${shared} for all, with a queue of ${bytes(link.queueBytes ?? 0)}`,
    link.mtu && `packets of at most ${link.mtu} B`,
    links.length && count(links.length, "exception"),
    actions.length && count(actions.length, "timed action"),
  );
}

export function workloadText(workload: Workload): string {
  return phrase(
    workload.type === "requestReply" ? "request-reply" : workload.type,
    `${workload.bytes} B`,
    workload.type === "stream" && `${workload.perSecond} a second`,
  );
}

export function transportText(flow: Flow, swept?: Swept): string {
  const { redundancy } = tautSettings(flow);
  const window = fixedWindow(flow);
  if (isTextbook(flow)) {
    const { timeoutMs, sequenceSpace = 0 } = flow.transport;
    return phrase(
      `window ${window}`,
      `timeout ${ms(timeoutMs)}`,
      count(sequenceSpace, "sequence number"),
    );
  }
  // A flow on another's connection has that one's settings.
  const floor = swept !== "floor" && flow.transport && `floor ${ms(flowFloor(flow))}`;
  if (isTcp(flow)) return phrase(controllerName(flow.transport), floor);
  if (!isTaut(flow)) return "its own code";
  return phrase(
    `class ${flow.workload.class}`,
    floor,
    flow.transport && (window ? `fixed window ${window}` : "adaptive window"),
    redundancy && `repair up to ${redundancy}×`,
    flow.workload.ttlMs && `time to live ${ms(flow.workload.ttlMs)}`,
    flow.workload.latest && "latest only",
  );
}

/** `scenario` has its defaults filled in. */
export function caption(scenario: Scenario, swept?: Swept): string {
  const { flows = [], seed, warmupMs, durationMs } = scenario;
  const workloads = new Set(flows.map(({ workload }) => workloadText(workload)));
  return [
    `Simulated with seed ${seed}, and measured from ${seconds(warmupMs)} to ${seconds(durationMs)}.`,
    `Workload: ${[...workloads].join("; ")}.`,
    `Link: ${linkText(scenario, swept)}.`,
    ...flows.map((flow) => `${identify(flow, scenario).label}: ${transportText(flow, swept)}.`),
  ].join(" ");
}
