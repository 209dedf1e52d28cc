import { cases, termsOf } from "../../scenes/textbook/setup";
import { count, list, ms } from "../../ui/format";
import { ladders } from "../apparatus";
import { bucket, type Lesson, step } from "../lesson";
import { roundTrip } from "../readings";
import { resent, sendingMs, side, which } from "../textbook-readings";

const who = ["Neither", "Only Go-Back-N", "Only Selective Repeat", "Both"];

const lostPacket = step(ladders, {
  situation: (run) =>
    `Both senders have a window of ${side(run, 0).sendWindow}, and the link loses packet 2. Go-Back-N's receiver accepts only the next packet in order. Selective Repeat's buffers those that come early.`,
  question: "How many packets does Go-Back-N send again?",
  options: ["One", "Two", "A whole window"],
  scenario: cases["A lost packet"],
  conclude: (run) => ({
    answer: bucket(resent(run, 0).length, 2, side(run, 0).sendWindow),
    text: `Its receiver discarded what came after the hole, and repeated its last ack. So the timeout sent ${list(resent(run, 0))} again. Selective Repeat resent only ${list(resent(run, 1))}. It pays for that with a buffer at the receiver, and a timer for each packet.`,
  }),
});

const lostAck = step(ladders, {
  situation: () =>
    "This time every packet arrives, and the link loses ack 1. Go-Back-N's ack n means “I have all up to n”. Selective Repeat's means “I have n”.",
  question: "Who sends a packet again?",
  options: who,
  scenario: cases["A lost ack"],
  conclude: (run) => ({
    answer: which(run, ({ report }) => report.retransmits),
    text: `Ack 2 also told Go-Back-N of packet 1, so it resent ${list(resent(run, 0)) || "nothing"}. Selective Repeat's window stuck at ${list(resent(run, 1))} until that timer ran out, and its receiver had to acknowledge the repeat. TCP and taut take from both: each of their acks covers all that is in order, and also names what came early.`,
  }),
});

const hastyTimer = step(ladders, {
  situation: (run) =>
    `Nothing is lost. The timeout is ${ms(termsOf(run.scenario).timeoutMs)}, and an ack takes about ${ms(sendingMs(run) + roundTrip(run))} to come.`,
  question: "Who sends a packet again?",
  options: who,
  scenario: cases["A hasty timer"],
  conclude: (run) => ({
    answer: which(run, ({ report }) => report.retransmits),
    text: `Go-Back-N resent ${count(resent(run, 0).length, "packet")} and Selective Repeat ${resent(run, 1).length}, all for nothing. The receivers knew them by their numbers, so no harm came but waste. A sender cannot tell late from lost, which is why real ones measure the round trip.`,
  }),
});

export const goBackN: Lesson = {
  id: "go-back-n",
  title: "Go-Back-N and Selective Repeat",
  summary: "Two ways to recover inside a window, and where each is the better.",
  steps: [lostPacket, lostAck, hastyTimer],
};
