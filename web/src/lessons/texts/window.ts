import type { Action, Flow, Scenario } from "taut-sim";
import type { TransferRun } from "../../scenes/retransmits/model";
import { tautSettings } from "../../sim/scenario";
import { ms, times } from "../../ui/format";
import { diagrams } from "../apparatus";
import { bucket, type Lesson, step } from "../lesson";
import { lane, life, present } from "../readings";

const messages = 12;
const view = { message: messages - 1 };

/** All are due at once, so the last one's latency is the time that all take. */
function burst(...windows: readonly number[]): Scenario {
  const flows = windows.map(
    (windowPackets): Flow => ({
      name: `window-${windowPackets}`,
      transport: { windowPackets },
      workload: { type: "live", bytes: 1100 },
    }),
  );
  const actions = Array.from({ length: messages }, (): Action => ({ type: "send" }));
  return { durationMs: 240, link: { delayMs: 15 }, flows, actions };
}

function windowOf({ scenario }: TransferRun, index: number): number {
  return present(tautSettings(scenario.flows?.[index]).windowPackets, "window");
}

function timeForAll(run: TransferRun, index: number): number {
  return life(lane(run, index), view.message).latencyMs;
}

const fullWindow = step(diagrams(0.05, "sequence"), {
  situation: (run) =>
    `The window is how many packets may be unacknowledged at once. Here it is ${windowOf(run, 0)}, and the sender has ${lane(run).messages.length} messages of a packet each.`,
  question: "When does the third message leave?",
  options: ["Straight after the second", "When the first ack comes back"],
  scenario: burst(2),
  view,
  conclude(run) {
    const [first, third] = [life(lane(run), 0), life(lane(run), 2)];
    return {
      answer: third.sentMs >= first.ackedMs ? 1 : 0,
      text: `It left ${ms(third.sentMs - first.sentMs)} after the first, a whole round trip. Each ack frees a place, and the window slides on. The link is idle for most of each round trip, so the last message took ${ms(timeForAll(run, 0))}, the handshake included.`,
    };
  },
});

const widerWindow = step(diagrams(0.05, "sequence"), {
  situation: (run) =>
    `The same messages and the same link, once with a window of ${windowOf(run, 0)} and once with ${windowOf(run, 1)}.`,
  question: "How long do they take with the wider window?",
  options: ["About half as long", "About as long, since the link is no faster"],
  scenario: burst(2, 4),
  view,
  conclude(run) {
    const [narrow, wide] = [timeForAll(run, 0), timeForAll(run, 1)];
    return {
      answer: bucket(wide / narrow, 0.75),
      text: `The last one took ${ms(wide)} in place of ${ms(narrow)}, which is ${times(narrow / wide)} as fast. A sender moves at most one window in each round trip. These windows were fixed by hand. Left alone, taut fits its window to the link, as TCP does, and the lessons on congestion show how.`,
    };
  },
});

export const slidingWindow: Lesson = {
  id: "window",
  title: "The window",
  summary: "Why the round trip, and not the link, often sets the speed.",
  steps: [fullWindow, widerWindow],
};
