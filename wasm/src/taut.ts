import { expectFunction, expectString, toJson } from "./arguments.js";
import type { Bindings } from "./bindings.js";
import { callback, unwrap } from "./boundary.js";
import type { PacketPart, RunOptions, TraceOptions } from "./formats/events.js";
import type { Report, SweepRow, TracedReport } from "./formats/report.js";
import type { Scenario, ScenarioSource, SweepPlan } from "./formats/scenario.js";
import createBindings from "./generated/glue.js";
import packedWasm from "./generated/wasm.js";
import { XzReadableStream } from "./generated/xz.js";
import { expectPayload } from "./network/messages.js";
import { createSimNet, type SimNet } from "./network/network.js";
import type { NetworkSettings } from "./network/types.js";
import { type Simulation, wrapSimulation } from "./simulation.js";

export type SweepProgress = (row: SweepRow, done: number, total: number) => void;

/** One instance of the module, with its own memory. Every call is synchronous. */
export interface Taut {
  /** Runs a scenario to its end. The report equals that of `taut sim --json`. */
  run(scenario: ScenarioSource, options: RunOptions & { trace: TraceOptions }): TracedReport;
  run(scenario: ScenarioSource, options?: RunOptions): Report;
  /** Checks a scenario, and gives it back with its defaults filled in. */
  validate(scenario: ScenarioSource): Scenario;
  /** Runs a scenario over seeds and one parameter. Throwing from `onRow` ends the sweep. */
  sweep(scenario: ScenarioSource, plan: SweepPlan, onRow?: SweepProgress): SweepRow[];
  /** Starts a live simulation at time 0. */
  start(scenario: ScenarioSource, options?: RunOptions): Simulation;
  /** Makes a network on which to run sessions, nodes and sockets of your own. */
  simNet(settings?: NetworkSettings): SimNet;
  /** Takes one of taut's datagrams apart, as a tap or a drop rule sees it. */
  inspect(datagram: Uint8Array, cluster?: string): PacketPart[];
  /** The size of the module's memory, which never shrinks, and how much of it is allocated. */
  memory(): { reservedBytes: number; usedBytes: number };
}

/** The binary is inlined so that no bundler needs telling, and compressed so that base64 is cheap. */
function unpackWasm(): Promise<ArrayBuffer> {
  const packed = Uint8Array.from(atob(packedWasm), (letter) => letter.charCodeAt(0));
  return new Response(new XzReadableStream(new Blob([packed]).stream())).arrayBuffer();
}

function sweep(
  bindings: Bindings,
  scenario: ScenarioSource,
  plan: SweepPlan,
  onRow: SweepProgress,
): SweepRow[] {
  const rows: SweepRow[] = [];
  const collect = callback((json: string, done: number, total: number) => {
    const row: SweepRow = JSON.parse(json);
    rows.push(row);
    onRow(row, done, total);
  });
  unwrap(bindings.sweep(toJson(scenario, "scenario"), toJson(plan, "plan"), collect));
  return rows;
}

/** Loads a new instance of the module. It reads no file and makes no request. */
export async function loadTaut(): Promise<Taut> {
  const wasm = await unpackWasm();
  // The glue never settles if the host refuses the binary, so ask here, where that rejects.
  await WebAssembly.compile(wasm);
  const bindings = await createBindings({ wasm });
  return {
    run: (scenario: ScenarioSource, options: RunOptions = {}) =>
      JSON.parse(unwrap(bindings.run(toJson(scenario, "scenario"), toJson(options, "options")))),
    validate: (scenario) => JSON.parse(unwrap(bindings.validate(toJson(scenario, "scenario")))),
    sweep: (scenario, plan, onRow = () => {}) =>
      sweep(bindings, scenario, plan, expectFunction(onRow, "onRow")),
    start: (scenario, options = {}) =>
      wrapSimulation(
        unwrap(bindings.startSimulation(toJson(scenario, "scenario"), toJson(options, "options"))),
      ),
    simNet: (settings) => createSimNet(bindings, settings),
    inspect: (datagram, cluster = "") =>
      unwrap(bindings.inspect(expectPayload(datagram), expectString(cluster, "cluster"))),
    memory: () => ({ reservedBytes: bindings.reservedBytes(), usedBytes: bindings.usedBytes() }),
  };
}
