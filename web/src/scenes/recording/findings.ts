// The moments of a recording that call for an explanation.

import type { MemberState } from "taut-sim";
import { packetName, whyResent } from "../../sim/describe";
import { ms } from "../../ui/format";
import type { Recorded } from "./format";
import type { RealPacket } from "./packets";
import { eventWords } from "./words";

export interface Finding {
  readonly atMs: number;
  /** When what led up to it began. */
  readonly sinceMs: number;
  readonly member: string;
  readonly title: string;
  /** As a simulated run says it. */
  readonly why: string;
  /** This run's own figures. */
  readonly evidence: string;
}

export interface Verdict extends Finding {
  readonly state: MemberState;
  /** When another replaced it. */
  untilMs: number;
}

function sentences(...all: readonly (string | false | undefined)[]): string {
  return all.filter(Boolean).join(" ");
}

export function retransmitsOf(packets: readonly RealPacket[]): Finding[] {
  return packets.flatMap((packet) => {
    const why = whyResent(packet);
    if (!why) return [];
    const { event, original, rtt, replaces } = packet;
    const { atMs, peer } = event;
    const sinceMs = original?.event.atMs ?? atMs;
    const evidence = sentences(
      original && `Packet ${replaces} had left ${ms(atMs - sinceMs)} before.`,
      rtt && `SRTT was ${ms(rtt.srttMs)}, and the RTO ${ms(rtt.rtoMs)}.`,
      original?.fate === "late" && "It was acknowledged after all, so this was not needed.",
    );
    return {
      atMs,
      sinceMs,
      member: peer,
      title: `${packetName(packet)} to ${peer}`,
      why,
      evidence,
    };
  });
}

/** What the node last knew of a member. */
interface Dossier {
  heardMs?: number;
  probe?: Recorded<"probeFailed">;
  rumour?: Recorded<"rumour">;
  verdict?: Verdict;
}

function verdictOf(
  event: Recorded<"member">,
  { heardMs, probe, rumour, verdict }: Dossier,
): Verdict {
  const { atMs, about, state, reason, restarted } = event;
  const isGrave = state === "suspect" || state === "dead";
  const evidence = sentences(
    restarted && "It has restarted.",
    reason === "probeFailed" && probe && `The probe waited ${ms(probe.elapsedMs)}.`,
    reason === "rumour" && rumour?.state === state && `The rumour came from ${rumour.peer}.`,
    verdict?.state === "suspect" && `It had been suspect for ${ms(atMs - verdict.atMs)}.`,
    isGrave && heardMs !== undefined && `Its last datagram came ${ms(atMs - heardMs)} before.`,
  );
  return {
    atMs,
    sinceMs: isGrave ? (heardMs ?? verdict?.atMs ?? atMs) : atMs,
    member: about,
    title: `${about} ${state === "left" ? "has" : "is"} ${state}`,
    why: eventWords(event),
    evidence,
    state,
    untilMs: Number.POSITIVE_INFINITY,
  };
}

/** New metadata, which leaves a member's state as it was, is not counted. */
export function verdictsOf(events: readonly Recorded[]): Verdict[] {
  const dossiers = new Map<string, Dossier>();
  const on = (member: string): Dossier => {
    const dossier = dossiers.get(member) ?? {};
    dossiers.set(member, dossier);
    return dossier;
  };
  const verdicts: Verdict[] = [];
  // The rumour that leads to a verdict has the same time, but is recorded after it.
  const rank = ({ type }: Recorded): number => Number(type === "member");
  for (const event of events.toSorted((a, b) => a.atMs - b.atMs || rank(a) - rank(b))) {
    if (event.type === "received") on(event.peer).heardMs = event.atMs;
    if (event.type === "probeFailed") on(event.about).probe = event;
    if (event.type === "rumour") on(event.about).rumour = event;
    if (event.type !== "member") continue;
    const dossier = on(event.about);
    if (dossier.verdict?.state === event.state && !event.restarted) continue;
    if (dossier.verdict) dossier.verdict.untilMs = event.atMs;
    dossier.verdict = verdictOf(event, dossier);
    verdicts.push(dossier.verdict);
  }
  return verdicts;
}
