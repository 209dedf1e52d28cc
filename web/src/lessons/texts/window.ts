import type { Flow } from "taut-sim";
import type { Lane } from "../../scenes/retransmits/lane";
import { ms, times } from "../../ui/format";
import { diagrams } from "../apparatus";
import { bucket, type Lesson, step } from "../lesson";
import { lane, life, stream } from "../readings";

const link = { delayMs: 15 };
const messages = 12;

function burst(windowPackets: number): Flow {
  const workload = stream(500, messages, { bytes: 1100 });
  return { name: `window-${windowPackets}`, transport: { windowPackets }, workload };
}

function timeForAll(flow: Lane): number {
  return life(flow, messages - 1).deliveredMs - life(flow, 0).sentMs;
}

const fullWindow = step(diagrams(0.05, "sequence"), {
  situation:
    "The window is how many packets may be unacknowledged at once. Here it is 2, and the sender has 12 messages of a packet each.",
  question: "When does the third message leave?",
  options: ["Straight after the second", "When the first ack comes back"],
  scenario: { durationMs: 240, link, flows: [burst(2)] },
  conclude(run) {
    const third = life(lane(run), 2);
    return {
      answer: third.sentMs >= life(lane(run), 0).ackedMs ? 1 : 0,
      text: `It left ${ms(third.sentMs - life(lane(run), 0).sentMs)} after the first, a whole round trip. Each ack frees a place, and the window slides on. The link is idle for most of each round trip, so the 12 messages took ${ms(timeForAll(lane(run)))}.`,
    };
  },
});

const widerWindow = step(diagrams(0.05, "sequence"), {
  situation: "The same messages and the same link, once with a window of 2 and once with 4.",
  question: "How long do they take with the wider window?",
  options: ["About half as long", "About as long, since the link is no faster"],
  scenario: { durationMs: 240, link, flows: [burst(2), burst(4)] },
  conclude(run) {
    const [narrow, wide] = [timeForAll(lane(run, 0)), timeForAll(lane(run, 1))];
    return {
      answer: bucket(wide / narrow, 0.75),
      text: `They took ${ms(wide)} in place of ${ms(narrow)}, which is ${times(narrow / wide)} as fast. A sender moves at most one window in each round trip. TCP shrinks its window when it sees loss; taut's is fixed, so it is for links that you control.`,
    };
  },
});

export const slidingWindow: Lesson = {
  id: "window",
  title: "The window",
  summary: "Why the round trip, and not the link, often sets the speed.",
  steps: [fullWindow, widerWindow],
};
