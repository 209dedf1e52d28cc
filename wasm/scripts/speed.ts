// Simulated packets per second of the package, beside `taut sim` on the same scenarios.

import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { loadTaut, type Report, type Scenario } from "taut-sim";
import { root } from "./shell.js";

const link = { delayMs: 15, loss: 0.05 };
const rounds = 3;

const scenarios: Record<string, Scenario> = {
  "request-reply": {
    durationMs: 600_000,
    link,
    flows: [{ copies: 16, workload: { type: "requestReply", bytes: 512 } }],
  },
  stream: { durationMs: 400_000, link, flows: [{ workload: { type: "stream", perSecond: 1000 } }] },
  "64 nodes": { durationMs: 1_200_000, mesh: { nodes: 64 } },
};

function runNatively(scenario: Scenario): Report {
  const program = join(root, "build/release/bin/taut");
  const input = JSON.stringify(scenario);
  return JSON.parse(spawnSync(program, ["sim", "-", "--json"], { input, encoding: "utf8" }).stdout);
}

function packetsPerSecond(run: () => Report): number {
  const started = performance.now();
  const { packets } = run();
  return (packets * 1000) / (performance.now() - started);
}

const taut = await loadTaut();
for (const [name, scenario] of Object.entries(scenarios)) {
  let native = 0;
  let wasm = 0;
  for (let round = 0; round < rounds; round++) {
    native = Math.max(
      native,
      packetsPerSecond(() => runNatively(scenario)),
    );
    wasm = Math.max(
      wasm,
      packetsPerSecond(() => taut.run(scenario)),
    );
  }
  const rates = `native ${(native / 1e6).toFixed(2)} M/s, wasm ${(wasm / 1e6).toFixed(2)} M/s`;
  console.log(`${name}: ${rates}, ratio ${(wasm / native).toFixed(2)}`);
}
