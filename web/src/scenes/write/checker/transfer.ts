// One run of a student's sender and receiver: the applications at both ends, and their judge.

import type { SimNet, Socket } from "taut-sim";
import type { Bench } from "./bench";
import type { Story } from "./exercise";
import { dueMs, type TransferTrial, transferRules, workload } from "./exercises";

export type Played = Pick<Story, "tookMs" | "packets" | "bytes" | "falseAlarms"> &
  Partial<Pick<Story, "carried" | "deliveredMs">>;

/** A scenario's flow has these, so with the same seed both meet the same luck. */
function addressOf(name: string): string {
  return name === "sender" ? "10.0.0.1:7000" : "10.0.0.2:7000";
}

/** How long after the last sign of life a stall is shown, so that what did not happen is in view. */
const stallShownMs = 400;

function asText(bytes: Uint8Array): string {
  return String.fromCharCode(...bytes);
}

/** Random, so that the receiver can learn them only from the network. */
function makeMessages(net: SimNet): Uint8Array[] {
  return Array.from({ length: workload.messages }, () =>
    Uint8Array.from({ length: workload.bytes }, () => 256 * net.random()),
  );
}

function describeStranger(got: Uint8Array, expected: Uint8Array | undefined, next: number): string {
  const start = "The receiver delivered bytes that were never sent";
  if (!expected) return `${start}, after the last message.`;
  if (got.length !== expected.length) {
    return `${start}: ${got.length} bytes, where message ${next} has ${expected.length}.`;
  }
  const wrong = got.filter((byte, place) => byte !== expected[place]).length;
  return wrong === 1
    ? `The receiver delivered message ${next} with one byte changed.`
    : `${start}.`;
}

/** The receiving application. */
class Judge {
  readonly deliveredMs: number[] = [];
  private readonly texts: readonly string[];

  constructor(
    private readonly bench: Bench,
    private readonly receiver: Socket,
    private readonly messages: readonly Uint8Array[],
  ) {
    this.texts = messages.map(asText);
  }

  get isDone(): boolean {
    return this.deliveredMs.length === this.messages.length;
  }

  foundIn(packet: Uint8Array): number[] {
    const whole = asText(packet);
    return this.texts.flatMap((text, message) => (whole.includes(text) ? [message] : []));
  }

  deliver(bytes: Uint8Array): void {
    const next = this.deliveredMs.length;
    const message = this.texts.indexOf(asText(bytes));
    const start = `The receiver delivered message ${message}`;
    if (message === next) {
      this.deliveredMs.push(this.bench.net.nowMs);
      this.receiver.note(`Delivers message ${message}.`);
    } else if (message < 0) {
      this.bench.abandon("intact", { text: describeStranger(bytes, this.messages[next], next) });
    } else if (message < next) {
      this.bench.abandon("once", { text: `${start} a second time.` });
    } else {
      this.bench.abandon("order", { text: `${start} before message ${next}.` });
    }
  }
}

function awaitDeliveries(bench: Bench, judge: Judge): void {
  if (bench.net.advanceUntil(() => bench.isOver || judge.isDone, transferRules.deadlineMs)) return;
  const next = judge.deliveredMs.length;
  const stalledMs = Math.max(judge.deliveredMs.at(-1) ?? 0, dueMs(next));
  bench.broke(
    "complete",
    { text: `Message ${next} was never delivered.` },
    stalledMs + stallShownMs,
  );
}

function awaitSilence(bench: Bench, lastSentMs: () => number): void {
  const { net } = bench;
  const doneMs = net.nowMs;
  const lingers = (): boolean => lastSentMs() > doneMs + transferRules.lingerMs;
  let heardMs: number;
  do {
    heardMs = Math.max(lastSentMs(), doneMs);
    const leftMs = Math.max(0, heardMs + transferRules.silenceMs - net.nowMs);
    net.advanceUntil(() => bench.isOver || lingers(), leftMs);
  } while (lastSentMs() > heardMs && !bench.isOver && !lingers());
  if (!lingers()) return;
  bench.broke("quiet", { text: "Packets were still being sent a minute after the last delivery." });
}

export function playTransfer(bench: Bench, trial: TransferTrial, isTold: boolean): Played {
  const { net } = bench;
  const sender = net.socket(addressOf("sender"), { name: "sender" });
  const receiver = net.socket(addressOf("receiver"), { name: "receiver" });
  const messages = makeMessages(net);
  const judge = new Judge(bench, receiver, messages);
  const carried: number[][] = [];
  let lastSentMs = 0;
  const sent = (packet: Uint8Array): void => {
    lastSentMs = net.nowMs;
    if (isTold) carried.push(judge.foundIn(packet));
  };

  if (trial.outage) {
    net.setTimeout(() => net.setDefaultLink({ ...trial.link, loss: 1 }), trial.outage.fromMs);
    net.setTimeout(() => net.setDefaultLink(trial.link), trial.outage.toMs);
  }
  const near = bench.start(
    sender,
    {
      role: "sender",
      name: "sender",
      peers: ["receiver"],
      handlerNames: ["onMessage", "onPacket"],
    },
    { addressOf, sent },
  );
  const far = bench.start(
    receiver,
    { role: "receiver", name: "receiver", peers: ["sender"], handlerNames: ["onPacket"] },
    { addressOf, sent, deliver: (bytes) => judge.deliver(bytes) },
  );
  sender.onMessage((_, { payload }) => near("onPacket", [...payload]));
  receiver.onMessage((_, { payload }) => far("onPacket", [...payload]));
  messages.forEach((message, index) => {
    net.setTimeout(() => {
      sender.note(`Is given message ${index}.`);
      near("onMessage", [...message]);
    }, dueMs(index));
  });

  awaitDeliveries(bench, judge);
  if (!bench.breach) awaitSilence(bench, () => lastSentMs);
  const { deliveredMs } = judge;
  const tookMs = judge.isDone ? deliveredMs.at(-1) : undefined;
  return { ...bench.traffic(), tookMs, falseAlarms: 0, carried, deliveredMs };
}
