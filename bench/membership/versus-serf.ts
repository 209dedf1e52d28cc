// Runs real `taut node` processes beside real Serf agents. docs/benchmarks.md has the method.

import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { cpus, release } from "node:os";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { Cluster, nowSeconds } from "./cluster.js";
import { type Contender, contenders } from "./contenders.js";
import { experiments } from "./experiments.js";
import { type Row, refill, toCsv, toTable } from "./report.js";

const losses = [0, 0.2];

/** How long the last trials may run over. */
const graceSeconds = 45;

function inProject(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

function versionOf(program: string, flag: string): string | undefined {
  return execFileSync(program, [flag], { encoding: "utf8" }).split("\n")[0];
}

/** Each experiment at each loss has its own cluster, and all of them run at once. */
async function measure(
  all: Contender[],
  seconds: number,
): Promise<{ rows: Row[]; notes: string[] }> {
  const plans = losses.flatMap((loss) => experiments.map((experiment) => ({ loss, experiment })));
  const cells = await Promise.all(
    all.flatMap((contender) =>
      plans.map(async (plan) => ({ ...plan, cluster: await Cluster.form(contender) })),
    ),
  );
  const rows: Row[] = [];
  const notes: string[] = [];
  const end = nowSeconds() + seconds;
  await Promise.all(
    cells.map(async ({ loss, experiment, cluster }) => {
      const contender = cluster.contender.name;
      const title = `${contender} at ${loss * 100}% loss`;
      cluster.giveUpAt = end + graceSeconds;
      await cluster.network.lose(loss);
      await experiment(cluster, end, (figure, seconds, value) => {
        rows.push({ contender, loss, figure, seconds, value });
        console.error(`${title}: ${figure} ${value.toFixed(2)}`);
      }).catch((error: Error) => {
        notes.push(`The ${experiment.name} experiment of ${title} ended early (${error.message}).`);
      });
      await cluster.close();
    }),
  );
  return { rows, notes };
}

async function main(): Promise<void> {
  const { values } = parseArgs({
    options: {
      taut: { type: "string", default: inProject("build/release/bin/taut") },
      seconds: { type: "string", default: "280" },
      out: { type: "string" },
    },
  });
  const seconds = Number(values.seconds);
  if (!(seconds >= 10 && seconds <= 86_400)) {
    throw new Error("--seconds must be from 10 to 86400");
  }
  const versions = [versionOf(values.taut, "--version"), `Serf ${versionOf("serf", "version")}`];
  const page = inProject("docs/benchmarks.md");
  if (values.out === undefined) {
    refill(readFileSync(page, "utf8"), ""); // Fails now rather than after the run.
  }

  const all = contenders(values.taut);
  const { rows, notes } = await measure(all, seconds);
  const names = all.map((contender) => contender.name);
  const machine = `${cpus().length} × ${cpus()[0]?.model}, Linux ${release()}`;
  const conditions = `${versions.join(" and ")}, for ${seconds} s on ${machine}.`;
  const report = [toTable(rows, names, losses), conditions, ...notes].join("\n\n");
  console.log(report);
  writeFileSync(values.out ?? inProject("bench/results/membership.csv"), toCsv(rows));
  if (values.out === undefined) {
    writeFileSync(page, refill(readFileSync(page, "utf8"), report));
  }
}

main().catch((error: Error) => {
  console.error(`versus-serf: ${error.message}`);
  process.exit(1);
});
