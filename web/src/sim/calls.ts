import {
  loadTaut,
  type Report,
  type RunOptions,
  type Scenario,
  type ScenarioSource,
  type Taut,
  type TracedReport,
  type TraceEvent,
  type TraceOptions,
} from "taut-sim";
import type { Outcome, RunRequest, Story } from "../scenes/write/checker/exercise";
import { followDrops, type HandDrop } from "./drops";
import { type WholeRun, wholeRun } from "./journeys";
import { LiveRun, type Step, type StepRequest } from "./live-run";

const loading = loadTaut();
const live = new LiveRun();
const checker = () => import("../scenes/write/checker/run");

/** What the page asks of taut-sim. */
export const calls = {
  async validate(source: ScenarioSource): Promise<Scenario> {
    return (await loading).validate(source);
  },

  async run(scenario: Scenario, options: RunOptions): Promise<Report> {
    return (await loading).run(scenario, options);
  },

  async trace(scenario: Scenario, trace: TraceOptions): Promise<TracedReport> {
    return (await loading).run(scenario, { trace });
  },

  /** The events of a stretch. The run goes no further than that. */
  async excerpt(
    scenario: Scenario,
    trace: TraceOptions & { toMs: number },
  ): Promise<{ events: TraceEvent[]; omitted: number }> {
    const simulation = (await loading).start(scenario, { trace });
    try {
      const events = simulation.advance(Math.min(trace.toMs + 1, simulation.durationMs));
      return { events, omitted: simulation.report().eventsOmitted ?? 0 };
    } finally {
      simulation.dispose();
    }
  },

  async wholeRun(scenario: Scenario, copy: number): Promise<WholeRun> {
    return wholeRun(await loading, scenario, copy);
  },

  async followDrops(
    scenario: Scenario,
    before: readonly HandDrop[],
  ): Promise<ReturnType<typeof followDrops>> {
    return followDrops(await loading, scenario, before);
  },

  async eventsCsv(scenario: Scenario): Promise<Blob> {
    return (await import("./events-csv")).eventsCsv(await loading, scenario);
  },

  async loadSandbox(): Promise<void> {
    await Promise.all([loading, checker().then(({ loadSandbox }) => loadSandbox())]);
  },

  async ownRun(request: RunRequest): Promise<Outcome> {
    return (await checker()).runOnce(await loading, request);
  },

  async tellOwnRun(request: RunRequest): Promise<Story> {
    return (await checker()).tellRun(await loading, request);
  },

  /** The report as it stands at each of some times, which are in order. */
  async reports(scenario: Scenario, timesMs: readonly number[]): Promise<Report[]> {
    const simulation = (await loading).start(scenario);
    try {
      return timesMs.map((time) => {
        simulation.advance(Math.max(0, time - simulation.nowMs));
        return simulation.report();
      });
    } finally {
      simulation.dispose();
    }
  },

  /** For the benchmark that checks that an open tab does not grow. */
  async memory(): Promise<ReturnType<Taut["memory"]>> {
    return (await loading).memory();
  },

  async step(request: StepRequest): Promise<Step> {
    return live.step(await loading, request);
  },

  /** One step that takes as long as it needs, so that no other caller's can come between. */
  async onlyStep(request: StepRequest): Promise<Step> {
    const step = live.step(await loading, request, Infinity);
    live.end();
    return step;
  },

  async endSteps(): Promise<void> {
    live.end();
  },
};

export type Calls = typeof calls;
