import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import type { Contender } from "./contenders.js";
import { Namespace } from "./namespace.js";

export const clusterSize = 16;

interface Agent {
  process: ChildProcess;
  /** The others that it has reported as members, and not since as dead. */
  holdsAlive: Set<number>;
}

export interface Death {
  seconds: number;
  observer: number;
  subject: number;
}

export function nowSeconds(): number {
  return performance.now() / 1000;
}

/** Real agents of one contender, in a namespace of their own. */
export class Cluster {
  readonly deaths: Death[] = [];
  giveUpAt = nowSeconds() + 120;
  readonly #agents = new Map<number, Agent>();

  private constructor(
    readonly contender: Contender,
    readonly network: Namespace,
  ) {}

  static async form(contender: Contender): Promise<Cluster> {
    const cluster = new Cluster(contender, await Namespace.create());
    for (let agent = 0; agent < clusterSize; agent++) {
      cluster.start(agent, 0);
      await sleep(100);
    }
    await cluster.agreement();
    return cluster;
  }

  start(agent: number, introducer: number): void {
    const process = this.network.spawn(this.contender.command(agent, introducer));
    const holdsAlive = new Set<number>();
    this.#agents.set(agent, { process, holdsAlive });
    if (!process.stdout) {
      throw new Error(`cannot start ${this.contender.name}`);
    }
    createInterface(process.stdout).on("line", (line: string) => {
      const belief = this.contender.parse(line);
      if (belief?.alive && belief.subject !== agent) {
        holdsAlive.add(belief.subject);
      } else if (belief && holdsAlive.delete(belief.subject)) {
        this.deaths.push({ seconds: nowSeconds(), observer: agent, subject: belief.subject });
      }
    });
  }

  signal(agent: number, signal: NodeJS.Signals): void {
    this.#agents.get(agent)?.process.kill(signal);
  }

  async crash(agent: number): Promise<void> {
    const process = this.#agents.get(agent)?.process;
    this.#agents.delete(agent);
    if (process?.kill("SIGKILL")) {
      await once(process, "exit");
    }
  }

  /** Waits until every agent holds exactly the other running ones alive. */
  async agreement(): Promise<void> {
    const agrees = ({ holdsAlive }: Agent): boolean =>
      holdsAlive.size === this.#agents.size - 1 &&
      [...holdsAlive].every((other) => this.#agents.has(other));
    while (![...this.#agents.values()].every(agrees)) {
      if (nowSeconds() > this.giveUpAt) {
        throw new Error(`${this.contender.name}: the agents did not agree in time`);
      }
      await sleep(100);
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.#agents.keys()].map((agent) => this.crash(agent)));
    this.network.close();
  }
}
