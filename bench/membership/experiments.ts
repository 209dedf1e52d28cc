import { randomInt } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type Cluster, clusterSize, nowSeconds } from "./cluster.js";

export type Figure = "idle_bytes_per_s" | "false_deaths" | "detection_s" | "pause_deaths";

/** `seconds` is how long the cluster was watched, or the agent paused. */
export type Recorder = (figure: Figure, seconds: number, value: number) => void;

/** Starts trials until the time `end`. */
export type Experiment = (cluster: Cluster, end: number, record: Recorder) => Promise<void>;

export const pauseSeconds = [2, 3, 4, 5, 5.5, 6, 7, 8];

/** Lets the last trial's news die down, and leaves the next fault at no particular moment. */
async function settle(cluster: Cluster): Promise<void> {
  await sleep(2000);
  await cluster.agreement();
  await sleep(1000 + randomInt(1000));
}

const idle: Experiment = async (cluster, end, record) => {
  await sleep(5000);
  const start = nowSeconds();
  const before = await cluster.network.bytesSent();
  await sleep((end - start) * 1000);
  const bytes = (await cluster.network.bytesSent()) - before;
  const seconds = nowSeconds() - start;
  record("idle_bytes_per_s", seconds, bytes / clusterSize / seconds);
  record("false_deaths", seconds, cluster.deaths.length);
};

const crashes: Experiment = async (cluster, end, record) => {
  for (await settle(cluster); nowSeconds() < end; await settle(cluster)) {
    const victim = randomInt(clusterSize);
    const crashed = nowSeconds();
    await cluster.crash(victim);
    await cluster.agreement();
    const reports = cluster.deaths.filter((death) => death.subject === victim);
    record("detection_s", 0, Math.max(...reports.map((death) => death.seconds)) - crashed);
    cluster.start(victim, (victim + 1) % clusterSize);
  }
};

const pauses: Experiment = async (cluster, end, record) => {
  await settle(cluster);
  for (;;) {
    for (const seconds of pauseSeconds) {
      if (nowSeconds() + seconds > end) {
        return;
      }
      const victim = randomInt(clusterSize);
      const earlier = cluster.deaths.length;
      cluster.signal(victim, "SIGSTOP");
      await sleep(seconds * 1000);
      cluster.signal(victim, "SIGCONT");
      await settle(cluster);
      const reports = cluster.deaths.slice(earlier).filter((death) => death.subject === victim);
      record("pause_deaths", seconds, reports.length);
    }
  }
};

export const experiments = [idle, crashes, pauses];
