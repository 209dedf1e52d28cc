import { range } from "d3";
import type { Scenario } from "taut-sim";
import type { TextbookRun } from "../../scenes/textbook/model";
import { cases, loseAck, type Protocol, sideBySide } from "../../scenes/textbook/setup";
import { misdelivery } from "../../sim/describe";
import { ladders } from "../apparatus";
import { type Lesson, step } from "../lesson";
import { present } from "../readings";
import { apart, side, which } from "../textbook-readings";

const question = "Whose application gets a wrong message?";
const options = ["Neither's", "Only the left one's", "Only the right one's", "Both"];

function broken(run: TextbookRun): number {
  return which(run, ({ report }) => report.misdelivered?.count);
}

function mistake(run: TextbookRun, index: number): string {
  return misdelivery(present(side(run, index).report.misdelivered?.first, "wrong delivery"));
}

/** Every packet of the first window arrives, and every ack of it is lost. */
function unheard(
  protocol: Protocol,
  windowPackets: number,
  sequenceSpace: number,
  messages: number,
): Scenario {
  const drops = range(1, windowPackets + 1).map(loseAck);
  return sideBySide([protocol], { windowPackets, sequenceSpace, messages }, ...drops);
}

const oneBit = step(ladders, {
  situation: () =>
    "Two stop-and-wait senders lose their first ack. The left one numbers its packets 0, 1, 0, 1. The right one has no numbers, so all are 0.",
  question,
  options,
  scenario: apart(unheard("stopAndWait", 1, 2, 3), unheard("stopAndWait", 1, 1, 3)),
  conclude: (run) => ({
    answer: broken(run),
    text: `Both timed out and sent the packet again. The left receiver was waiting for a 1, and knew the 0 for a repeat. The right one could not tell, and delivered ${mistake(run, 1)}. With one packet on its way, one bit is enough, and no fewer.`,
  }),
});

const tooFew = step(ladders, {
  situation: (run) =>
    `Go-Back-N and Selective Repeat each have ${side(run, 0).space} sequence numbers and a window of ${side(run, 0).sendWindow}. The first window arrives, and all its acks are lost.`,
  question,
  options,
  scenario: cases["Too few numbers"],
  conclude: (run) => ({
    answer: broken(run),
    text: `Selective Repeat's receiver had moved its window on to 3, 0 and 1. The old packet 0 was resent and looked new, so it delivered ${mistake(run, 1)}. The old and the new window must share no number: its window may be at most half of the numbers.`,
  }),
});

const limits = step(ladders, {
  situation: (run) =>
    `Still ${side(run, 0).space} numbers, and again the first window's acks are lost. Now Go-Back-N has a window of ${side(run, 0).sendWindow}, and Selective Repeat of ${side(run, 1).sendWindow}.`,
  question,
  options,
  scenario: apart(unheard("goBackN", 4, 4, 6), unheard("selectiveRepeat", 2, 4, 4)),
  conclude: (run) => ({
    answer: broken(run),
    text: `Go-Back-N's receiver had come round to 0, and delivered ${mistake(run, 0)}. One rule covers both: the sender's window and the receiver's together may not exceed the numbers. Go-Back-N's receiver has a window of one.`,
  }),
});

export const numbers: Lesson = {
  id: "numbers",
  title: "How many sequence numbers?",
  summary: "What breaks when an old packet can pass for a new one.",
  steps: [oneBit, tooFew, limits],
};
