import type { Taut } from "taut-sim";
import { Bench, type PacketLimit } from "./bench";
import { playDetector, studentNodes, swimNodes } from "./detector";
import type { Exercise, Outcome, RunRequest, Story, Trial } from "./exercise";
import { detector, detectorRules, transfer, transferRules } from "./exercises";
import { type Played, playTransfer } from "./transfer";

export { loadSandbox } from "./sandbox";

interface Plan {
  readonly trial: Trial;
  readonly packetLimit: PacketLimit;
  play(bench: Bench): Played;
}

function trialOf<Kind extends Trial>({ trials }: Exercise<Kind>, id: string): Kind {
  const trial = trials.find((each) => each.id === id);
  if (!trial) throw new Error(`there is no trial called “${id}”`);
  return trial;
}

function planOf({ exercise, code, trial: id }: RunRequest, isTold: boolean): Plan {
  if (exercise === "transfer") {
    const trial = trialOf(transfer, id);
    const packetLimit = { most: transferRules.packets, promise: "quiet" };
    return { trial, packetLimit, play: (bench) => playTransfer(bench, trial, isTold) };
  }
  const trial = trialOf(detector, id);
  const nodesOf = code === undefined ? swimNodes : studentNodes;
  const packetLimit = { most: detectorRules.packets, promise: "frugal" };
  return { trial, packetLimit, play: (bench) => playDetector(bench, trial, nodesOf(bench)) };
}

async function perform<Result>(
  taut: Taut,
  request: RunRequest,
  isTold: boolean,
  read: (bench: Bench, played: Played) => Result,
): Promise<Result> {
  const { trial, packetLimit, play } = planOf(request, isTold);
  const net = taut.simNet({ seed: request.seed, link: trial.link, trace: isTold });
  const bench = new Bench(net, packetLimit);
  try {
    if (request.code !== undefined) await bench.load(request.code);
    return read(bench, play(bench));
  } finally {
    bench.close();
  }
}

function outcomeOf({ breach }: Bench, { tookMs, packets, bytes, falseAlarms }: Played): Outcome {
  return { breach, tookMs, packets, bytes, falseAlarms };
}

export function runOnce(taut: Taut, request: RunRequest): Promise<Outcome> {
  return perform(taut, request, false, outcomeOf);
}

/** The same run, with all that happened in it. */
export function tellRun(taut: Taut, request: RunRequest): Promise<Story> {
  return perform(taut, request, true, (bench, played) => ({
    carried: [],
    deliveredMs: [],
    ...played,
    breach: bench.breach,
    trace: bench.net.trace(),
    printed: bench.printed,
    timers: bench.timers,
  }));
}
