import { expectCap, expectWhole } from "../arguments.js";
import { unwrap } from "../boundary.js";
import type { Outcome } from "../formats/events.js";
import type { NativeActor } from "./native.js";
import type { Life } from "./process.js";
import type { Party, RateChange } from "./types.js";

/** What sessions and nodes share. Each `on...` call replaces the handler before it. */
export interface Actor {
  /** Called once for each accepted reliable message. */
  onOutcome(handler: (id: number, outcome: Outcome) => void): void;
  /** Called when congestion control changes the rate to a peer: about once a round trip. */
  onRate(handler: (change: RateChange, peer: Party) => void): void;
  /** Changes the cap on the rate to each peer. 0 is none. */
  setMaxRate(mbps: number): void;
  /** From 0 to 7. Each step doubles a busy channel's share of the link. */
  setPriority(channel: number, priority: number): void;
  /** Stops deliveries, while the protocol goes on. Messages wait, and then the sender does. */
  pause(): void;
  resume(): void;
  /** Stops without waiting. The remaining outcomes are still reported. */
  abort(): void;
}

/** By `Outcome`. */
const outcomes: readonly Outcome[] = ["delivered", "dropped", "unknown"];

export function toOutcome(code: number): Outcome {
  return outcomes[code] ?? "unknown";
}

export function actorMembers(life: Life<NativeActor>): Actor {
  const { handle, around } = life;
  return {
    onOutcome(handler) {
      const guarded = life.guard("onOutcome", handler);
      unwrap(handle.get().onOutcome((id, code) => guarded(id, toOutcome(code))));
    },
    onRate(handler) {
      const report = life.deferred("onRate", handler);
      unwrap(
        handle.get().onRate((peer, change) => report(change, around.addresses.siteAt(peer).party)),
      );
    },
    setMaxRate: (mbps) => unwrap(handle.get().setMaxRate(expectCap(mbps))),
    setPriority(channel, priority) {
      expectWhole(channel, "channel", 15);
      unwrap(handle.get().setPriority(channel, expectWhole(priority, "priority", 7)));
    },
    pause(forMs?: unknown) {
      if (typeof forMs === "number") {
        throw new TypeError(
          "pause takes no time: call resume() from a timer, or freeze(forMs) to stop everything",
        );
      }
      unwrap(handle.get().pause());
    },
    resume: () => unwrap(handle.get().resume()),
    abort: () => unwrap(handle.get().abort()),
  };
}
