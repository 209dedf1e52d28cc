// A recording in words. Whatever a simulated run has too is said by sim/describe.ts.

import { describe, packetName, whyResent } from "../../sim/describe";
import { count, ms } from "../../ui/format";
import type { Recorded, Recording } from "./format";
import type { RealPacket } from "./packets";

export const healthCauses: Record<Recorded<"health">["cause"], string> = {
  probeAnswered: "a probe was answered",
  helpersSilent: "no helper reported back, so the fault may be here",
  accused: "it was itself suspected",
  stalled: "it ran long after it was due to",
};

const fates: Record<NonNullable<RealPacket["fate"]>, string> = {
  acked: "This one is acknowledged.",
  lost: "This one is declared lost.",
  late: "This one is declared lost, and then acknowledged after all.",
};

export function packetWords(packet: RealPacket): string {
  const { type, peer, bytes } = packet.event;
  if (type === "received") return `Gets ${packetName(packet)} from ${peer}, ${bytes} B.`;
  const sent = `Sends ${packetName(packet)} to ${peer}, ${bytes} B.`;
  return [sent, whyResent(packet), packet.fate && fates[packet.fate]].filter(Boolean).join(" ");
}

export function eventWords(event: Exclude<Recorded, { type: "sent" | "received" }>): string {
  switch (event.type) {
    case "probeFailed":
      return `Gives up a probe of ${event.about} after ${ms(event.elapsedMs)}.`;
    case "rumour":
      return `Hears from ${event.peer} that ${event.about} is ${event.state}.`;
    case "health":
      return `Now waits ${event.slowdown}× as long for probes: ${healthCauses[event.cause]}.`;
    case "end":
      return "The recording ends.";
    default:
      return describe(event) ?? "";
  }
}

function start({ startedUnixMs }: Recording): string {
  if (startedUnixMs === undefined) return "";
  return `, from ${new Date(startedUnixMs).toISOString().replace("T", " ").replace("Z", " UTC")}`;
}

function omission({ omitted, verdictsOmitted, wholeAfterMs }: Recording): string | undefined {
  if (!omitted) return undefined;
  const kept = verdictsOmitted ? "only the latest verdicts" : "the verdicts alone";
  return (
    `Its beginning was dropped to keep it small (${count(omitted, "event")}): ` +
    `from before ${ms(wholeAfterMs)} it has ${kept}.`
  );
}

export function summary(recording: Recording): string {
  const last = recording.events.at(-1);
  return [
    `Node ${recording.node} at ${recording.address}, for ${ms(last?.atMs ?? 0)}${start(recording)}.`,
    omission(recording),
    recording.unknown > 0 &&
      `This page leaves out ${count(recording.unknown, "event")} of unknown type.`,
    last?.type !== "end" &&
      "It breaks off at its end: the node was killed or is still running, or the file was cut short.",
  ]
    .filter(Boolean)
    .join(" ");
}
