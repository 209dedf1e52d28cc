import type { Flow, FlowReport, Scenario, TraceEvent } from "taut-sim";
import type { Look } from "../../charts/marks";
import { complete, moments, ofFlow, ofType } from "../../sim/events";
import { controllerName, identify } from "../../sim/identity";
import { logLines } from "../../sim/narrator";
import { fixedWindow, isTcp } from "../../sim/scenario";
import type { Loader, Run } from "../../state/replay";
import type { LogLine } from "../../ui/event-log";
import { refuseMesh } from "../home";
import type { Racer } from "./racer";
import { reasonWords } from "./reasons";
import { type Controller, controllerOf } from "./setup";

export interface CongestionRun extends Run {
  readonly racers: readonly Racer[];
  readonly sampleMs: number;
  readonly isShared: boolean;
}

const mostSamples = 2000;

const looks = {
  adaptive: { tone: "taut", line: "plain" },
  reno: { tone: "tcp", line: "plain" },
  cubic: { tone: "repair", line: "dashed" },
  fixed: { tone: "enet", line: "dash-dot" },
  bbr: { tone: "tuned", line: "dotted" },
} as const satisfies Record<Controller, Look>;

/** Each controller keeps its look from run to run. A second of a kind borrows one that is free. */
function looksOf(controllers: readonly (Controller | undefined)[]): Look[] {
  const free = Object.entries(looks).filter(([kind]) => !controllers.some((each) => each === kind));
  return controllers.map((controller, index): Look => {
    if (controller && controllers.indexOf(controller) === index) return looks[controller];
    return free.pop()?.[1] ?? { tone: "ink", line: "thin" };
  });
}

function kindOf(flow: Flow, scenario: Scenario): string {
  if (isTcp(flow)) return controllerName(flow.transport);
  const controller = controllerOf(flow);
  if (!controller) return identify(flow, scenario).label;
  return controller === "fixed" ? "Fixed taut" : "Adaptive taut";
}

function racersOf(
  scenario: Scenario,
  reports: readonly FlowReport[],
  events: TraceEvent[],
): Racer[] {
  const { flows = [], durationMs = 0 } = scenario;
  const kinds = flows.map((flow) => kindOf(flow, scenario));
  const ownLooks = looksOf(flows.map(controllerOf));
  return flows.flatMap((flow, index) => {
    const [report, kind, look] = [reports[index], kinds[index], ownLooks[index]];
    if (!report || !kind || !look) return [];
    const { type, startMs = 0 } = flow.workload;
    const stopMs = Math.min(flow.workload.stopMs || Infinity, durationMs);
    const rates = ofType(ofFlow(events, report.name), "rate").filter(
      ({ node }) => node === "sender",
    );
    return {
      label: kinds.filter((each) => each === kind).length > 1 ? `${kind} (${report.name})` : kind,
      look,
      controller: controllerOf(flow),
      fixedWindow: fixedWindow(flow),
      isGreedy: type === "bulk",
      startMs,
      stopMs,
      samples: (report.series ?? []).filter(({ atMs }) => atMs > startMs && atMs <= stopMs),
      changes: rates.filter(({ reason }, place) => reason !== rates[place - 1]?.reason),
      report,
    };
  });
}

function changeLines(racer: Racer): LogLine[] {
  return racer.changes.map((change) => ({
    time: change.atMs,
    source: racer.label,
    text: reasonWords(racer, change),
  }));
}

export const loadCongestion: Loader<CongestionRun> = async (simulator, { scenario, view }) => {
  refuseMesh(scenario);
  const { durationMs = 0 } = scenario;
  // Sampling does not change a run.
  const sampleMs = Math.max(scenario.sampleMs || 50, Math.ceil(durationMs / mostSamples));
  const types = ["rate", "action"] as const;
  const traced = await simulator.call("trace", { ...scenario, sampleMs }, { types });
  const { events, ...report } = complete(traced);
  const racers = racersOf(scenario, report.flows, events);
  const log = [...logLines(events, scenario), ...racers.flatMap(changeLines)].sort(
    (a, b) => a.time - b.time,
  );
  return {
    scenario,
    view,
    report,
    racers,
    sampleMs,
    isShared: (scenario.shared ?? "none") !== "none",
    timeline: { start: 0, end: durationMs, stops: moments(log.map(({ time }) => time)) },
    log: () => log,
  };
};
