import { element } from "../ui/dom";

interface Entry {
  readonly meaning: string;
  /** The id of the lesson that teaches it. */
  readonly lesson?: string;
}

const entries = {
  "p50, p99": {
    meaning: "The latency that half of the messages, or 99 in 100, did not exceed.",
  },
  "Loss, delay": {
    meaning: "Both apply in each direction, so a round trip takes twice the delay.",
    lesson: "loss",
  },
  Fades: { meaning: "The same average loss, coming as short outages and not packet by packet." },
  "RTT, SRTT, RTO": {
    meaning:
      "A round trip's time; its smoothed average; and how long a sender waits for an ack before it sends again.",
    lesson: "rtt",
  },
  Floor: {
    meaning: "The shortest that a timeout may be, however quick the link.",
    lesson: "floor",
  },
  Window: { meaning: "How many packets may be on their way unacknowledged.", lesson: "window" },
  Class: {
    meaning:
      "2 delivers every message in order. 1 delivers every message as it comes. 0 never sends one again.",
    lesson: "blocking",
  },
  Repair: {
    meaning: "Extra packets from which a receiver rebuilds a lost one, with no round trip.",
    lesson: "repair",
  },
  "Tuned TCP": {
    meaning: "Linux TCP with its floor lowered to 8 ms, and no backoff while little is in flight.",
  },
  "Stop-and-wait": {
    meaning: "Sends one packet, and the next only when that one is acknowledged.",
    lesson: "stop-and-wait",
  },
  "Go-Back-N": {
    meaning:
      "Its receiver keeps nothing out of order, and acks the last packet in order. One timer resends the whole window.",
    lesson: "go-back-n",
  },
  "Selective Repeat": {
    meaning:
      "Its receiver buffers what comes early, and acks each packet. Each has a timer of its own.",
    lesson: "go-back-n",
  },
  Numbers: {
    meaning: "How many sequence numbers there are before they start again from 0.",
    lesson: "numbers",
  },
  "pkt 1 (m5)": {
    meaning: "A packet with the number 1, which carries the application's message 5.",
  },
  Utilisation: {
    meaning: "The share of the time until the last ack in which the link sent something new.",
    lesson: "stop-and-wait",
  },
  Bottleneck: {
    meaning:
      "The slowest link of a path. What it cannot send yet waits in its queue, or is lost if that is full.",
    lesson: "sawtooth",
  },
  "Reno, CUBIC": {
    meaning:
      "TCP's classic controller, and Linux's default. Both grow the window until a packet is lost, and then cut it.",
    lesson: "sawtooth",
  },
  BBR: {
    meaning: "A TCP controller that sends at the rate at which it has seen packets delivered.",
  },
  "Adaptive, fixed": {
    meaning:
      "By default taut steers by delivery rate and queueing delay. Given a window, it keeps to that instead.",
    lesson: "signals",
  },
  "Jain's index": {
    meaning:
      "How evenly flows share: 1 if their rates are equal, and 1/n if one of n has everything.",
    lesson: "fairness",
  },
  Route: {
    meaning:
      "The way that a node's messages take: direct, or through other members, which relay them.",
    lesson: "routing",
  },
  Probe: {
    meaning: "Asks a node whether it is there. An indirect probe has other nodes ask.",
    lesson: "suspicion",
  },
  Rumour: { meaning: "News about a node, which each hearer passes on a few times." },
  Suspect: {
    meaning: "A node that answered no probe. It is declared dead unless it objects in time.",
    lesson: "suspicion",
  },
  "Cut off, heal": {
    meaning: "A partition lets no packet pass between its sides, until it is healed.",
    lesson: "partition",
  },
  Seed: { meaning: "Fixes every chance event. The same scenario and seed give the same run." },
} as const satisfies Record<string, Entry>;

export type Word = keyof typeof entries;

function define(word: Word): HTMLElement[] {
  const { meaning, lesson }: Entry = entries[word];
  const more = lesson
    ? [element("a", { href: `#/lessons/${lesson}`, "aria-label": `Lesson: ${word}` }, "Lesson")]
    : [];
  return [element("dt", {}, word), element("dd", {}, `${meaning} `, ...more)];
}

/** What a scene's terms mean, for someone who has not been through the lessons. */
export function glossary(words: readonly Word[]): HTMLElement {
  return element(
    "details",
    { class: "card glossary" },
    element("summary", {}, "What the words mean"),
    element("dl", {}, ...[...words, "Seed" as const].flatMap(define)),
  );
}
