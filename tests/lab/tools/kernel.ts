// Puts the TCP model on the links where the benchmark measured the kernel.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { csvParse, groups, median } from "d3";
import type { Report, Scenario, TcpTransport } from "taut-sim";
import { root, sim } from "./program.js";

export const benchmarkResults = join(root, "bench/results/latency.csv");

export interface Figures {
  p99Ms: number;
  wire: number;
}

export interface Case {
  workload: string;
  bytes: number;
  perSecond: number;
  delayMs: number;
  loss: number;
  fadeMs: number;
  transport: string;
  /** The medians over the benchmark's runs. */
  kernel: Figures;
  runs: number;
}

const transports: Record<string, TcpTransport> = {
  tcp: { type: "tcp" },
  "tcp-tuned-cubic": { type: "tcp", tuned: true, congestion: "cubic" },
  "tcp-tuned-bbr": { type: "tcp", tuned: true, congestion: "bbr" },
};

const caseColumns = ["workload", "size", "rate", "delay_ms", "loss", "fade_ms", "transport"];

function toNumber(cell: string | undefined): number {
  return cell === "inf" ? Number.POSITIVE_INFINITY : Number(cell);
}

export function readCases(path: string): Case[] {
  const rows = csvParse(readFileSync(path, "utf8")).filter(
    (row) => row.backend !== "simnet" && Object.hasOwn(transports, row.transport ?? ""),
  );
  return groups(rows, (row) => caseColumns.map((column) => row[column]).join()).map(([, runs]) => {
    const middle = (column: string): number =>
      median(runs, (run) => Math.min(toNumber(run[column]), Number.MAX_SAFE_INTEGER)) ?? Number.NaN;
    return {
      workload: runs[0]?.workload ?? "",
      bytes: middle("size"),
      perSecond: middle("rate"),
      delayMs: middle("delay_ms"),
      loss: middle("loss"),
      fadeMs: middle("fade_ms"),
      transport: runs[0]?.transport ?? "",
      kernel: { p99Ms: middle("p99_ms"), wire: middle("wire") },
      runs: runs.length,
    };
  });
}

function scenarioOf({
  workload,
  bytes,
  perSecond,
  delayMs,
  loss,
  fadeMs,
  transport,
}: Case): Scenario {
  const isStream = workload === "stream";
  return {
    durationMs: isStream ? 33_000 : 303_000,
    warmupMs: 3_000,
    link: { delayMs, loss, fadeMs },
    flows: [
      {
        transport: transports[transport],
        copies: isStream ? 5 : 16,
        workload: isStream ? { type: "stream", bytes, perSecond } : { type: "requestReply", bytes },
      },
    ],
  };
}

export function model(measured: Case): Figures {
  const report: Report = JSON.parse(sim(["-", "--json"], JSON.stringify(scenarioOf(measured))));
  const flow = report.flows[0];
  return { p99Ms: flow?.latencyMs?.p99 ?? Number.NaN, wire: flow?.wire.ratio ?? Number.NaN };
}
