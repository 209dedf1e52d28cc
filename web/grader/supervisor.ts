import { type ChildProcess, fork } from "node:child_process";
import type { TrialResult } from "../src/scenes/write/checker/check";
import type { Job, News } from "./examiner";

export interface Examination {
  readonly results: readonly TrialResult[];
  /** Why the remaining trials have no result. */
  readonly problem?: string;
}

/** Keeps an examiner at work, and replaces it when a submission hangs or crashes it. */
export class Supervisor {
  private examiner: ChildProcess | undefined;

  constructor(private readonly limitMs: number) {
    // One that is stuck in a run would not notice that it had been left alone.
    process.once("exit", () => this.stop());
  }

  examine(job: Job): Promise<Examination> {
    this.examiner ??= fork(new URL("./examiner.ts", import.meta.url), {
      execArgv: ["--import", import.meta.resolve("tsx")],
      stdio: ["ignore", "ignore", "inherit", "ipc"],
    });
    const examiner = this.examiner;
    const results: TrialResult[] = [];
    return new Promise((resolve, reject) => {
      let timer: NodeJS.Timeout | undefined;
      const end = (problem?: string): void => {
        clearTimeout(timer);
        examiner.removeAllListeners();
        if (problem) this.stop();
        resolve({ results, ...(problem && { problem }) });
      };
      const late = `The check was stopped after ${this.limitMs / 1000} s of real time.`;
      examiner.on("message", (news: News) => {
        timer ??= setTimeout(() => end(late), this.limitMs);
        if (news === "done") end();
        else if (news !== "working") results.push(news);
      });
      examiner.on("error", reject);
      examiner.on("exit", () =>
        // Before any code has run, the fault is not the student's.
        timer
          ? end("The code crashed the checker.")
          : reject(new Error("the checker did not start")),
      );
      examiner.send(job);
    });
  }

  stop(): void {
    this.examiner?.kill("SIGKILL");
    this.examiner = undefined;
  }
}
