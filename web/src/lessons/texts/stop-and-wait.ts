import { sideBySide } from "../../scenes/textbook/setup";
import { ms, percent } from "../../ui/format";
import { ladders } from "../apparatus";
import { bucket, type Lesson, step } from "../lesson";
import { present, roundTrip } from "../readings";
import { apart, sendingMs, side, tallyOf } from "../textbook-readings";

const idleLink = step(ladders, {
  situation: (run) =>
    `The sender sends a packet and waits for its ack. A packet takes ${ms(sendingMs(run))} to put on the link, and a signal ${ms(roundTrip(run))} to get there and back.`,
  question: "For how much of the time is the link sending?",
  options: ["About a fifth", "About half", "Nearly all"],
  scenario: sideBySide(["stopAndWait"], { messages: 5 }),
  conclude(run) {
    const share = present(tallyOf(run, 0).utilisation, "last ack");
    const [own, wait] = [sendingMs(run), roundTrip(run)];
    return {
      answer: bucket(share, 0.35, 0.75),
      text: `For ${percent(share)} of it. The link works for ${ms(own)} and then idles for ${ms(wait)}, so its utilisation is L/R over RTT + L/R, less a trifle for sending the ack. A faster link would only idle more.`,
    };
  },
});

const fullPipe = step(ladders, {
  situation: (run) =>
    `A window lets several packets be on their way at once. On the same link, the left sender has a window of ${side(run, 0).sendWindow}, and the right of ${side(run, 1).sendWindow}.`,
  question: "How much sooner is the right one done?",
  options: ["Hardly sooner", "In proportion to its window"],
  scenario: apart(
    sideBySide(["goBackN"], { windowPackets: 5, messages: 16 }),
    sideBySide(["goBackN"], { windowPackets: 8, messages: 16 }),
  ),
  conclude(run) {
    const [narrow, wide] = [0, 1].map((index) =>
      present(tallyOf(run, index).deliveredMs, "last delivery"),
    );
    return {
      answer: bucket((narrow ?? 0) / (wide ?? 1), 1.2),
      text: `They took ${ms(narrow)} and ${ms(wide)}. The first ack comes back after about ${ms(sendingMs(run) + roundTrip(run))}, and ${side(run, 0).sendWindow} packets keep the link busy for just that long. Once the window covers the bandwidth-delay product, the link is the limit.`,
    };
  },
});

export const stopAndWait: Lesson = {
  id: "stop-and-wait",
  title: "Stop-and-wait, and the pipeline",
  summary: "Why one packet at a time wastes a link, and how many fill it.",
  steps: [idleLink, fullPipe],
};
