import type { Scenario } from "taut-sim";

/** Whether the chase can show a scenario: two streams, sent in step, and slow enough to follow. */
export function suitsChase({ flows = [], mesh }: Scenario): boolean {
  const paces = flows.map(({ workload }) =>
    workload.type === "stream" ? (workload.perSecond ?? 0) : Number.NaN,
  );
  return !mesh && paces.length === 2 && paces[0] === paces[1] && (paces[0] ?? 0) <= 200;
}

/** The scene for a scenario file: the present one, if it can show it. */
export function sceneFor(scenario: Scenario, present: string): string {
  if (scenario.mesh) return "gossip";
  if (present === "trade" || (present === "chase" && suitsChase(scenario))) return present;
  return "retransmits";
}

export function refuseMesh({ mesh }: Scenario): void {
  if (mesh) throw new Error("a scenario with a mesh belongs in the gossip scene");
}
