import type { Action, FlowReport, Scenario, TraceEvent } from "taut-sim";
import { withMessages } from "../../scenes/gossip/messages";
import type { GossipRun } from "../../scenes/gossip/model";
import { routeWords } from "../../sim/describe";
import { ofType } from "../../sim/events";
import { ms, seconds } from "../../ui/format";
import { meshViews } from "../apparatus";
import { type Lesson, step } from "../lesson";
import { present } from "../readings";

const [from, to] = ["n1", "n3"];
const cutMs = 3000;
const mendMs = 6000;

function talking(durationMs: number, ...actions: readonly Action[]): Scenario {
  return withMessages({ durationMs, warmupMs: 2000, mesh: { nodes: 5 }, actions }, from, to);
}

function bothWays(atMs: number, loss: number): Action[] {
  return [
    { type: "link", atMs, from, to, loss },
    { type: "link", atMs, from: to, to: from, loss },
  ];
}

function changes({ events }: GossipRun, sender: string, receiver: string): TraceEvent<"route">[] {
  return ofType(events, "route").filter(({ node, peer }) => node === sender && peer === receiver);
}

function flow({ report }: GossipRun): FlowReport {
  return present(report.flows[0], "flow");
}

const detour = step(meshViews, {
  situation: () =>
    `${from} sends ${to} a stream of messages. At ${seconds(cutMs)} the link between the two is cut. Both still hear the other nodes.`,
  question: "What becomes of the messages?",
  options: [
    `They wait for ever, while ${to} is still held alive`,
    "They go round, through another node",
  ],
  scenario: talking(8000, ...bothWays(cutMs, 1)),
  conclude(run) {
    const { atMs, via } = present(changes(run, from, to)[0], "change of route");
    const { longestGapMs, missing } = flow(run);
    return {
      answer: Number(via.length > 0 && missing.waiting === 0),
      text: `${ms(atMs - cutMs)} after the cut, ${from} began to send ${routeWords(via)}. The longest pause between two deliveries was ${ms(longestGapMs)}, and ${missing.lost + missing.waiting || "none"} went missing. A relay only passes packets on: acks and resends stay between the two ends.`,
    };
  },
});

const oneWay = step(meshViews, {
  situation: () =>
    `Radio links often fail in one direction. From ${seconds(cutMs)} on nothing passes from ${from} to ${to}, but ${from} still hears ${to}.`,
  question: "Which way do the acks come back?",
  options: ["Directly", "Through the relay, as the messages go"],
  scenario: talking(8000, ...bothWays(cutMs, 1).slice(0, 1)),
  conclude(run) {
    const { via } = present(changes(run, from, to).at(-1), "change of route");
    const back = changes(run, to, from).at(-1)?.via ?? [];
    return {
      answer: Math.sign(back.length),
      text: `In the end ${from} sent ${routeWords(via)}, and ${to} answered ${routeWords(back)}. Each direction has a route of its own, so the half of the link that works is still used.`,
    };
  },
});

const homecoming = step(meshViews, {
  situation: () =>
    `The link is cut both ways at ${seconds(cutMs)}, and mended at ${seconds(mendMs)}. Nobody tells the nodes, and the relay works well.`,
  question: "Which way do the messages go in the end?",
  options: ["Directly again", "Still through the relay"],
  scenario: talking(16_000, ...bothWays(cutMs, 1), ...bothWays(mendMs, 0)),
  conclude(run) {
    const { atMs, via } = present(changes(run, from, to).at(-1), "change of route");
    return {
      answer: Math.sign(via.length),
      text: `${from} went back ${seconds(atMs - mendMs)} after the mend. A detour costs delay and another node's bandwidth, so a sender keeps trying the direct link. It does not return at the first answer, or a link that comes and goes would keep catching it out.`,
    };
  },
});

export const routing: Lesson = {
  id: "routing",
  title: "Round a broken link",
  summary: "How a node that is alive stays reachable.",
  steps: [detour, oneWay, homecoming],
};
