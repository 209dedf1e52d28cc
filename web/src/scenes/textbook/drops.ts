import type { Action, Scenario } from "taut-sim";
import { withAction, withoutActions } from "../../sim/scenario";
import type { Arrow } from "./arrows";

function keyOf(action: Action): string | undefined {
  if (action.type !== "drop" || "packet" in action) return undefined;
  return ["message" in action ? `m${action.message}` : action.from, action.nth].join();
}

function isDropOf({ drops, packet }: Arrow): (action: Action) => boolean {
  return (action) =>
    (action.flow ?? packet.flow) === packet.flow &&
    drops.some((drop) => keyOf(drop) === keyOf(action));
}

export function isDroppedByHand({ actions = [] }: Scenario, arrow: Arrow): boolean {
  return actions.some(isDropOf(arrow));
}

/** Loses a packet that arrives, or spares one that was lost this way. */
export function withDropToggled(scenario: Scenario, arrow: Arrow): Scenario {
  if (isDroppedByHand(scenario, arrow)) return withoutActions(scenario, isDropOf(arrow));
  const [drop] = arrow.drops;
  return drop && arrow.packet.arrivesMs !== null ? withAction(scenario, drop) : scenario;
}
