// What the page says of each exercise, and the code that it starts with.

import type { ExerciseId } from "./checker/exercise";
import { detectorRules, workload } from "./checker/exercises";

export interface Brief {
  readonly tab: string;
  readonly path: string;
  readonly title: string;
  readonly lead: string;
  /** The trial that is drawn on arrival. */
  readonly opening: string;
  readonly starter: string;
  readonly reference: readonly (readonly [string, string])[];
}

const surroundings = [
  [
    "setTimeout, setInterval",
    "With clearTimeout and clearInterval, as usual, but in simulated time.",
  ],
  ["Date.now(), Math.random()", "The simulated clock in ms, and draws that follow the seed."],
  ["console.log(…)", "Prints under the checker and among the events, for the run that is drawn."],
] as const;

const transferStarter = `// The link may lose, repeat, reorder and damage packets.
// This code hopes that it will not. Press Check, and mend what breaks.

function sender(net) {
  return {
    // The application has a message to send: a Uint8Array.
    onMessage(message) {
      net.send([...message], "data");
    },
    // A packet has come from the receiver.
    onPacket(packet) {},
  };
}

function receiver(net) {
  return {
    // A packet has come from the sender.
    onPacket(packet) {
      net.deliver(packet);
    },
  };
}
`;

const detectorStarter = `// Every node runs this. All start by holding the others alive.
// It is quick to accuse. Press Check, and mend what breaks.

function detector(net) {
  const heardAt = new Map(net.peers.map((peer) => [peer, Date.now()]));

  setInterval(() => {
    for (const peer of net.peers) {
      net.send(peer, [], "beat");
      if (Date.now() - heardAt.get(peer) > 600) net.dead(peer);
    }
  }, 250);

  return {
    onPacket(from, packet) {
      heardAt.set(from, Date.now());
    },
  };
}
`;

export const briefs: Readonly<Record<ExerciseId, Brief>> = {
  transfer: {
    tab: "Sender and receiver",
    path: "#/write",
    title: "Write a reliable transport",
    lead:
      `Carry ${workload.messages} messages over a bad link, each once, in order and intact. ` +
      "The checker tries your code on many seeds, and opens the moment at which it first breaks a promise.",
    opening: "loss",
    starter: transferStarter,
    reference: [
      [
        "sender(net), receiver(net)",
        "Your two functions. Each end runs its own copy of the code, so they share only the link.",
      ],
      [
        "onMessage(message)",
        `The sender's. It gets ${workload.bytes} random bytes every ${1000 / workload.perSecond} ms, ready or not, so keep a queue.`,
      ],
      ["onPacket(packet)", "Both ends'. It gets a Uint8Array, which may have a bit flipped."],
      [
        "net.send(packet, label)",
        "Sends a Uint8Array or an array of up to 1,200 numbers from 0 to 255. The label is optional, and only for the diagram.",
      ],
      ["net.deliver(message)", "The receiver's. Hands a message to the application."],
      ...surroundings,
    ],
  },
  detector: {
    tab: "Failure detector",
    path: "#/write/detector",
    title: "Write a failure detector",
    lead:
      `One of ${detectorRules.nodes.length} nodes will crash. All the others must notice, and accuse nobody else. ` +
      "taut's SWIM meets the same faults, and is scored beside you for speed and for bytes.",
    opening: "crash",
    starter: detectorStarter,
    reference: [
      ["detector(net)", "Your function. Each node runs its own copy, anew after a restart."],
      ["net.name, net.peers", "This node's name, and an array of the others'."],
      ["onPacket(from, packet)", "It gets the sender's name and a Uint8Array."],
      [
        "net.send(to, packet, label)",
        "Sends a Uint8Array or an array of up to 1,200 numbers from 0 to 255. The label is optional, and only for the diagram.",
      ],
      ["net.dead(name), net.alive(name)", "Say what this node now believes."],
      ...surroundings,
    ],
  },
};
