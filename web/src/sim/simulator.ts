import type { Calls } from "./calls";
import type { Reply, Request } from "./worker";
import SimulatorWorker from "./worker?worker";

type Result<Name extends keyof Calls> = Awaited<ReturnType<Calls[Name]>>;

/** What the scenes need of taut-sim. Tests provide it without a Worker. */
export interface Simulator {
  call<Name extends keyof Calls>(
    name: Name,
    ...args: Parameters<Calls[Name]>
  ): Promise<Result<Name>>;
}

/** A Worker that was idle when its scene ended. The next scene need not compile the wasm again. */
let spare: Worker | undefined;

/**
 * Runs taut-sim in a Worker until `signal` aborts, which ends even a run of hours at once. Calls
 * then never settle, so whatever awaited them stops too.
 */
export function startSimulator(signal: AbortSignal): Simulator {
  const worker = spare ?? new SimulatorWorker();
  const waiting = new Map<number, (reply: Reply) => void>();
  let requests = 0;
  let failure: string | undefined;
  spare = undefined;

  const onReply = ({ data }: MessageEvent<Reply>): void => {
    waiting.get(data.id)?.(data);
    waiting.delete(data.id);
  };
  const onError = (): void => {
    failure = "the simulator did not load; reload the page to try again";
    for (const [id, settle] of waiting) settle({ id, error: failure });
  };
  worker.addEventListener("message", onReply, { signal });
  worker.addEventListener("error", onError, { signal });
  signal.addEventListener("abort", () => {
    if (waiting.size === 0 && !failure && !spare) spare = worker;
    else worker.terminate();
  });

  return {
    call: (name, ...args) =>
      new Promise((resolve, reject) => {
        if (signal.aborted) return;
        if (failure) throw new Error(failure);
        const id = requests++;
        waiting.set(id, (reply) =>
          "error" in reply
            ? reject(new Error(reply.error))
            : resolve(reply.value as Result<typeof name>),
        );
        worker.postMessage({ id, name, args } satisfies Request);
      }),
  };
}
