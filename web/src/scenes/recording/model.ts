import type { LogLine } from "../../ui/event-log";
import type { Stretch } from "../retransmits/stretch";
import { type Finding, retransmitsOf, type Verdict, verdictsOf } from "./findings";
import type { Recorded, Recording } from "./format";
import { packetsOf, type RealPacket } from "./packets";
import { eventWords, packetWords } from "./words";

/** A recording, as the things that are drawn and said of it. */
export interface RealRun {
  readonly recording: Recording;
  readonly whole: Stretch;
  /** In order of name. */
  readonly members: readonly string[];
  readonly packets: readonly RealPacket[];
  readonly retransmits: readonly Finding[];
  readonly verdicts: readonly Verdict[];
  readonly log: readonly LogLine[];
}

/** Until a node knows who is at an address, it records the address. */
function withNames(events: readonly Recorded[]): Recorded[] {
  const names = new Map<string, string>();
  const named = events.toReversed().map((event) => {
    if (event.type === "member") names.set(event.address, event.about);
    const peer = "peer" in event && names.get(event.peer);
    return peer ? { ...event, peer } : event;
  });
  return named.reverse();
}

function memberOf(event: Recorded): string | undefined {
  if (event.type === "member") return event.about;
  return "peer" in event ? event.peer : undefined;
}

/** Few lines are ever read, so their words are made when they are. */
class Line<Subject> implements LogLine {
  constructor(
    readonly time: number,
    readonly source: string,
    private readonly subject: Subject,
    private readonly words: (subject: Subject) => string,
  ) {}

  get text(): string {
    return this.words(this.subject);
  }
}

function logOf({ node, events }: Recording, packets: readonly RealPacket[]): LogLine[] {
  let next = 0;
  return events.flatMap((event): LogLine | [] => {
    const peer = event.type !== "member" && "peer" in event ? `, with ${event.peer}` : "";
    if (event.type !== "sent" && event.type !== "received") {
      return new Line(event.atMs, node + peer, event, eventWords);
    }
    const packet = packets[next++];
    return packet ? new Line(event.atMs, node + peer, packet, packetWords) : [];
  });
}

export function realRun(read: Recording): RealRun {
  const events = withNames(read.events);
  const recording = { ...read, events };
  const packets = packetsOf(events);
  const start = read.verdictsOmitted ? (events[0]?.atMs ?? 0) : 0;
  const members = new Set(events.flatMap((event) => memberOf(event) ?? []));
  members.delete(read.node);
  return {
    recording,
    whole: { start, end: Math.max(start + 1, events.at(-1)?.atMs ?? 0) },
    members: [...members].sort(new Intl.Collator("en", { numeric: true }).compare),
    packets,
    retransmits: retransmitsOf(packets),
    verdicts: verdictsOf(events),
    log: logOf(recording, packets),
  };
}

/** What a reader most likely came for. */
export function firstSight({ verdicts, retransmits }: RealRun): Finding | undefined {
  const grave = verdicts.findLast(({ state }) => state === "suspect" || state === "dead");
  return grave ?? retransmits.at(-1) ?? verdicts.at(-1);
}

/** How much time to show, so that what led up to a finding is in sight. */
export function spanFor({ atMs, sinceMs }: Finding): number {
  return atMs > sinceMs ? Math.max(10, 1.6 * (atMs - sinceMs)) : 300;
}
