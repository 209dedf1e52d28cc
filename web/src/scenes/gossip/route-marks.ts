import { line, pairs } from "d3";
import type { Scenario } from "taut-sim";
import type { Animate, Svg } from "../../charts/figure";
import { reshaper } from "../../charts/layers";
import type { Key } from "../../charts/legend";
import type { MeshState } from "./beliefs";
import { meshFlows, wayOf } from "./messages";
import type { Ring } from "./ring";
import { founders } from "./roster";

export const routeKey: Key = { label: "route", look: { tone: "tcp", area: true } };
export const reachKey: Key = { label: "in range", look: { tone: "alive", line: "plain" } };

/** Who hears whom, or nothing if all hear all. */
export function neighbours(scenario: Scenario): readonly (readonly string[])[] {
  const { topology = "full" } = scenario.mesh ?? {};
  const [first = "", ...rest] = founders(scenario);
  if (topology === "full") return [];
  if (topology === "star") return rest.map((name) => [first, name]);
  if (topology === "chain") return pairs([first, ...rest]);
  return topology === "ring" ? pairs([first, ...rest, first]) : topology;
}

/** A broad band under the packets, along the way that each flow is now sent. */
export function drawRoutes(svg: Svg, scenario: Scenario, state: MeshState, ring: Ring): Animate {
  const through = (names: readonly string[]): string =>
    line().digits(1)(names.map((name) => [...ring.at(state.place(name))])) ?? "";
  svg
    .append("path")
    .attr("class", "stroke tone-alive")
    .attr("d", neighbours(scenario).map(through).join(""));
  const setShape = reshaper(svg.append("path").attr("class", "stroke route tone-tcp"));
  const flows = meshFlows(scenario);
  return () => setShape(flows.map((flow) => through(wayOf(flow, state))).join(""));
}
