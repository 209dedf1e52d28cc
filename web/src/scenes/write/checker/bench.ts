import type { SimNet, Socket } from "taut-sim";
import type { Breach, Outcome, Story, TimerRun } from "./exercise";
import { limits } from "./limits";
import { type Fault, faultOf, type Guest, type GuestSetup, Sandbox } from "./sandbox";

/** What an exercise does about the requests of one guest. */
export interface Effects {
  addressOf(name: string): string;
  sent?(packet: Uint8Array): void;
  deliver?(message: Uint8Array): void;
  believe?(about: string, isAlive: boolean): void;
}

/** The most packets in a run, and the promise that more would break. */
export interface PacketLimit {
  readonly most: number;
  readonly promise: string;
}

const headerBytes = 28;
const longestTimerMs = 24 * 3600e3;

function toBytes(value: unknown): Uint8Array | undefined {
  const isBytes = Array.isArray(value) && value.every((byte) => typeof byte === "number");
  return isBytes && value.length <= limits.packetBytes ? Uint8Array.from(value) : undefined;
}

/** One run of a student's code: it joins guests to sockets, and keeps the first broken promise. */
export class Bench {
  breach: Breach | undefined;
  /** Whether the run cannot go on. */
  isOver = false;
  readonly printed: Story["printed"][number][] = [];
  readonly timers: TimerRun[] = [];
  private sandbox: Sandbox | undefined;
  private timersSet = 0;
  private packets = 0;

  constructor(
    readonly net: SimNet,
    private readonly packetLimit: PacketLimit,
  ) {}

  async load(code: string): Promise<void> {
    const onFault = (fault: Fault): void => this.abandon("runs", fault);
    this.sandbox = await Sandbox.open(code, () => this.net.nowMs, onFault);
  }

  /** Notes a broken promise, unless there was one before. */
  broke(promise: string, { text, line }: Fault, atMs = this.net.nowMs): void {
    if (this.breach) return;
    this.breach = { promise, atMs, text, line };
    if (atMs === this.net.nowMs) this.net.note(`Broken promise: ${text}`);
  }

  /** The same, and the code runs no more. */
  abandon(promise: string, fault: Fault): void {
    this.broke(promise, fault);
    this.isOver = true;
    this.sandbox?.stop();
  }

  /** Starts one life of the code on a socket. */
  start(socket: Socket, setup: GuestSetup, effects: Effects): Guest {
    let guest: Guest | undefined;
    const timers = this.timersOf(socket, (id) => guest?.("timer", id));
    const host = ([what, first, second, third]: readonly unknown[]): number | undefined => {
      const peer = setup.peers.find((name) => name === first);
      const bytes = toBytes(what === "send" ? second : first);
      if (what === "random") return socket.random();
      if (what === "send" && peer && bytes) this.send(socket, peer, bytes, String(third), effects);
      else if (what === "deliver" && bytes && effects.deliver) effects.deliver(bytes);
      else if (what === "believe" && peer && effects.believe)
        effects.believe(peer, second === true);
      else if (what === "setTimer") timers.set(Number(first), Number(second));
      else if (what === "stopTimer") timers.stop(Number(first));
      else if (what === "print") this.print(socket, String(first));
      else if (what === "threw") this.abandon("runs", faultOf(String(first), String(second)));
      else this.abandon("runs", { text: "The code has changed a built-in that net depends on." });
      return undefined;
    };
    guest = this.sandbox?.start(setup, host);
    return guest ?? (() => {});
  }

  /** Packets and their bytes so far. */
  traffic(): Pick<Outcome, "packets" | "bytes"> {
    const { datagrams, bytes } = this.net.stats();
    return { packets: datagrams, bytes: bytes + headerBytes * datagrams };
  }

  close(): void {
    this.sandbox?.close();
    this.net.dispose();
  }

  private send(from: Socket, to: string, packet: Uint8Array, label: string, effects: Effects) {
    const { most, promise } = this.packetLimit;
    if (++this.packets > most) {
      this.abandon(promise, { text: `More than ${most.toLocaleString("en")} packets were sent.` });
      return;
    }
    effects.sent?.(packet);
    from.send(effects.addressOf(to), packet, { label });
  }

  private print({ name }: Socket, text: string): void {
    if (this.printed.length >= limits.printedLines) return;
    this.printed.push({ atMs: this.net.nowMs, node: name, text });
  }

  private timersOf(socket: Socket, fire: (id: number) => void) {
    const running = new Map<number, { run: TimerRun; cancel(): void }>();
    const stop = (id: number): void => {
      const timer = running.get(id);
      running.delete(id);
      timer?.cancel();
      if (timer) timer.run.toMs = this.net.nowMs;
    };
    const set = (id: number, wantedMs: number): void => {
      if (++this.timersSet > limits.timers) {
        const text = `More than ${limits.timers.toLocaleString("en")} timers were set.`;
        this.abandon("runs", { text });
        return;
      }
      const ms = wantedMs > 0 ? Math.min(wantedMs, longestTimerMs) : 0;
      const { nowMs } = this.net;
      const run = { node: socket.name, fromMs: nowMs, toMs: nowMs + ms, fired: false };
      const cancel = socket.setTimeout(() => {
        stop(id);
        run.fired = true;
        fire(id);
      }, ms);
      running.set(id, { run, cancel });
      this.timers.push(run);
    };
    return { set, stop };
  }
}
