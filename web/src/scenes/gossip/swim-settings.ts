import type { Scenario, SwimSettings } from "taut-sim";
import { button, element } from "../../ui/dom";
import { type Field, slider } from "../../ui/fields";
import { ms } from "../../ui/format";
import { type Edit, type Setting, setting, settingsPanel } from "../settings";

function withSwim(scenario: Scenario, swim: SwimSettings): Scenario {
  return scenario.mesh ? { ...scenario, mesh: { ...scenario.mesh, swim } } : scenario;
}

function figure(
  label: string,
  key: Exclude<keyof SwimSettings, "preset">,
  stops: readonly number[],
): Setting {
  return setting<number>(
    (change) => slider(label, stops, key.endsWith("Ms") ? ms : String, change),
    ({ mesh }) => mesh?.swim?.[key] ?? null,
    (scenario, value) => withSwim(scenario, { ...scenario.mesh?.swim, [key]: value }),
  );
}

const presets = [
  ["lan", "LAN"],
  ["slowLink", "Slow link"],
  ["patient", "Patient"],
] as const;

const settings = [
  figure("Probe interval", "probeIntervalMs", [100, 200, 500, 1000, 2000, 5000]),
  figure("Probe timeout", "probeTimeoutMs", [5, 10, 30, 60, 120, 250, 500, 1000]),
  figure("Attempts", "probeAttempts", [1, 2, 3, 4, 6, 8]),
  figure("Helpers", "indirectProbes", [0, 1, 2, 3, 5, 8]),
  figure("Suspicion timeout", "suspicionTimeoutMs", [50, 200, 500, 1000, 2000, 5000, 10_000]),
  figure("Gossip interval", "gossipIntervalMs", [20, 40, 100, 200, 500, 1000]),
  figure("Gossip fanout", "gossipFanout", [1, 2, 3, 5, 8]),
];

/** A preset sets all the figures, which can then be changed one by one. */
export function swimPanel(edit: Edit): Field<Scenario> {
  const panel = settingsPanel(settings, edit);
  const resets = presets.map(([preset, label]) =>
    button(label, () => edit((scenario) => withSwim(scenario, { preset }))),
  );
  panel.node.className = "controls";
  const row = element("div", { class: "row", role: "group", "aria-label": "Presets" });
  row.append(element("span", { class: "note" }, "Set them all for"), ...resets);
  const summary = element("summary", {}, "SWIM's settings");
  return {
    node: element("details", { class: "card swim extra" }, summary, panel.node, row),
    set: panel.set,
  };
}
