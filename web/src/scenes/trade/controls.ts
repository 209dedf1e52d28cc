// The controls that only the trade has.

import type { Flow, Scenario, Workload } from "taut-sim";
import { isTaut, isTcp, isTuned, tautSettings, withLink } from "../../sim/scenario";
import { choice, slider, toggle } from "../../ui/fields";
import { setting } from "../settings";

interface Preset {
  readonly label: string;
  readonly workload: Workload;
  readonly durationMs: number;
}

export const warmupMs = 3000;

// These are the benchmark's workloads, so that its measurements can be drawn beside them. A stream
// also lasts as long as there, since one that falls behind has a p99 that grows with the run.
export const requests: Preset = {
  label: "Request-reply",
  workload: { type: "requestReply", bytes: 512 },
  durationMs: 123_000,
};
const presets: readonly Preset[] = [
  requests,
  {
    label: "64 B stream",
    workload: { type: "stream", bytes: 64, perSecond: 1000 },
    durationMs: 20_000,
  },
  {
    label: "512 B stream",
    workload: { type: "stream", bytes: 512, perSecond: 300 },
    durationMs: 20_000,
  },
];

/** Changes what a flow sends, and keeps how it is delivered. */
function sending(flow: Flow, workload: Workload): Flow {
  const { class: messageClass = 2, channels = 1, ttlMs = 0, latest = false } = flow.workload;
  // A request that may never be answered has to be given up some time.
  const givesUp = workload.type === "requestReply" && (messageClass === 0 || ttlMs > 0);
  const kept = { class: messageClass, channels, ttlMs, latest, ...(givesUp && { giveUpMs: 500 }) };
  return { ...flow, workload: { ...workload, ...kept } };
}

/** Leaves the congestion controller to the simulator, which picks the workload's better one. */
function retuned(flow: Flow): Flow {
  if (!isTcp(flow) || !isTuned(flow)) return flow;
  const { congestion: _, ...transport } = flow.transport;
  return { ...flow, transport };
}

function withPreset(scenario: Scenario, { workload, durationMs } = requests): Scenario {
  const flows = (scenario.flows ?? []).map((flow) => sending(flow, workload));
  // Several tuned flows are there to be compared, and keep their differences.
  const isSole = flows.filter(isTuned).length === 1;
  return { ...scenario, durationMs, warmupMs, flows: isSole ? flows.map(retuned) : flows };
}

function paceOf(workload: Workload): number | undefined {
  return workload.type === "stream" ? workload.perSecond : undefined;
}

function presetOf({ flows = [] }: Scenario): Preset | undefined {
  return presets.find(({ workload: preset }) =>
    flows.every(
      ({ workload }) =>
        workload.type === preset.type &&
        workload.bytes === preset.bytes &&
        paceOf(workload) === paceOf(preset),
    ),
  );
}

export const workload = setting<Preset | undefined>(
  (change) =>
    choice(
      "Workload",
      presets.map((preset) => [preset, preset.label] as const),
      change,
    ),
  presetOf,
  withPreset,
);

export const fades = setting(
  toggle("Losses come", "Singly", "In fades"),
  (scenario) => Boolean(scenario.link?.fadeMs),
  (scenario, on) => withLink(scenario, { fadeMs: on ? 20 : 0 }),
);

function repairing({ flows = [] }: Scenario): Flow | undefined {
  return flows.find((flow) => tautSettings(flow).redundancy);
}

/** The most repair bytes for each data byte, in the first flow that has any. */
export const repairAmount = setting<number>(
  (change) => slider("Repair", [0.25, 0.5, 1, 2, 4], (value) => `up to ${value}×`, change),
  (scenario) => tautSettings(repairing(scenario)).redundancy ?? null,
  (scenario, redundancy) => ({
    ...scenario,
    flows: (scenario.flows ?? []).map((flow) =>
      flow === repairing(scenario) && isTaut(flow)
        ? { ...flow, transport: { ...flow.transport, redundancy } }
        : flow,
    ),
  }),
);
