// Runs real nodes under traffic, loss and random kills. docs/limits.md has the method.

import { randomInt } from "node:crypto";
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { clusterSize, nowSeconds } from "../membership/cluster.js";
import { Namespace } from "../membership/namespace.js";
import { Fleet } from "./fleet.js";
import { faultOf, type Sample, trendOf } from "./usage.js";

/** The first slots are never killed, so that growth has time to show. */
const survivors = 4;

const loss = 0.02;
const beatMs = 250;
const beatsPerKill = 6;

/** Long enough that some restarts come before the death is declared, and some after. */
const mostBeatsDown = 24;

/** The status that test runners read as "skipped". */
const noNamespaces = 77;

interface History {
  samples: Sample[][];
  kills: number;
}

async function endure(fleet: Fleet, seconds: number): Promise<History> {
  const history: History = { samples: Array.from({ length: survivors }, () => []), kills: 0 };
  const names = Array.from({ length: clusterSize }, (_, slot) => `node-${slot}`);
  const startAt = names.map(() => 0);
  const end = nowSeconds() + seconds;
  for (let beat = 0; nowSeconds() < end && !fleet.failure; beat++) {
    names.forEach((name, slot) => {
      if (startAt[slot] === beat) {
        fleet.start(slot, name, slot < survivors ? 0 : randomInt(survivors));
      }
    });
    history.samples.forEach((samples, slot) => {
      samples.push(fleet.sample(slot));
    });
    const victim = randomInt(survivors, clusterSize);
    if (randomInt(beatsPerKill) === 0 && fleet.isRunning(victim)) {
      await fleet.kill(victim);
      startAt[victim] = beat + 1 + randomInt(mostBeatsDown);
      // Under a new name every other time, so that members are forgotten as well as replaced.
      if (++history.kills % 2 === 0) {
        names[victim] = `node-${victim}.${history.kills}`;
      }
    }
    await sleep(beatMs);
  }
  return history;
}

/** Prints the figures, and gives what is wrong with them. */
function report({ ledger }: Fleet, { samples, kills }: History, seconds: number): string[] {
  const { delivered, dropped, unknown } = ledger.outcomes;
  console.log(`kills: ${kills}`);
  console.log(`delivered once, in classes 0, 1 and 2: ${ledger.deliveriesByClass.join(", ")}`);
  console.log(`outcomes: ${delivered} delivered, ${dropped} dropped, ${unknown} unknown`);
  const faults = ledger.deliveriesByClass.includes(0) ? ["a class was never delivered"] : [];
  samples.map(trendOf).forEach((trend, slot) => {
    console.log(
      `node-${slot}: ${trend.earlyKib} KiB early, ${trend.lateKib} late, ${trend.peakKib} at most;`,
      `${trend.fewestDescriptors} to ${trend.mostDescriptors} descriptors`,
    );
    const fault = faultOf(trend, seconds);
    if (fault) {
      faults.push(`node-${slot}: ${fault}`);
    }
  });
  return faults;
}

async function makeNetwork(): Promise<Namespace> {
  const network = await Namespace.create().catch((error: Error) => {
    console.error(`endurance: ${error.message}`);
    process.exit(noNamespaces);
  });
  await network.lose(loss);
  return network;
}

async function main(): Promise<void> {
  const built = new URL("../../build/release/bin/endurance_node", import.meta.url);
  const { values } = parseArgs({
    options: {
      seconds: { type: "string", default: "900" },
      "key-file": { type: "string" },
      program: { type: "string", default: fileURLToPath(built) },
    },
  });
  const seconds = Number(values.seconds);
  if (!(seconds >= 15 && seconds <= 21_600)) {
    throw new Error("--seconds must be from 15 to 21600");
  }
  if (!existsSync(values.program)) {
    throw new Error(`no ${values.program}: build the target endurance_node, or give --program`);
  }

  const fleet = new Fleet(await makeNetwork(), values.program, values["key-file"]);
  console.log(`running ${clusterSize} nodes for ${seconds} s`);
  const history = await endure(fleet, seconds).finally(() => fleet.close());
  if (fleet.failure) {
    throw fleet.failure;
  }
  fleet.ledger.checkOutcomes();
  const faults = report(fleet, history, seconds);
  if (faults.length > 0) {
    throw new Error(faults.join("; "));
  }
  console.log("passed: no duplicate, class 2 in order, memory and descriptors flat");
}

main().catch((error: Error) => {
  console.error(`endurance: ${error.message}`);
  process.exit(1);
});
