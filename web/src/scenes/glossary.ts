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
