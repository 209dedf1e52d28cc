// One run of the student's code, ready to draw beside another protocol's on the same network.

import { scaleLinear } from "d3";
import type { Flow, Scenario } from "taut-sim";
import { rightMargin } from "../../charts/axes";
import type { Drawing } from "../../charts/figure";
import { shapePath, translate } from "../../charts/marks";
import { describedTypes } from "../../sim/describe";
import { handshakeMarker } from "../../sim/handshakes";
import { identify } from "../../sim/identity";
import { logLines } from "../../sim/narrator";
import type { Simulator } from "../../sim/simulator";
import type { LogLine } from "../../ui/event-log";
import { ms } from "../../ui/format";
import type { Lane } from "../retransmits/lane";
import {
  deliveredY,
  leftMargin,
  type SequenceOptions,
  sequenceDrawing,
} from "../retransmits/sequence";
import type { Stretch } from "../retransmits/stretch";
import { traceLog } from "../trace/model";
import { railsDrawing } from "../trace/net-rails";
import type { Exhibit } from "../trace/viewer";
import type { Breach, RunRequest, Story } from "./checker/exercise";
import { type TransferTrial, transfer, workload } from "./checker/exercises";
import { ownLane, wholeLane } from "./lane";

export type Neighbour = NonNullable<Flow["transport"]>;

export interface Showing {
  readonly story: Story;
  readonly exhibit: Exhibit;
}

/** The trial as a scenario, for one of the simulator's own flows. */
export function scenarioOf(trial: TransferTrial, seed: number, transport: Neighbour): Scenario {
  const { link, outage } = trial;
  const actions: Scenario["actions"] = outage && [
    { type: "link", atMs: outage.fromMs, loss: 1 },
    { type: "link", atMs: outage.toMs, loss: link.loss ?? 0 },
  ];
  const flows = [{ name: "beside", transport, workload }];
  return { seed, durationMs: 60_000, link, flows, actions: actions ?? [] };
}

function logOf(story: Story, owner: string): LogLine[] {
  const printed = story.printed.map(({ atMs, node, text }) => ({
    time: atMs,
    source: node,
    text: `Prints: ${text}`,
  }));
  const lines = [...traceLog(story.trace), ...printed];
  return lines.map((line) => ({ ...line, source: `${owner}, ${line.source}` }));
}

function inOrder(...logs: LogLine[][]): LogLine[] {
  return logs.flat().sort((a, b) => a.time - b.time);
}

/** One flow may have finished long before the other. */
function laneDrawing(lane: Lane, options: SequenceOptions): Drawing {
  const drawing = sequenceDrawing(lane, options);
  const doneMs = lane.messages.at(-1)?.deliveredMs ?? Number.POSITIVE_INFINITY;
  if (doneMs >= options.stretch.start) return drawing;
  return { ...drawing, note: `It delivered the last message at ${ms(doneMs)}.` };
}

/** The diagram has no mark of its own for a delivery that was wrong. */
function withBreach(drawing: Drawing, { start, end }: Stretch, breach?: Breach): Drawing {
  if (!breach || breach.atMs < start || breach.atMs > end) return drawing;
  return {
    ...drawing,
    note: `At ${ms(breach.atMs)}: ${breach.text}`,
    draw(svg, width) {
      const animate = drawing.draw(svg, width);
      const x = scaleLinear([start, end], [leftMargin, width - rightMargin])(breach.atMs);
      const mark = svg.append("g").attr("class", "tone-loss");
      mark.attr("transform", translate(x, deliveredY));
      mark.append("path").attr("class", "solid").attr("d", shapePath("star", 130));
      mark.append("text").attr("class", "toned halo").attr("text-anchor", "end");
      mark.select("text").attr("x", -8).attr("y", -12).text(`“${breach.promise}” breaks`);
      return animate;
    },
  };
}

async function showTransfer(
  { call }: Simulator,
  request: RunRequest,
  transport: Neighbour,
): Promise<Showing> {
  const story = await call("tellOwnRun", request);
  const trial = transfer.trials.find(({ id }) => id === request.trial);
  if (!trial) throw new Error(`there is no trial called “${request.trial}”`);
  const scenario = await call("validate", scenarioOf(trial, request.seed, transport));
  const traced = await call("trace", scenario, { types: [...describedTypes, "timer"] });
  const events = traced.events.map(handshakeMarker());
  const others = (scenario.flows ?? []).map((flow) => wholeLane(identify(flow, scenario), events));
  const own = ownLane(story);
  const log = inOrder(logOf(story, own.label), logLines(events, scenario));
  const spanMs = 600;
  const exhibit: Exhibit = {
    startMs: 0,
    endMs: Math.max(log.at(-1)?.time ?? 0, story.breach?.atMs ?? 0),
    momentMs: story.breach?.atMs ?? 0.8 * spanMs,
    spanMs,
    log,
    drawings(stretch) {
      const options = { stretch, delayMs: trial.link.delayMs ?? 0 };
      return Object.fromEntries([
        ["sequence-yours", withBreach(laneDrawing(own, options), stretch, story.breach)],
        ...others.map((lane) => ["sequence-beside", laneDrawing(lane, options)]),
      ]);
    },
  };
  return { story, exhibit };
}

function crashMs({ trace }: Story): number {
  return (
    trace.events.find((event) => event.type === "life" && event.change === "crashed")?.atMs ?? 0
  );
}

async function showDetector({ call }: Simulator, request: RunRequest): Promise<Showing> {
  const story = await call("tellOwnRun", request);
  const swim = await call("tellOwnRun", { ...request, code: undefined });
  const exhibit: Exhibit = {
    startMs: 0,
    endMs: swim.trace.endMs,
    momentMs: story.breach?.atMs ?? crashMs(story) + (story.tookMs ?? 0),
    spanMs: 1500,
    log: inOrder(logOf(story, "Your detector"), logOf(swim, "SWIM")),
    drawings: (stretch) => ({
      "detector-yours": railsDrawing("Your detector", story.trace, stretch),
      "detector-swim": railsDrawing("SWIM", swim.trace, stretch),
    }),
  };
  return { story, exhibit };
}

export function showRun(
  simulator: Simulator,
  request: RunRequest,
  beside: Neighbour,
): Promise<Showing> {
  return request.exercise === "transfer"
    ? showTransfer(simulator, request, beside)
    : showDetector(simulator, request);
}
