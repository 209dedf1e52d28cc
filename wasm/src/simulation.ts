import { expectNoMore, expectSpan, toJson } from "./arguments.js";
import type { NativeSimulation } from "./bindings.js";
import { unwrap } from "./boundary.js";
import type { TraceEvent } from "./formats/events.js";
import type { Report, Views } from "./formats/report.js";
import type { Action, Scenario } from "./formats/scenario.js";
import { Handle } from "./handle.js";

/** A run that the caller steps. How time is cut into steps has no effect on the result. */
export interface Simulation extends Disposable {
  readonly nowMs: number;
  /** The scenario's `durationMs`. `advance` may go past it. */
  readonly durationMs: number;
  /** Runs everything due in the next `ms`, and gives its events if the run has a `trace`. */
  advance(ms: number): TraceEvent[];
  /** Adds an action, now unless it names a later `atMs`. A refused one changes nothing. */
  act(action: Action): void;
  /** The report on the run so far. */
  report(): Report;
  /** What each node of the mesh believes about every other. */
  views(): Views;
  /** The scenario with the actions so far, ending now. Running it gives `report()`. */
  scenario(): Scenario;
  /** Frees its memory. Every later call throws. */
  dispose(): void;
}

export function wrapSimulation(native: NativeSimulation): Simulation {
  const handle = new Handle(native, "simulation");
  return {
    get nowMs(): number {
      return handle.get().nowMs();
    },
    get durationMs(): number {
      return handle.get().durationMs();
    },
    advance: (ms) => JSON.parse(unwrap(handle.get().advance(expectSpan(ms, "ms")))),
    act(action, ...extra: unknown[]) {
      // `actions.forEach(live.act)` also passes an index and the array, and means no harm.
      expectNoMore(
        Array.isArray(extra[1]) ? [] : extra,
        "act takes one action, which holds its own atMs",
      );
      unwrap(handle.get().act(toJson(action, "action")));
    },
    report: () => JSON.parse(unwrap(handle.get().report())),
    views: () => JSON.parse(unwrap(handle.get().views())),
    scenario: () => JSON.parse(unwrap(handle.get().scenario())),
    dispose: () => handle.dispose(),
    [Symbol.dispose]: () => (handle.isDisposed ? undefined : handle.dispose()),
  };
}
