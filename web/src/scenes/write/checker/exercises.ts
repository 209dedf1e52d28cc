import { type Exercise, type ExerciseId, runsPromise, type Trial } from "./exercise";

export interface TransferTrial extends Trial {
  readonly outage?: { readonly fromMs: number; readonly toMs: number };
}

export const workload = { type: "stream", perSecond: 50, bytes: 20, messages: 40 } as const;

/** When the sender is given a message. */
export function dueMs(message: number): number {
  return (1000 * message) / workload.perSecond;
}

export const transferRules = {
  deadlineMs: 300_000,
  /** After the last delivery, a silence this long must begin within `lingerMs`. */
  silenceMs: 10_000,
  lingerMs: 60_000,
  packets: 10_000,
} as const;

const delayMs = 30;

export const transfer: Exercise<TransferTrial> = {
  id: "transfer",
  seeds: 20,
  trials: [
    { id: "clean", name: "Clean", about: "30 ms each way", link: { delayMs } },
    { id: "loss", name: "Loss", about: "20% are lost", link: { delayMs, loss: 0.2 } },
    {
      id: "duplication",
      name: "Duplication",
      about: "20% arrive twice",
      link: { delayMs, duplicate: 0.2 },
    },
    {
      id: "reordering",
      name: "Reordering",
      about: "each takes 0 to 60 ms",
      link: { delayMs, jitterMs: 30 },
    },
    {
      id: "corruption",
      name: "Corruption",
      about: "20% have a bit flipped",
      link: { delayMs, corrupt: 0.2 },
    },
    {
      id: "outage",
      name: "Outage",
      about: "nothing passes for 3 s",
      link: { delayMs },
      outage: { fromMs: 305, toMs: 3305 },
    },
    {
      id: "everything",
      name: "Everything",
      about: "reordering, and 10% each of loss, duplication and corruption",
      link: { delayMs, jitterMs: 30, loss: 0.1, duplicate: 0.1, corrupt: 0.1 },
    },
  ],
  promises: {
    intact: "Only what was sent is delivered, byte for byte.",
    once: "No message is delivered twice.",
    order: "Messages are delivered in the order of sending.",
    complete: "Every message is delivered within 5 minutes.",
    quiet:
      "A run takes at most 10,000 packets, and falls silent within a minute of its last delivery.",
    runs: runsPromise,
  },
};

export interface DetectorTrial extends Trial {
  /** What happens to a node other than the one that crashes. */
  readonly trouble?: "pause" | "cut";
  readonly restarts?: boolean;
}

export const detectorRules = {
  nodes: [..."abcdef"] as readonly string[],
  /** Bytes count from here, since SWIM must first join. */
  settledMs: 3000,
  troubleMs: 4000,
  pauseMs: 600,
  /** The crash comes within a second of this. */
  crashMs: 9000,
  deadlineMs: 10_000,
  packets: 30_000,
} as const;

const link = { delayMs: 15, jitterMs: 5 };

export const detector: Exercise<DetectorTrial> = {
  id: "detector",
  seeds: 10,
  trials: [
    { id: "crash", name: "Crash", about: "one node crashes, as in every trial", link },
    { id: "loss", name: "Loss", about: "15% are lost", link: { ...link, loss: 0.15 } },
    { id: "pause", name: "Pause", about: "a node stalls for 600 ms", link, trouble: "pause" },
    { id: "cut", name: "Cut link", about: "two nodes lose their link", link, trouble: "cut" },
    { id: "restart", name: "Restart", about: "the crashed node returns", link, restarts: true },
  ],
  promises: {
    accurate: "No running node is called dead.",
    complete: "Within 10 s of a crash every other node calls it dead, and none takes that back.",
    forgiving: "Within 10 s of a restart every other node calls it alive.",
    frugal: "A run takes at most 30,000 packets.",
    runs: runsPromise,
  },
};

export const exercises: Readonly<Record<ExerciseId, Exercise>> = { transfer, detector };
