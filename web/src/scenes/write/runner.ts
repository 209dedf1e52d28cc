import { type Simulator, startSimulator } from "../../sim/simulator";
import { limits } from "./checker/limits";

const stuck = `one run took over ${limits.patienceMs / 1000} s, and was stopped. Is there an endless loop?`;

/** One Worker's life. */
interface Shift {
  readonly simulator: Simulator;
  readonly ready: Promise<void>;
  readonly end: AbortController;
  /** How to refuse each call that is under way. */
  readonly waiting: Set<(reason: unknown) => void>;
}

/** A Worker for the student's code, which is replaced if a run never comes back. */
export class Runner {
  private shift: Shift | undefined;

  constructor(private readonly signal: AbortSignal) {
    signal.addEventListener("abort", () => this.retire());
  }

  readonly call: Simulator["call"] = (name, ...args) =>
    this.watch((simulator) => simulator.call(name, ...args));

  /** Ends the calls under way, which reject with an AbortError. */
  stop(): void {
    if (this.shift?.waiting.size) this.retire();
  }

  private retire(reason?: Error): void {
    const { shift } = this;
    this.shift = undefined;
    shift?.end.abort(reason);
    for (const refuse of shift?.waiting ?? []) refuse(shift?.end.signal.reason);
  }

  private begin(): Shift {
    const end = new AbortController();
    const simulator = startSimulator(end.signal);
    return { simulator, ready: simulator.call("loadSandbox"), end, waiting: new Set() };
  }

  private watch<Value>(work: (simulator: Simulator) => Promise<Value>): Promise<Value> {
    let timer: ReturnType<typeof setTimeout> | undefined;
    return new Promise<Value>((resolve, reject) => {
      this.signal.throwIfAborted();
      this.shift ??= this.begin();
      const { simulator, ready, waiting } = this.shift;
      waiting.add(reject);
      // The clock starts once all is loaded, since a slow download is not the code's fault.
      const timed = ready.then(() => {
        timer = setTimeout(() => this.retire(new Error(stuck)), limits.patienceMs);
        return work(simulator);
      });
      timed.finally(() => waiting.delete(reject)).then(resolve, reject);
    }).finally(() => clearTimeout(timer));
  }
}
