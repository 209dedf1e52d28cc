// The scenarios of the congestion scene, and how its controls change them.

import type { Flow, Link, Scenario, Transport } from "taut-sim";
import { fixedWindow, isTaut, isTcp, withFlows } from "../../sim/scenario";

export type Controller = "reno" | "cubic" | "bbr" | "fixed" | "adaptive";

export type Schedule = "together" | "joining" | "replacing";

export const mostFlows = 4;
const gapMs = 10_000;
/** How long a flow stays, where it makes way for the next. */
const stayMs = 25_000;
/** With a `stopMs`, a bulk workload sends flat out, and has no last message. */
const neverMs = 3_600_000;
/** How long a run lasts at least, and how long after its last flow has joined. */
const shortestMs = 40_000;
const togetherMs = 20_000;

export function controllerOf(flow: Flow): Controller | undefined {
  if (isTcp(flow)) return flow.transport.congestion ?? "cubic";
  if (!isTaut(flow) || flow.over) return undefined;
  return fixedWindow(flow) ? "fixed" : "adaptive";
}

export function fixedWindowOf({ flows = [] }: Scenario): number | undefined {
  return flows.filter(isTaut).map(fixedWindow).find(Boolean);
}

function transportOf(controller: Controller, windowPackets = 64): Transport {
  if (controller === "adaptive") return { type: "taut" };
  if (controller === "fixed") return { type: "taut", windowPackets };
  return { type: "tcp", congestion: controller };
}

function greedy(name: string, transport: Transport): Flow {
  return { name, transport, workload: { type: "bulk", bytes: 4096, stopMs: neverMs } };
}

export function scheduleOf({ flows = [], durationMs = 0 }: Scenario): Schedule | undefined {
  if (flows.length < 2) return undefined;
  if (flows.some(({ workload: { stopMs } }) => stopMs && stopMs < durationMs)) return "replacing";
  return flows.some(({ workload }) => workload.startMs) ? "joining" : "together";
}

export function withSchedule(scenario: Scenario, schedule: Schedule): Scenario {
  const flows = (scenario.flows ?? []).map((flow, index, all) => {
    const startMs = schedule === "together" ? 0 : index * gapMs;
    const leaves = schedule === "replacing" && index < all.length - 1;
    const stopMs = leaves ? startMs + stayMs : neverMs;
    return { ...flow, workload: { ...flow.workload, startMs, stopMs } };
  });
  const durationMs = Math.max(shortestMs, (flows.at(-1)?.workload.startMs ?? 0) + togetherMs);
  return { ...scenario, flows, durationMs };
}

/** Changes the flow at `index`, adds one there, or with no controller takes it away. */
export function withController(
  scenario: Scenario,
  index: number,
  controller?: Controller,
): Scenario {
  const { flows = [], actions = [] } = scenario;
  const [old, schedule] = [flows[index], scheduleOf(scenario) ?? "joining"];
  if (!controller) {
    const others = flows.filter((flow) => flow !== old);
    const kept = actions.filter(({ flow }) => !flow || flow !== old?.name);
    return withSchedule({ ...scenario, flows: others, actions: kept }, schedule);
  }
  const transport = transportOf(controller, fixedWindowOf(scenario));
  if (old) return withFlows(scenario, (flow) => (flow === old ? { ...flow, transport } : flow));
  const name = [..."abcde"].find((letter) => flows.every((flow) => flow.name !== letter)) ?? "";
  return withSchedule({ ...scenario, flows: [...flows, greedy(name, transport)] }, schedule);
}

export function withFixedWindow(scenario: Scenario, windowPackets: number): Scenario {
  return withFlows(scenario, (flow) =>
    isTaut(flow) && fixedWindow(flow)
      ? { ...flow, transport: { ...flow.transport, windowPackets } }
      : flow,
  );
}

/** The link's rate at a moment, after the actions that change it. */
export function rateAt({ link, actions = [] }: Scenario, time: number): number {
  const changes = actions
    .flatMap((action) =>
      action.type === "link" && action.from !== "receiver" && (action.atMs ?? 0) <= time
        ? action
        : [],
    )
    .filter(({ rateMbps }) => rateMbps !== undefined)
    .sort((a, b) => (a.atMs ?? 0) - (b.atMs ?? 0));
  return changes.at(-1)?.rateMbps ?? link?.rateMbps ?? 0;
}

interface Race {
  readonly link?: Link;
  readonly schedule?: Schedule;
  readonly windowPackets?: number;
  readonly shared?: Scenario["shared"];
}

/** By default the queue holds what the path does: 10 Mbit/s for 40 ms. */
export function race(controllers: readonly Controller[], options: Race = {}): Scenario {
  const { link, schedule = "joining", windowPackets, shared = "bottleneck" } = options;
  const flows = controllers.map((controller, index) =>
    greedy("abcd".charAt(index), transportOf(controller, windowPackets)),
  );
  const path = { delayMs: 20, rateMbps: 10, queueBytes: 50_000, ...link };
  return withSchedule({ sampleMs: 50, shared, link: path, flows }, schedule);
}

const all = ["reno", "cubic", "fixed", "adaptive"] as const;
const apart = { shared: "none", schedule: "together" } as const;

export const cases = {
  "Reno, then taut": race(["reno", "adaptive"], {
    schedule: "replacing",
    link: { queueBytes: 100_000 },
  }),
  "The sawtooth": race(["reno"]),
  "Two of a kind": race(["reno", "reno"]),
  "A deep queue": race(all, { ...apart, link: { queueBytes: 400_000 } }),
  "Random loss": race(all, { ...apart, link: { loss: 0.02 } }),
  "A window that never yields": race(["cubic", "fixed"], { windowPackets: 128 }),
} as const;
