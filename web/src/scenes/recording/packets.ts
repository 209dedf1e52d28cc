// A recording's datagrams, with what the node later learnt of each.

import type { Named } from "../../sim/describe";
import type { Recorded } from "./format";

export interface RealPacket extends Named {
  readonly event: Recorded<"sent" | "received">;
  /** The latest estimates for its peer. */
  readonly rtt: Recorded<"rtt"> | undefined;
  /** The packet whose data it resends, if that is in the recording. */
  readonly original?: RealPacket | undefined;
  /** `late` was declared lost, and then acknowledged. */
  fate?: "acked" | "lost" | "late";
}

type Loss = Pick<Named, "cause" | "term">;

/** What one connection's events say about its later ones. */
class Connection {
  private readonly sent = new Map<number, RealPacket>();
  private readonly losses = new Map<number, Loss>();
  private rtt: Recorded<"rtt"> | undefined;
  /** The loss timer that has fired since the last ack. */
  private fired: Recorded<"timerFired"> | undefined;
  private isHandshakeOverdue = false;
  private hasWelcomed = false;

  packetOf(event: Recorded<"sent" | "received">): RealPacket {
    const { kind, number = null } = event;
    const plain = { event, kind, number, messages: [], rtt: this.rtt };
    if (event.type === "received") return plain;
    const messages = (event.messages ?? []).map((message) => ({ message }));
    const packet = { ...plain, messages, ...this.whyRepeated(event) };
    if (number !== null) this.sent.set(number, packet);
    return packet;
  }

  learn(event: Recorded): void {
    if (event.type === "rtt") {
      this.rtt = event;
    } else if (event.type === "timerFired") {
      if (event.timer === "handshake") this.isHandshakeOverdue = true;
      else this.fired = event;
    } else if (event.type === "peer") {
      this.isHandshakeOverdue = false;
      this.hasWelcomed = false;
    } else if (event.type === "lost") {
      const timer = event.cause === "timeout" ? "retransmit" : "reorder";
      const term = this.fired?.timer === timer ? this.fired.term : undefined;
      this.losses.set(event.number, { cause: event.cause, term });
      this.settle(event.number, "lost");
    } else if (event.type === "acked") {
      this.fired = undefined;
      this.settle(event.number, event.spurious ? "late" : "acked");
    }
  }

  private settle(number: number, fate: RealPacket["fate"]): void {
    const packet = this.sent.get(number);
    if (packet) packet.fate = fate;
  }

  private whyRepeated({ kind, replaces }: Recorded<"sent">): Partial<RealPacket> {
    if (replaces !== undefined) {
      const loss = this.losses.get(replaces) ?? { repeat: "unexplained" as const };
      return { ...loss, replaces, original: this.sent.get(replaces) };
    }
    if (kind !== "hello" && kind !== "welcome") return {};
    const [isOverdue, isSecond] = [this.isHandshakeOverdue, kind === "welcome" && this.hasWelcomed];
    this.isHandshakeOverdue = false;
    this.hasWelcomed ||= kind === "welcome";
    if (isOverdue) return { repeat: "unanswered" };
    return isSecond ? { repeat: "askedAgain" } : {};
  }
}

export function packetsOf(events: readonly Recorded[]): RealPacket[] {
  const connections = new Map<string, Connection>();
  const packets: RealPacket[] = [];
  for (const event of events) {
    if (!("peer" in event)) continue;
    const connection = connections.get(event.peer) ?? new Connection();
    connections.set(event.peer, connection);
    if (event.type === "sent" || event.type === "received")
      packets.push(connection.packetOf(event));
    else connection.learn(event);
  }
  return packets;
}
