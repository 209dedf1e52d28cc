// The homework. docs/teaching.md has the answers, which a test holds against these runs.

import type { Scenario } from "taut-sim";
import { race } from "../scenes/congestion/setup";
import { lose, loseAck, sideBySide } from "../scenes/textbook/setup";
import { withLink } from "../sim/scenario";

export interface Exercise {
  readonly title: string;
  readonly ask: string;
  readonly scene: string;
  readonly scenario: Scenario;
}

const pipelined = ["goBackN", "selectiveRepeat"] as const;
const sizes = "With its headers a packet is 1,000 B; leave out the time to send an ack.";

export const exercises: readonly Exercise[] = [
  {
    title: "A long link",
    ask: `When does each protocol deliver its last message? What is the smallest window that would keep the link busy? ${sizes}`,
    scene: "textbook",
    scenario: withLink(
      sideBySide(["stopAndWait", "goBackN"], { windowPackets: 3, messages: 6, timeoutMs: 150 }),
      { delayMs: 40 },
    ),
  },
  {
    title: "Two losses",
    ask: `Draw both diagrams. Which packets does each sender send again? ${sizes}`,
    scene: "textbook",
    scenario: sideBySide(pipelined, {}, lose(1), lose(6)),
  },
  {
    title: "Six numbers",
    ask: "Does either application get a wrong message, and if so which, in place of which? What is each protocol's largest safe window?",
    scene: "textbook",
    scenario: sideBySide(pipelined, { sequenceSpace: 6 }, ...[1, 2, 3, 4].map(loseAck)),
  },
  {
    title: "The size of the sawtooth",
    ask: "Between which two sizes will Reno's window swing, in kB? What is the longest that a packet waits in the queue?",
    scene: "congestion",
    scenario: race(["reno"], { link: { rateMbps: 5, delayMs: 40 } }),
  },
  {
    title: "Reno on a radio",
    ask: "Estimate Reno's rate as 1.22 × 1,448 B / (RTT × √loss). Would a link twice as fast help? Try it once you have seen the results.",
    scene: "congestion",
    scenario: race(["reno"], { link: { loss: 0.01 } }),
  },
  {
    title: "Slow or dead?",
    ask: "Each of two healthy nodes stalls once. Which is suspected, and which is declared dead? Which setting would spare it, and at what cost?",
    scene: "gossip",
    scenario: {
      durationMs: 20_000,
      warmupMs: 2000,
      mesh: { nodes: 5 },
      actions: [
        { type: "pause", atMs: 3000, node: "n2", forMs: 2000 },
        { type: "pause", atMs: 8000, node: "n4", forMs: 8000 },
      ],
    },
  },
];
