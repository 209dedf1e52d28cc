import { extent, mean, pairs } from "d3";
import type { Scenario } from "taut-sim";
import type { CongestionRun } from "../../scenes/congestion/model";
import { between, type Racer } from "../../scenes/congestion/racer";
import { isCut } from "../../scenes/congestion/reasons";
import { cases, race } from "../../scenes/congestion/setup";
import { mbps, type Standing, standing } from "../../scenes/congestion/standing";
import { withAction } from "../../sim/scenario";
import { bytes, ms, percent, seconds } from "../../ui/format";
import { charts } from "../apparatus";
import { bucket, type Lesson, step } from "../lesson";
import { present, roundTrip } from "../readings";

function racer({ racers }: CongestionRun, index: number): Racer {
  return present(racers[index], `flow ${index}`);
}

function settled(run: CongestionRun): Standing {
  return present(standing(run), "time in which all flows run");
}

function rate(run: CongestionRun, index: number): number {
  return present(settled(run).rates[index], "rate");
}

function wait(run: CongestionRun, index: number): number {
  return present(settled(run).queues[index], "wait");
}

function linkRate({ scenario }: CongestionRun): number {
  return present(scenario.link?.rateMbps, "rate");
}

function queueSize({ scenario }: CongestionRun): string {
  return bytes(present(scenario.link?.queueBytes, "queue"));
}

const apart = { shared: "none", schedule: "together" } as const;
const deep = { queueBytes: 400_000 };

const aimd = step(charts("window", "queue"), {
  situation: (run) =>
    `One Reno sender has a link of ${linkRate(run)} Mbit/s to itself, with a round trip of ${ms(roundTrip(run))} and a queue of ${queueSize(run)}. The link never changes, and loses only what its queue has no room for.`,
  question: "What does its window do?",
  options: ["It finds the right size, and stays", "It rises and falls for ever"],
  scenario: cases["The sawtooth"],
  conclude(run) {
    const { fromMs, toMs } = settled(run);
    const [low = 0, high = 0] = extent(
      between(racer(run, 0), fromMs, toMs),
      ({ windowBytes }) => windowBytes,
    );
    const cuts = racer(run, 0).changes.filter((change) => isCut(change) && change.atMs > fromMs);
    const period = mean(pairs(cuts, (one, next) => next.atMs - one.atMs));
    return {
      answer: bucket(high / low, 1.3),
      text: `Nobody tells Reno the link's rate. It adds a packet in each round trip until the queue overflows, at ${bytes(high)}, and then halves its window, to ${bytes(low)}. That takes ${seconds(period)} each time. This is additive increase, multiplicative decrease: loss is its only signal, so it has to cause some.`,
    };
  },
});

const bloat = step(charts("rate", "queue"), {
  situation: (run) =>
    `The same sender and link. To lose fewer packets, the queue is made eight times as large: ${queueSize(run)}.`,
  question: "How long do packets wait in it?",
  options: ["Less than a round trip, since it is mostly empty", "Several round trips"],
  scenario: race(["reno"], { link: deep }),
  conclude: (run) => ({
    answer: bucket(wait(run, 0), 2 * roundTrip(run)),
    text: `They wait ${ms(wait(run, 0))} on average, on a path of ${ms(roundTrip(run))}, and the link delivers ${mbps(rate(run, 0))}. Reno grows until it fills whatever queue there is, so a larger one adds delay for everybody and no speed. This is bufferbloat.`,
  }),
});

export const sawtooth: Lesson = {
  id: "sawtooth",
  title: "TCP's sawtooth",
  summary: "Finding a link's rate by overrunning it, and what that does to a queue.",
  steps: [aimd, bloat],
};

const shares = ["The first takes most", "They share about evenly", "The second takes most"];

/** Which of `shares` holds. */
function division(run: CongestionRun, most = 2): number {
  return bucket(rate(run, 1) / rate(run, 0), 1 / most, most);
}

const latecomer = step(charts("window", "rate"), {
  situation: (run) =>
    `One Reno sender has filled the link when, at ${seconds(racer(run, 1).startMs)}, a second joins. Neither knows of the other.`,
  question: "How is the link divided in the end?",
  options: shares,
  scenario: cases["Two of a kind"],
  conclude: (run) => ({
    answer: division(run),
    text: `In the end they got ${mbps(rate(run, 0))} and ${mbps(rate(run, 1))}. Both add the same in each round trip, but halving takes more from the larger window, so every loss that they share narrows the gap.`,
  }),
});

const farDelayMs = 80;
const nearAndFar: Scenario = withAction(race(["reno", "reno"], { schedule: "together" }), {
  type: "link",
  flow: "b",
  delayMs: farDelayMs,
});

const distance = step(charts("window", "rate"), {
  situation: (run) =>
    `Two Reno senders start together. The first has a round trip of ${ms(roundTrip(run))}, and the second of ${ms(2 * farDelayMs)}.`,
  question: "How is the link divided?",
  options: shares,
  scenario: nearAndFar,
  conclude: (run) => ({
    answer: division(run),
    text: `The near one got ${mbps(rate(run, 0))}, and the far one ${mbps(rate(run, 1))}. Reno's clock is its round trip: the near sender grows its window more often, and also sends each window sooner.`,
  }),
});

const unyielding = step(charts("rate", "queue"), {
  situation: (run) =>
    `CUBIC, Linux's default, is joined by a taut whose window was fixed by hand at ${racer(run, 1).fixedWindow} packets. That is more than the path and the queue hold together.`,
  question: "How is the link divided?",
  options: shares,
  scenario: cases["A window that never yields"],
  conclude: (run) => ({
    answer: division(run),
    text: `CUBIC was left with ${mbps(rate(run, 0))}, against ${mbps(rate(run, 1))}. Every overflow makes it give way, and the other never does. Fairness is a custom that the senders keep, and this queue does nothing to enforce it. That is why taut adapts unless you tell it not to.`,
  }),
});

export const fairness: Lesson = {
  id: "fairness",
  title: "Sharing a bottleneck",
  summary: "Why equal senders end with equal shares, and when they do not.",
  steps: [latecomer, distance, unyielding],
};

const noise = step(charts("window", "rate"), {
  situation: (run) =>
    `Reno and adaptive taut each have a radio link of ${linkRate(run)} Mbit/s. It loses ${percent(run.scenario.link?.loss ?? 0)} of packets at random, however slowly they are sent.`,
  question: "How much of its link does Reno use?",
  options: ["Less than half", "Most of it"],
  scenario: race(["reno", "adaptive"], { ...apart, link: { loss: 0.02 } }),
  conclude: (run) => ({
    answer: bucket(rate(run, 0) / linkRate(run), 0.5),
    text: `Reno delivered ${mbps(rate(run, 0))}, since it takes each loss for a full queue and halves its window. taut delivered ${mbps(rate(run, 1))}. It steers by how long its packets wait, and counts loss as congestion only if it rises with the rate.`,
  }),
});

const shortQueue = step(charts("rate", "queue"), {
  situation: (run) =>
    `CUBIC and adaptive taut each have a clean link with a deep queue, of ${queueSize(run)}.`,
  question: "Can taut fill the link without filling the queue?",
  options: ["No, the one takes the other", "Yes"],
  scenario: race(["cubic", "adaptive"], { ...apart, link: deep }),
  conclude: (run) => ({
    answer: Number(rate(run, 1) > 0.8 * rate(run, 0) && wait(run, 1) < wait(run, 0) / 4),
    text: `CUBIC delivered ${mbps(rate(run, 0))} with a wait of ${ms(wait(run, 0))}, and taut ${mbps(rate(run, 1))} with ${ms(wait(run, 1))}. Packets begin to wait as soon as the link is full, long before any is lost. A sender that watches for that can stop there.`,
  }),
});

const together = step(charts("rate", "queue"), {
  situation: () =>
    "Now adaptive taut shares one bottleneck with CUBIC, which keeps the queue full whatever taut does.",
  question: "Does taut give way until it has nothing?",
  options: ["Yes, it never sees a short queue", "No, it keeps a share"],
  scenario: race(["cubic", "adaptive"]),
  conclude: (run) => ({
    answer: bucket(rate(run, 1) / linkRate(run), 0.15),
    text: `taut got ${mbps(rate(run, 1))}, and CUBIC ${mbps(rate(run, 0))}. A sender that only watched delay would starve here. When giving way does not shorten the queue, taut concludes that the queue is another's, and competes. Its packets then wait too: ${ms(wait(run, 1))} on average.`,
  }),
});

export const signals: Lesson = {
  id: "signals",
  title: "Loss or delay as the signal",
  summary: "Telling congestion from a noisy radio, and keeping the queue short.",
  steps: [noise, shortQueue, together],
};
