import type { Flow, Scenario } from "taut-sim";
import { isTextbook } from "../sim/scenario";

/** Whether the chase can show a scenario: two streams, sent in step, and slow enough to follow. */
export function suitsChase({ flows = [], mesh }: Scenario): boolean {
  const paces = flows.map(({ workload }) =>
    workload.type === "stream" ? (workload.perSecond ?? 0) : Number.NaN,
  );
  return !mesh && paces.length === 2 && paces[0] === paces[1] && (paces[0] ?? 0) <= 200;
}

export const mostTextbookMessages = 64;

/** Whether the textbook scene can show a scenario: one or two short transfers, one way. */
export function suitsTextbook({ flows = [], mesh }: Scenario): boolean {
  const isShort = ({ workload: { type, messages }, copies = 1, over }: Flow): boolean =>
    type !== "requestReply" &&
    (messages || Infinity) <= mostTextbookMessages &&
    copies === 1 &&
    !over;
  return !mesh && flows.length <= 2 && flows.every(isShort);
}

/** The scene for a scenario file: the present one, if it can show it. */
export function sceneFor(scenario: Scenario, present: string): string {
  if (scenario.mesh) return "gossip";
  if (present === "trade" || (present === "chase" && suitsChase(scenario))) return present;
  if (scenario.flows?.some(isTextbook) && suitsTextbook(scenario)) return "textbook";
  const isShared = (scenario.shared ?? "none") !== "none";
  return isShared || scenario.sampleMs ? "congestion" : "retransmits";
}

export function refuseMesh({ mesh }: Scenario): void {
  if (mesh) throw new Error("a scenario with a mesh belongs in the gossip scene");
}
