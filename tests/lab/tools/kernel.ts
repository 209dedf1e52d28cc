// Puts the TCP model on the links where the benchmark measured the kernel.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { csvParse, format, groups, mean, median } from "d3";
import type { Report, Scenario, TcpTransport } from "taut-sim";
import { root, sim } from "./program.js";

/** Five runs of every case, and then a longer series of the cases whose p99 scatters most. */
const results = ["bench/results/tcp/five-runs.csv", "bench/results/tcp/latency.csv"];

/** The benchmark waits this long for the last messages, so it cannot tell longer latencies apart. */
const drainMs = 2_500;

/** What several runs come to. */
export interface Figures {
  /** The geometric mean. A median would jump between the runs with one timeout and with two. */
  p99Ms: number;
  wire: number;
  stalled: boolean;
  runs: number;
}

export interface Case {
  workload: string;
  bytes: number;
  perSecond: number;
  delayMs: number;
  loss: number;
  fadeMs: number;
  transport: string;
  kernel: Figures;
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

function summarize(workload: string, runs: { p99Ms: number; wire: number }[]): Figures {
  const isStream = workload === "stream";
  const capped = runs.map(({ p99Ms }) => (isStream ? Math.min(p99Ms, drainMs) : p99Ms));
  return {
    p99Ms: Math.exp(mean(capped, Math.log) ?? Number.NaN),
    wire: median(runs, (run) => run.wire) ?? Number.NaN,
    stalled: isStream && median(capped) === drainMs,
    runs: runs.length,
  };
}

function casesIn(path: string): [string, Case][] {
  const rows = csvParse(readFileSync(join(root, path), "utf8")).filter(
    (row) => row.backend !== "simnet" && Object.hasOwn(transports, row.transport ?? ""),
  );
  const keyOf = (row: (typeof rows)[number]) => caseColumns.map((column) => row[column]).join();
  return groups(rows, keyOf).map(([key, runs]) => {
    const { workload = "", size, rate, delay_ms, loss, fade_ms, transport = "" } = runs[0] ?? {};
    const figures = runs.map((run) => ({ p99Ms: toNumber(run.p99_ms), wire: toNumber(run.wire) }));
    return [
      key,
      {
        workload,
        bytes: Number(size),
        perSecond: Number(rate),
        delayMs: Number(delay_ms),
        loss: Number(loss),
        fadeMs: Number(fade_ms),
        transport,
        kernel: summarize(workload, figures),
      },
    ];
  });
}

export function readCases(): Case[] {
  return [...new Map(results.flatMap(casesIn)).values()];
}

export function label({ workload, bytes, perSecond, delayMs, loss, fadeMs }: Case): string {
  const traffic = workload === "stream" ? `stream, ${bytes} B, ${perSecond}/s` : workload;
  const fades = fadeMs > 0 ? " in fades" : "";
  const delay = delayMs === 15 ? "" : `, ${delayMs} ms each way`;
  return `${traffic}, ${format("~%")(loss)}${fades}${delay}`;
}

/** One run of the benchmark, whose handshakes meet no loss. */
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
    durationMs: 20_000,
    warmupMs: 3_000,
    link: { delayMs, fadeMs },
    actions: [{ type: "link", atMs: 3 * delayMs, loss }],
    flows: [
      {
        transport: transports[transport],
        copies: isStream ? 1 : delayMs < 15 ? 2 : 16,
        workload: isStream ? { type: "stream", bytes, perSecond } : { type: "requestReply", bytes },
      },
    ],
  };
}

export function model(measured: Case): Figures {
  const flags = ["-", "--json", "--seeds", String(2 * measured.kernel.runs)];
  const rows: { report: Report }[] = JSON.parse(sim(flags, JSON.stringify(scenarioOf(measured))));
  const runs = rows.map(({ report: { flows } }) => ({
    p99Ms: flows[0]?.latencyMs?.p99 ?? Number.POSITIVE_INFINITY,
    wire: flows[0]?.wire.ratio ?? Number.NaN,
  }));
  return summarize(measured.workload, runs);
}
