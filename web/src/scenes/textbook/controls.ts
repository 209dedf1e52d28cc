import { withFlows } from "../../sim/scenario";
import { menu, slider } from "../../ui/fields";
import { ms } from "../../ui/format";
import { delay, loss, type Setting, setting } from "../settings";
import {
  type Protocol,
  plenty,
  protocolOf,
  type Terms,
  termsOf,
  withProtocol,
  withTerms,
} from "./setup";

const protocols: readonly (readonly [Protocol, string])[] = [
  ["stopAndWait", "Stop-and-wait"],
  ["goBackN", "Go-Back-N"],
  ["selectiveRepeat", "Selective Repeat"],
  ["taut", "taut"],
  ["tcp", "TCP model"],
];

function protocol(label: string, index: number): Setting {
  return setting<Protocol>(
    (change) => menu(label, protocols, change),
    ({ flows = [] }) =>
      protocols.find(([type]) => flows[index] && type === protocolOf(flows[index]))?.[0] ?? null,
    (scenario, type) => withProtocol(scenario, index, type),
  );
}

function term(
  label: string,
  key: keyof Terms,
  stops: number[],
  describe: (value: number) => string,
): Setting {
  return setting<number>(
    (change) => slider(label, stops, describe, change),
    (scenario) => termsOf(scenario)[key] ?? null,
    (scenario, value) => withTerms(scenario, { [key]: value }),
  );
}

const messages = setting<number>(
  (change) => slider("Messages", [2, 3, 4, 5, 6, 8, 10, 12, 16, 24, 32], String, change),
  ({ flows }) => flows?.[0]?.workload.messages ?? null,
  (scenario, count) =>
    withFlows(scenario, (flow) => ({ ...flow, workload: { ...flow.workload, messages: count } })),
);

export const controls: readonly Setting[] = [
  protocol("Left", 0),
  protocol("Right", 1),
  term("Window", "windowPackets", [1, 2, 3, 4, 5, 6, 7, 8], String),
  term("Numbers", "sequenceSpace", [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 14, 16, plenty], (space) =>
    space >= plenty ? "plenty" : String(space),
  ),
  term("Timeout", "timeoutMs", [30, 40, 50, 60, 80, 100, 150, 200, 300], ms),
  messages,
  delay,
  loss,
];
