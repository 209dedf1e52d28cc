import type { Flow, Scenario, TcpTransport } from "taut-sim";
import type { Look } from "../charts/marks";
import { isTcp, isTuned, tautSettings } from "./scenario";

/** How a flow is named and drawn everywhere on the page. */
export interface Identity {
  readonly name: string;
  readonly label: string;
  readonly isTcp: boolean;
  readonly look: Look & Required<Pick<Look, "shape">>;
}

export const looks = {
  taut: { tone: "taut", shape: "circle", line: "plain" },
  repair: { tone: "repair", shape: "diamond", line: "dotted" },
  tcp: { tone: "tcp", shape: "square", line: "dashed" },
  tuned: { tone: "tuned", shape: "triangle", line: "dash-dot" },
} as const;

export function controllerName({ congestion = "cubic" }: TcpTransport): string {
  return congestion === "reno" ? "Reno" : congestion.toUpperCase();
}

type Kind = Pick<Identity, "label" | "look">;

const others: Readonly<Record<string, Kind>> = {
  stopAndWait: { label: "Stop-and-wait", look: looks.tuned },
  goBackN: { label: "Go-Back-N", look: { tone: "enet", shape: "star", line: "dash-dot" } },
  selectiveRepeat: { label: "Selective Repeat", look: looks.repair },
  custom: { label: "Your protocol", look: looks.taut },
};

function kindOf(flow: Flow): Kind {
  if (isTuned(flow)) return { label: "Tuned TCP model", look: looks.tuned };
  if (isTcp(flow)) return { label: "TCP model", look: looks.tcp };
  if (tautSettings(flow).redundancy) return { label: "taut with repair", look: looks.repair };
  return others[flow.transport?.type ?? ""] ?? { label: "taut", look: looks.taut };
}

/** A flow's own name joins its label only where two flows are of one kind. */
export function identify(flow: Flow, scenario: Scenario): Identity {
  const { label, look } = kindOf(flow);
  const name = flow.name ?? "";
  const alike = (scenario.flows ?? []).filter((other) => kindOf(other).label === label);
  return { name, label: alike.length > 1 ? `${label}: ${name}` : label, look, isTcp: isTcp(flow) };
}
