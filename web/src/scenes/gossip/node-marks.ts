import { select } from "d3";
import type { Belief } from "taut-sim";
import type { Animate, Svg } from "../../charts/figure";
import type { Key } from "../../charts/legend";
import { shapePath, translate } from "../../charts/marks";
import { type MeshState, reputation } from "./beliefs";
import type { Ring } from "./ring";

export interface Picking {
  selected(): string;
  select(name: string): void;
}

export const beliefKeys = {
  alive: { label: "held alive", look: { tone: "alive", shape: "circle" } },
  suspect: { label: "suspected", look: { tone: "suspect", shape: "diamond" } },
  dead: { label: "declared dead", look: { tone: "ink", shape: "square" } },
  left: { label: "left", look: { tone: "muted", shape: "square" } },
  unknown: { label: "unknown", look: { tone: "muted", shape: "circle" } },
} as const satisfies Record<Belief, Key>;

const smallestLabelledRadius = 13;

function condition(state: MeshState, place: number): string {
  if (state.status[place] !== "running") return state.status[place] ?? "";
  return state.side[place] === 0 ? "" : "cut off";
}

function appendNodes(svg: Svg, names: readonly string[], { at, nodeRadius }: Ring): SVGGElement[] {
  const nodes = svg
    .append("g")
    .selectAll<SVGGElement, string>("g")
    .data(names)
    .join("g")
    .attr("transform", (_, place) => translate(...at(place)));
  nodes.append("title").text((name) => name);
  nodes
    .append("circle")
    .attr("class", "ring")
    .attr("r", nodeRadius * 1.2 + 1.5);
  nodes.append("path").attr("class", "body");
  if (nodeRadius >= smallestLabelledRadius) {
    nodes
      .append("text")
      .attr("class", "label")
      .attr("dy", "0.35em")
      .text((name) => name.slice(0, 5));
    nodes
      .append("text")
      .attr("class", "caption strong halo")
      .attr("y", nodeRadius + 19);
  }
  return nodes.nodes();
}

export function drawNodes(svg: Svg, state: MeshState, ring: Ring, picking?: Picking): Animate {
  const nodes = appendNodes(svg, state.names, ring);
  if (picking) {
    for (const node of nodes) {
      select<SVGGElement, string>(node).on("click", (_, name) => picking.select(name));
    }
  }

  const restyle = (node: SVGGElement, place: number, isSelected: boolean): void => {
    const held = reputation(state, place);
    const flags = [
      state.side[place] !== 0 && "apart",
      picking && "clickable",
      isSelected && "selected",
    ];
    const classes = ["node", held, state.status[place], ...flags].filter(Boolean).join(" ");
    if (node.getAttribute("class") === classes) return;
    const group = select(node).attr("class", classes);
    const area = Math.PI * ring.nodeRadius ** 2;
    group.select(".body").attr("d", shapePath(beliefKeys[held].look.shape, area));
    group.select(".caption").text(condition(state, place));
  };

  let drawn = { version: -1, selected: -1 };
  return () => {
    const selected = picking ? state.place(picking.selected()) : -1;
    if (state.version === drawn.version && selected === drawn.selected) return;
    nodes.forEach((node, place) => {
      if (selected !== drawn.selected || state.columnChangedSince(place, drawn.version)) {
        restyle(node, place, place === selected);
      }
    });
    drawn = { version: state.version, selected };
  };
}
