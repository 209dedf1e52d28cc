import type { Flow, FlowReport, Scenario, Workload } from "taut-sim";
import { withLink } from "../../sim/scenario";
import { encodeLink } from "../../state/permalink";
import { box } from "../../ui/dom";
import { choice, toggle } from "../../ui/fields";
import { Batch } from "../batch";
import type { Scene, SceneContext, Stage } from "../scene";
import { delay, floor, loss, setting, settingsPanel } from "../settings";
import { loadTrade, p99Setup, type TradeRun } from "./model";
import { summaryTable } from "./summary";
import { sweepCharts } from "./sweep-charts";
import { tailChart } from "./tail-chart";

interface Preset {
  readonly label: string;
  readonly workload: Workload;
  readonly durationMs: number;
}

// These are the benchmark's workloads, so that its measurements can be drawn beside them.
const requests: Preset = {
  label: "Request-reply",
  workload: { type: "requestReply", bytes: 512 },
  durationMs: 123_000,
};
const presets: readonly Preset[] = [
  requests,
  {
    label: "64 B stream",
    workload: { type: "stream", bytes: 64, perSecond: 1000 },
    durationMs: 13_000,
  },
  {
    label: "512 B stream",
    workload: { type: "stream", bytes: 512, perSecond: 300 },
    durationMs: 23_000,
  },
];

const workload = setting<Preset | undefined>(
  (change) =>
    choice(
      "Workload",
      presets.map((preset) => [preset, preset.label] as const),
      change,
    ),
  ({ flows }) =>
    presets.find(({ workload: { type, bytes } }) =>
      flows?.every((flow) => flow.workload.type === type && flow.workload.bytes === bytes),
    ),
  (scenario, { workload, durationMs } = requests) => ({
    ...scenario,
    durationMs,
    warmupMs: 3000,
    flows: (scenario.flows ?? []).map((flow) => ({ ...flow, workload })),
  }),
);

const fades = setting(
  toggle("Losses come", "Singly", "In fades"),
  (scenario) => Boolean(scenario.link?.fadeMs),
  (scenario, on) => withLink(scenario, { fadeMs: on ? 20 : 0 }),
);

async function openP99(scenario: Scenario, flow: FlowReport): Promise<void> {
  const setup = p99Setup(scenario, flow);
  if (setup) location.hash = await encodeLink("retransmits", setup);
}

function build({ simulator, signal, edit }: SceneContext): Stage<TradeRun> {
  let scenario: Scenario = {};
  const open = (flow: FlowReport): void => void openP99(scenario, flow);
  const panel = settingsPanel([loss, delay, floor, workload, fades], edit);
  const summary = summaryTable(open);
  const tail = tailChart(signal, open);
  const sweeps = sweepCharts(signal, openP99);
  const batch = new Batch(simulator);

  return {
    node: box(
      "stack",
      panel.node,
      summary.node,
      batch.node,
      box("pair", tail.node, ...sweeps.nodes),
    ),
    show(run) {
      scenario = run.scenario;
      panel.set(scenario);
      summary.set(run.contenders);
      tail.show(run);
      void batch.start(sweeps.jobs(scenario));
    },
    seek: tail.seek,
  };
}

const transports: readonly Omit<Flow, "workload">[] = [
  { name: "taut" },
  { name: "repair", transport: { redundancy: 4 } },
  { name: "tcp", transport: { type: "tcp" } },
  { name: "tuned", transport: { type: "tcp", tuned: true } },
];

export const trade: Scene<TradeRun> = {
  id: "trade",
  name: "The trade",
  title: "Bandwidth spent, tail latency bought",
  lead:
    "On a clean link every transport is equally quick. Under loss they differ in their slowest " +
    "messages, and in the bytes they spend on them. Click a p99 to see what happened to that message.",
  words: ["p50, p99", "Loss, delay", "Fades", "Floor", "Repair", "Tuned TCP"],
  speed: 10,
  plays: false,
  opening: {
    durationMs: requests.durationMs,
    warmupMs: 3000,
    link: { delayMs: 15, loss: 0.05 },
    flows: transports.map((flow) => ({ ...flow, workload: requests.workload })),
  },
  load: loadTrade,
  build,
};
