import type { ChildProcess } from "node:child_process";
import { createInterface } from "node:readline";
import type { Namespace } from "../membership/namespace.js";
import { Ledger } from "./ledger.js";
import { type Sample, sampleOf } from "./usage.js";

interface Running {
  child: ChildProcess;
  /** Settles when it has ended and all its output is read. */
  closed: Promise<unknown>;
  deliveries: number;
}

function addressOf(slot: number): string {
  return `127.0.0.1:${7000 + slot}`;
}

/** The node processes, one at most in each slot. A slot has a fixed address. */
export class Fleet {
  readonly ledger = new Ledger();

  /** The first thing that went wrong. */
  failure: Error | undefined;

  readonly #slots = new Map<number, Running>();
  #started = 0;

  constructor(
    readonly network: Namespace,
    readonly program: string,
    readonly keyFile: string | undefined,
  ) {}

  start(slot: number, name: string, introducer: number): void {
    const number = this.#started++;
    const child = this.network.spawn([
      this.program,
      String(number),
      name,
      addressOf(slot),
      addressOf(introducer),
      ...(this.keyFile === undefined ? [] : [this.keyFile]),
    ]);
    const closed = new Promise((resolve) => child.on("close", resolve));
    const running: Running = { child, closed, deliveries: 0 };
    this.#slots.set(slot, running);
    child.on("exit", (status, signal) => {
      if (!child.killed) {
        this.failure ??= new Error(`${name} ended by itself, with ${signal ?? `status ${status}`}`);
      }
    });
    if (!child.stdout) {
      throw new Error(`cannot start ${name}`);
    }
    createInterface(child.stdout).on("line", (line: string) => {
      running.deliveries += line.startsWith("got") ? 1 : 0;
      try {
        this.ledger.read(number, line);
      } catch (error) {
        this.failure ??= error as Error;
      }
    });
  }

  isRunning(slot: number): boolean {
    return this.#slots.has(slot);
  }

  async kill(slot: number): Promise<void> {
    const running = this.#slots.get(slot);
    this.#slots.delete(slot);
    running?.child.kill("SIGKILL");
    await running?.closed;
  }

  sample(slot: number): Sample {
    const running = this.#slots.get(slot);
    if (running?.child.pid === undefined) {
      throw new Error(`nothing runs in slot ${slot}`);
    }
    return sampleOf(running.child.pid, running.deliveries);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#slots.keys()].map((slot) => this.kill(slot)));
    this.network.close();
  }
}
