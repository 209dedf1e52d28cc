// Rewrites the table in docs/tcp-model.md from the benchmark's CSV, or from the one named.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { format, groups, sort } from "d3";
import { benchmarkResults, type Case, model, readCases } from "./kernel.js";
import { root } from "./program.js";

/** Past this a stream's backlog is growing, and its p99 only tells how long the run was. */
const collapsedMs = 3_000;

const columns = {
  tcp: "stock",
  "tcp-tuned-cubic": "tuned, CUBIC",
  "tcp-tuned-bbr": "tuned, BBR",
};

function label({ workload, bytes, perSecond, delayMs, loss, fadeMs }: Case): string {
  const traffic = workload === "stream" ? `stream, ${bytes} B, ${perSecond}/s` : workload;
  const fades = fadeMs > 0 ? " in fades" : "";
  const delay = delayMs === 15 ? "" : `, ${delayMs} ms each way`;
  return `${traffic}, ${format("~%")(loss)}${fades}${delay}`;
}

function cells(measured: Case | undefined): string[] {
  if (!measured) {
    return ["", ""];
  }
  const both = [measured.kernel, model(measured)] as const;
  const collapsed = both.map(({ p99Ms }) => measured.workload === "stream" && p99Ms > collapsedMs);
  const [kernel, modelled] = both.map(({ p99Ms, wire }, index) =>
    collapsed[index] ? "collapses" : `${format(",.0f")(p99Ms)} (${wire.toFixed(2)})`,
  );
  const error = format("+.0%")(both[1].p99Ms / both[0].p99Ms - 1);
  return [`${kernel}`, collapsed.includes(true) ? `${modelled}` : `${modelled} **${error}**`];
}

function table(cases: Case[]): string {
  const header = ["workload, loss", ...Object.values(columns).flatMap((name) => [name, "model"])];
  const ordered = sort(
    cases,
    (one) => one.workload,
    (one) => one.bytes,
    (one) => -one.delayMs,
    (one) => one.fadeMs,
    (one) => one.loss,
  );
  const rows = groups(ordered, label).map(([name, row]) => [
    name,
    ...Object.keys(columns).flatMap((key) => cells(row.find((one) => one.transport === key))),
  ]);
  return [header, header.map(() => "---"), ...rows]
    .map((row) => `| ${row.join(" | ")} |`)
    .join("\n");
}

const source = process.argv[2] ?? benchmarkResults;
const cases = readCases(source);
if (cases.length === 0) {
  console.error(`${source} has no measurements of TCP; docs/benchmarks.md says how to make them`);
  process.exit(1);
}
const runs = Math.min(...cases.map((one) => one.runs));
const basis = `The kernel's figures are ${runs === 1 ? "of one run" : `medians over ${runs} runs`}.`;
const page = join(root, "docs/tcp-model.md");
const between = /(?<=<!-- comparison -->\n).*(?=<!-- end -->)/s;
writeFileSync(page, readFileSync(page, "utf8").replace(between, `${table(cases)}\n\n${basis}\n`));
console.log(`compared ${cases.length} cases in ${page}`);
