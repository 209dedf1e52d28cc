// One run of a failure detector: the student's or SWIM, under the same faults and the same judge.

import type { Process } from "taut-sim";
import { list } from "../../../ui/format";
import type { Bench } from "./bench";
import { type DetectorTrial, detectorRules } from "./exercises";
import type { Played } from "./transfer";

const { nodes, settledMs, deadlineMs } = detectorRules;

type Believe = (about: string, isAlive: boolean) => void;

/** Starts one life of a node. */
type Boot = (name: string, believe: Believe) => Process;

function addressOf(name: string): string {
  return `10.0.0.${nodes.indexOf(name) + 1}:7000`;
}

export function studentNodes(bench: Bench): Boot {
  return (name, believe) => {
    const socket = bench.net.socket(addressOf(name), { name });
    const peers = nodes.filter((other) => other !== name);
    const setup = { role: "detector", name, peers, handlerNames: ["onPacket"] } as const;
    const guest = bench.start(socket, setup, { addressOf, believe });
    socket.onMessage((from, { payload }) => guest("onPacket", from.name, [...payload]));
    return socket;
  };
}

export function swimNodes({ net }: Bench): Boot {
  return (name, believe) => {
    const node = net.node(addressOf(name), { name });
    node.join(nodes.filter((other) => other !== name).map(addressOf));
    node.onMember((member) => believe(member.name, member.state !== "dead"));
    return node;
  };
}

/** Holds every node's beliefs against the truth. All start by believing the others alive. */
class Judge {
  falseAlarms = 0;
  detectedInMs: number | undefined;
  private readonly accusers = new Map<string, Set<string>>(nodes.map((name) => [name, new Set()]));
  private crash: { name: string; atMs: number } | undefined;
  private isOverdue = false;

  constructor(private readonly bench: Bench) {}

  /** Gives whether the belief is new. */
  believe(name: string, about: string, isAlive: boolean): boolean {
    const accusers = this.accusersOf(about);
    if (accusers.has(name) !== isAlive) return false;
    if (isAlive) accusers.delete(name);
    else accusers.add(name);
    return true;
  }

  judge(name: string, about: string, isAlive: boolean): void {
    if (about !== this.crash?.name && !isAlive) {
      this.falseAlarms++;
      this.bench.broke("accurate", {
        text: `${name} called ${about} dead, but ${about} is running.`,
      });
    } else if (about === this.crash?.name && isAlive && this.isOverdue) {
      this.bench.broke("complete", {
        text: `${name} called ${about} alive, long after its crash.`,
      });
    }
    this.noteDetection();
  }

  crashed(name: string): void {
    this.crash = { name, atMs: this.bench.net.nowMs };
    for (const accusers of this.accusers.values()) accusers.delete(name);
    this.noteDetection();
  }

  restarted(): void {
    this.crash = undefined;
  }

  expectDead(about: string): void {
    this.isOverdue = true;
    const unaware = nodes.filter((name) => name !== about && !this.accusersOf(about).has(name));
    if (unaware.length === 0) return;
    this.detectedInMs = undefined;
    const text = `10 s after ${about} crashed, ${list(unaware)} still held it alive.`;
    this.bench.broke("complete", { text });
  }

  expectAlive(about: string): void {
    const accusers = [...this.accusersOf(about)].sort();
    const text = `10 s after ${about} restarted, ${list(accusers)} still held it dead.`;
    if (accusers.length > 0) this.bench.broke("forgiving", { text });
  }

  private accusersOf(about: string): Set<string> {
    return this.accusers.get(about) ?? new Set();
  }

  private noteDetection(): void {
    if (!this.crash || this.isOverdue) return;
    const isKnown = this.accusersOf(this.crash.name).size === nodes.length - 1;
    if (isKnown) this.detectedInMs ??= this.bench.net.nowMs - this.crash.atMs;
    else this.detectedInMs = undefined;
  }
}

/** The victim and two others, and when the crash comes. */
function cast({ net }: Bench): { roles: string[]; crashMs: number } {
  const drawn = nodes.map((name) => ({ name, draw: net.random() }));
  const roles = drawn.sort((a, b) => a.draw - b.draw).map(({ name }) => name);
  return { roles, crashMs: detectorRules.crashMs + Math.floor(1000 * net.random()) };
}

/** Its `bytes` and `packets` are those of one node in one second. */
export function playDetector(bench: Bench, trial: DetectorTrial, boot: Boot): Played {
  const { net } = bench;
  const judge = new Judge(bench);
  const { roles, crashMs } = cast(bench);
  const [victim = "", one = "", another = ""] = roles;
  const lives = new Map<string, Process>();
  const start = (name: string): void => {
    const believe: Believe = (about, isAlive) => {
      if (!judge.believe(name, about, isAlive)) return;
      lives.get(name)?.note(`calls ${about} ${isAlive ? "alive" : "dead"}`);
      judge.judge(name, about, isAlive);
    };
    lives.delete(name);
    lives.set(name, boot(name, believe));
  };
  const runUntil = (atMs: number): void =>
    void net.advanceUntil(() => bench.isOver, Math.max(0, atMs - net.nowMs));

  for (const name of nodes) start(name);
  runUntil(settledMs);
  const before = bench.traffic();
  runUntil(detectorRules.troubleMs);
  if (trial.trouble === "pause") lives.get(one)?.freeze(detectorRules.pauseMs);
  if (trial.trouble === "cut") {
    net.setLink(one, another, { ...trial.link, loss: 1 });
    net.setLink(another, one, { ...trial.link, loss: 1 });
  }

  runUntil(crashMs);
  lives.get(victim)?.dispose();
  judge.crashed(victim);
  runUntil(crashMs + deadlineMs);
  judge.expectDead(victim);
  runUntil(crashMs + deadlineMs + 2000);
  if (trial.restarts) {
    judge.restarted();
    start(victim);
    runUntil(net.nowMs + deadlineMs);
    judge.expectAlive(victim);
  }

  const after = bench.traffic();
  const nodeSeconds = Math.max(1, (nodes.length * (net.nowMs - settledMs)) / 1000);
  return {
    tookMs: judge.detectedInMs,
    falseAlarms: judge.falseAlarms,
    packets: (after.packets - before.packets) / nodeSeconds,
    bytes: (after.bytes - before.bytes) / nodeSeconds,
  };
}
