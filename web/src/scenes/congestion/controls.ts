import { range } from "d3";
import { withLink } from "../../sim/scenario";
import { menu, slider, toggle } from "../../ui/fields";
import { bytes, percent } from "../../ui/format";
import { delay, type Setting, setting } from "../settings";
import {
  type Controller,
  controllerOf,
  fixedWindowOf,
  mostFlows,
  type Schedule,
  scheduleOf,
  withController,
  withFixedWindow,
  withSchedule,
} from "./setup";

const controllers: readonly (readonly [Controller | undefined, string])[] = [
  ["reno", "Reno"],
  ["cubic", "CUBIC"],
  ["bbr", "BBR"],
  ["fixed", "Fixed taut"],
  ["adaptive", "Adaptive taut"],
];

/** After the last flow comes one more menu, which adds a flow. The first flow always stays. */
function flow(index: number): Setting {
  const options = index === 0 ? controllers : [[undefined, "None"] as const, ...controllers];
  return setting<Controller | undefined>(
    (change) => menu(`Flow ${index + 1}`, options, change),
    ({ flows = [] }) => {
      const own = flows[index];
      if (own) return controllerOf(own) ?? null;
      return index === flows.length ? undefined : null;
    },
    (scenario, controller) => withController(scenario, index, controller),
  );
}

const fixed = setting<number>(
  (change) => slider("Fixed window", [4, 8, 16, 32, 64, 128, 256], String, change),
  (scenario) => fixedWindowOf(scenario) ?? null,
  withFixedWindow,
);

const schedules = [
  ["together", "Start at once"],
  ["joining", "Join in turn"],
  ["replacing", "Join and leave"],
] as const;

const joining = setting<Schedule>(
  (change) => menu("The flows", schedules, change),
  (scenario) => scheduleOf(scenario) ?? null,
  withSchedule,
);

const sharing = setting<boolean>(
  toggle("The link is", "Shared", "One each"),
  ({ shared, flows = [] }) => (shared === "channel" || flows.length < 2 ? null : shared === "none"),
  (scenario, isApart) => ({ ...scenario, shared: isApart ? "none" : "bottleneck" }),
);

const rate = setting<number>(
  (change) =>
    slider(
      "Rate",
      [1, 2, 5, 10, 20, 50],
      (value) => (value ? `${value} Mbit/s` : "no limit"),
      change,
    ),
  ({ link }) => (link?.capacity ? null : (link?.rateMbps ?? 0)),
  (scenario, rateMbps) => withLink(scenario, { rateMbps }),
);

const queue = setting<number>(
  (change) =>
    slider(
      "Queue",
      [6000, 12_000, 25_000, 50_000, 100_000, 200_000, 400_000, 800_000],
      bytes,
      change,
    ),
  ({ link }) => link?.queueBytes ?? null,
  (scenario, queueBytes) => withLink(scenario, { queueBytes }),
);

const randomLoss = setting<number>(
  (change) =>
    slider("Random loss", [0, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2], percent, change),
  ({ link }) => link?.loss ?? 0,
  (scenario, loss) => withLink(scenario, { loss }),
);

export const flowControls: readonly Setting[] = [
  ...range(mostFlows).map(flow),
  joining,
  sharing,
  fixed,
];
export const linkControls: readonly Setting[] = [rate, queue, randomLoss, delay];
