import { max } from "d3";
import type { Flow, FlowReport, Scenario, TraceEvent } from "taut-sim";
import { describedTypes } from "../../sim/describe";
import { complete, moments, ofFlow, ofType } from "../../sim/events";
import { handshakeMarker } from "../../sim/handshakes";
import { identify } from "../../sim/identity";
import { noJourneys, record } from "../../sim/journeys";
import { logLines } from "../../sim/narrator";
import { fixedWindow, isTextbook } from "../../sim/scenario";
import type { Loader, Run } from "../../state/replay";
import { mostTextbookMessages, suitsTextbook } from "../home";
import { type Lane, type TimerSpan, timerSpans, toLane } from "../retransmits/lane";
import { type Arrow, arrowsOf, type Remark, remarksOf } from "./arrows";

/** One protocol's half of the scene. */
export interface Side {
  readonly lane: Lane;
  readonly report: FlowReport;
  readonly messages: number;
  /** How many sequence numbers there are. Those of taut and TCP never wrap. */
  readonly space: number;
  readonly sendWindow: number;
  readonly receiveWindow: number;
  readonly arrows: readonly Arrow[];
  readonly remarks: readonly Remark[];
  readonly timers: readonly TimerSpan[];
  /** When the sender had every message acknowledged, if it ever did. */
  readonly finishedMs: number | undefined;
}

export interface TextbookRun extends Run {
  readonly sides: readonly Side[];
}

const mostArrows = 4000;

function finishOf(lane: Lane, flow: Flow, messages: number): number | undefined {
  if (isTextbook(flow)) {
    const moves = ofType(lane.events, "window").filter(({ node }) => node === "sender");
    return moves.find(({ side, base }) => side === "send" && base >= messages)?.atMs;
  }
  const last = max(lane.messages, ({ ackedMs }) => ackedMs);
  return Number.isFinite(last) ? last : undefined;
}

function sideOf(scenario: Scenario, flow: Flow, report: FlowReport, all: TraceEvent[]): Side {
  const events = ofFlow(all, report.name);
  const journeys = noJourneys();
  for (const event of events) record(journeys, event, false);
  const near = { start: 0, end: Infinity };
  const lane = toLane(identify(flow, scenario), events, { journeys, near, tracedFromMs: 0 });
  const space = (isTextbook(flow) && flow.transport.sequenceSpace) || Infinity;
  const messages = lane.messages.length;
  const sendWindow = fixedWindow(flow) ?? 1;
  const ownFlow = scenario.flows?.every(isTextbook) ? {} : { flow: report.name };
  return {
    lane,
    report,
    messages,
    space,
    sendWindow,
    receiveWindow: report.transport === "selectiveRepeat" ? sendWindow : 1,
    arrows: arrowsOf(lane, scenario.link ?? {}, ownFlow),
    remarks: remarksOf(lane, space),
    timers: timerSpans(events).filter(({ node }) => node === "sender"),
    finishedMs: finishOf(lane, flow, messages),
  };
}

/** What is sent after the last ack has come is of no interest. */
function endOf({ arrows, finishedMs = Infinity }: Side): number {
  const telling = arrows.filter(({ packet }) => packet.atMs < finishedMs);
  return max(telling, ({ reachesMs }) => reachesMs) ?? 0;
}

export const loadTextbook: Loader<TextbookRun> = async (simulator, { scenario, view }) => {
  if (!suitsTextbook(scenario)) {
    throw new Error(
      `the textbook scene draws one or two flows, each of at most ${mostTextbookMessages} messages one way`,
    );
  }
  const types = [...describedTypes, "timer", "received"] as const;
  const traced = complete(await simulator.call("trace", scenario, { types }));
  const { events: raw, ...report } = traced;
  if (report.packets > mostArrows) throw new Error("it sends too many packets to draw one by one");
  const events = raw.map(handshakeMarker());
  const sides = (scenario.flows ?? []).flatMap((flow, index) => {
    const own = report.flows[index];
    return own ? sideOf(scenario, flow, own, events) : [];
  });
  const end = Math.min(Math.ceil(1.02 * (max(sides, endOf) ?? 0)) + 1, report.durationMs);
  const log = logLines(events, scenario).filter(({ time }) => time <= end);
  return {
    scenario,
    view,
    report,
    sides,
    timeline: { start: 0, end, stops: moments(log.map(({ time }) => time)) },
    log: () => log,
  };
};
