// The controls that several scenes share. Each reads its value from a scenario and edits it back.

import type { Flow, MessageClass, Scenario } from "taut-sim";
import {
  fixedWindow,
  isTaut,
  isTcp,
  isTuned,
  tautSettings,
  withClass,
  withFlows,
  withLink,
  withTaut,
  withTcp,
  withWindow,
} from "../sim/scenario";
import { box } from "../ui/dom";
import { choice, type Field, type FieldMaker, slider, toggle } from "../ui/fields";
import { ms, percent } from "../ui/format";

export type Edit = (change: (scenario: Scenario) => Scenario) => void;
export type Setting = (edit: Edit) => Field<Scenario>;

/** `read` gives null where a setting does not apply, which hides it. */
export function setting<Value>(
  field: FieldMaker<Value>,
  read: (scenario: Scenario) => Value | null,
  write: (scenario: Scenario, value: Value) => Scenario,
): Setting {
  return (edit) => {
    const control = field((value) => edit((scenario) => write(scenario, value)));
    return {
      node: control.node,
      set(scenario) {
        const value = read(scenario);
        control.node.hidden = value === null;
        if (value !== null) control.set(value);
      },
    };
  };
}

const isOfType: Record<"taut" | "tcp", (flow: Flow) => boolean> = { taut: isTaut, tcp: isTcp };

/** What all taut flows, or all TCP flows, have in common. One control cannot stand for two values. */
function shared<Value>(
  type: "taut" | "tcp",
  read: (flow: Flow) => Value | undefined,
): (scenario: Scenario) => Value | null {
  return ({ flows = [] }) => {
    const values = new Set(flows.filter(isOfType[type]).map(read));
    return values.size === 1 ? ([...values][0] ?? null) : null;
  };
}

/**
 * For a choice that stands for several keys of a flow, or for one of many values. Going back to an
 * option brings back what the flow had there, and not the option's defaults.
 */
function reversible<Value>(
  field: FieldMaker<Value>,
  type: "taut" | "tcp",
  read: (flow: Flow) => Value | undefined,
  write: (scenario: Scenario, value: Value) => Scenario,
  restore: (flow: Flow, earlier: Flow) => Flow,
): Setting {
  return (edit) => {
    const left = new Map<string, Flow>();
    const keyOf = (flow: Flow): string => `${flow.name} ${read(flow)}`;
    return setting(field, shared(type, read), (scenario, value) => {
      for (const flow of scenario.flows ?? []) left.set(keyOf(flow), flow);
      return withFlows(write(scenario, value), (flow) => {
        const earlier = left.get(keyOf(flow));
        return earlier && isOfType[type](flow) ? restore(flow, earlier) : flow;
      });
    })(edit);
  };
}

export const loss = setting<number>(
  (change) =>
    slider("Loss", [0, 0.01, 0.02, 0.05, 0.08, 0.1, 0.15, 0.2, 0.25, 0.3], percent, change),
  (scenario) => scenario.link?.loss ?? 0,
  (scenario, value) => withLink(scenario, { loss: value }),
);

export const delay = setting<number>(
  (change) => slider("Delay", [1, 2, 5, 10, 15, 20, 25, 40, 60, 100], ms, change),
  (scenario) => scenario.link?.delayMs ?? 0,
  (scenario, delayMs) =>
    withLink(scenario, { delayMs, jitterMs: Math.min(scenario.link?.jitterMs ?? 0, delayMs) }),
);

export const jitter = setting<number>(
  (change) => slider("Jitter", [0, 1, 2, 5, 10], (value) => `± ${ms(value)}`, change),
  (scenario) => scenario.link?.jitterMs ?? 0,
  (scenario, jitterMs) =>
    withLink(scenario, { jitterMs, delayMs: Math.max(scenario.link?.delayMs ?? 0, jitterMs) }),
);

export const floor = setting<number>(
  (change) => slider("taut's floor", [1, 2, 5, 10, 25, 50, 100, 200, 400], ms, change),
  shared("taut", (flow) => tautSettings(flow).rtoFloorMs),
  (scenario, rtoFloorMs) => withTaut(scenario, { rtoFloorMs }),
);

/** The slider's last stop, past every fixed window that a file may set. */
const adaptive = 2 ** 21;

export const windowSize = setting<number>(
  (change) =>
    slider(
      "Window",
      [1, 2, 4, 8, 16, 64, adaptive],
      (value) => (value === adaptive ? "adaptive" : String(value)),
      change,
    ),
  shared("taut", (flow) => fixedWindow(flow) ?? adaptive),
  (scenario, value) => withWindow(scenario, value === adaptive ? undefined : value),
);

const classes = [
  [2, "2 ordered"],
  [1, "1 unordered"],
  [0, "0 unreliable"],
] as const;

export const messageClass = reversible<MessageClass>(
  (change) => choice("taut's class", classes, change),
  "taut",
  ({ workload }) => workload.class,
  withClass,
  (flow, { workload }) => ({ ...flow, workload }),
);

export const repair = reversible<boolean>(
  toggle("Repair", "Off", "On"),
  "taut",
  (flow) => Boolean(tautSettings(flow).redundancy),
  (scenario, on) => withTaut(scenario, { redundancy: on ? 4 : 0 }),
  (flow, earlier) => {
    const { redundancy } = tautSettings(earlier);
    return { ...flow, transport: { ...tautSettings(flow), redundancy } };
  },
);

export const tcpKind = reversible<boolean>(
  toggle("TCP model", "Stock", "Tuned"),
  "tcp",
  isTuned,
  withTcp,
  (flow, { transport }) => ({ ...flow, transport }),
);

export function settingsPanel(settings: readonly Setting[], edit: Edit): Field<Scenario> {
  const fields = settings.map((make) => make(edit));
  return {
    node: box("card controls", ...fields.map((field) => field.node)),
    set(scenario) {
      for (const field of fields) field.set(scenario);
    },
  };
}
