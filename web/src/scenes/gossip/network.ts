import { max, range, select } from "d3";
import type { Belief } from "taut-sim";
import type { Animate, Drawing, Svg } from "../../charts/figure";
import { drawLegend, type Key } from "../../charts/legend";
import { lineClass, shapeClass, shapePath, translate } from "../../charts/marks";
import { packetName } from "../../sim/describe";
import type { MeshState } from "./beliefs";
import { type GossipRun, type Packet, recentPackets } from "./model";

type Pixel = readonly [x: number, y: number];

const traffic = {
  probe: { label: "probe, answer", look: { tone: "muted", line: "thin" } },
  indirect: { label: "indirect probe", look: { tone: "enet", line: "dashed" } },
  rumour: { label: "rumour", look: { tone: "repair", line: "plain" } },
  message: { label: "message", look: { tone: "taut", line: "dotted" } },
} as const satisfies Record<string, Key>;
const lostKey: Key = { label: "lost", look: { tone: "loss", shape: "cross" } };

/** Packets cross a LAN too quickly to see, so each is drawn for at least this long. */
const flightMs = 220;
const lostAt = 0.6;
const mostInFlight = 300;

export function trafficOf({ kind, rumours = [] }: Packet): keyof typeof traffic {
  if (kind === "pingReq" || kind === "relayAck" || kind === "nack") return "indirect";
  if (kind === "gossip" || rumours.length > 0) return "rumour";
  return ["ping", "pingAck", "challenge", "introduce"].includes(kind) ? "probe" : "message";
}

const gravity: readonly Belief[] = ["unknown", "alive", "suspect", "left", "dead"];

/** The gravest belief that its own side of the mesh, or anyone if it is alone, has about a node. */
export function reputation(state: MeshState, subject: number): Belief {
  let [near, anywhere] = [-1, 0];
  state.beliefs.forEach((row, observer) => {
    if (observer === subject || !state.isUp(observer)) return;
    const grade = gravity.indexOf(row[subject] ?? "unknown");
    anywhere = Math.max(anywhere, grade);
    if (state.side[observer] === state.side[subject]) near = Math.max(near, grade);
  });
  return gravity[near < 0 ? anywhere : near] ?? "unknown";
}

function condition(state: MeshState, place: number): string {
  if (state.status[place] !== "running") return state.status[place] ?? "";
  return state.side[place] === 0 ? "" : "cut off";
}

interface Ring {
  readonly nodeRadius: number;
  at(place: number): Pixel;
}

function ring(count: number, width: number, height: number): Ring {
  const margin = count <= 16 ? 44 : 14;
  const radius = Math.min(width, height) / 2 - margin;
  const pixels = range(count).map((place): Pixel => {
    const angle = (2 * Math.PI * place) / count;
    return [width / 2 + radius * Math.sin(angle), height / 2 - radius * Math.cos(angle)];
  });
  return {
    nodeRadius: Math.max(2.2, Math.min(22, (radius * 2.5) / count)),
    at: (place) => pixels[place] ?? [0, 0],
  };
}

/** A packet on its way: `share` of the distance from one place in the ring to another. */
interface Flight {
  readonly kind: keyof typeof traffic;
  readonly from: number;
  readonly to: number;
  readonly share: number;
  readonly isLost: boolean;
}

function shownDuration({ atMs, arrivesMs }: Packet): number {
  return Math.max(flightMs, (arrivesMs ?? 0) - atMs);
}

/** A flight starts a quarter of the way out, so that a step to its sending already shows it. */
function flightAt(packet: Packet, state: MeshState, time: number): Flight {
  const progress = 0.25 + (0.75 * (time - packet.atMs)) / shownDuration(packet);
  const isLost = packet.arrivesMs === null && progress >= lostAt;
  const [from, to] = [state.place(packet.node), state.place(packet.peer)];
  return { kind: trafficOf(packet), from, to, share: isLost ? lostAt : progress, isLost };
}

/** All packets of a kind share one path, which keeps a frame cheap however many there are. */
function drawPackets(svg: Svg, run: GossipRun, state: MeshState, { at }: Ring): Animate {
  // In a large mesh whole trails would blot each other out, so only their last part is drawn.
  const { size, tail } = run.names.length <= 16 ? { size: 5, tail: 1 } : { size: 2.5, tail: 0.07 };
  const layers = Object.entries(traffic).map(([kind, { look }]) => ({
    kind,
    trails: svg.append("path").attr("class", `${lineClass(look)} trail`),
    heads: svg
      .append("path")
      .attr("class", `stroke head tone-${look.tone}`)
      .style("stroke-width", size * 1.6),
  }));
  const crosses = svg.append("path").attr("class", shapeClass(lostKey.look));
  const longestMs = max(run.packets, shownDuration) ?? 0;

  // Whole pixels are much quicker to write and to parse than fractions.
  const pixel = ({ from, to }: Flight, share: number): string => {
    const [[x0, y0], [x1, y1]] = [at(from), at(to)];
    return `${Math.round(x0 + (x1 - x0) * share)},${Math.round(y0 + (y1 - y0) * share)}`;
  };
  const trail = (flight: Flight): string =>
    `M${pixel(flight, Math.max(0, flight.share - tail))}L${pixel(flight, flight.share)}`;
  const head = (flight: Flight): string => `M${pixel(flight, flight.share)}h0`;
  const arms = `m${-size},${-size}l${2 * size},${2 * size}m0,${-2 * size}l${-2 * size},${2 * size}`;

  return (time) => {
    const flights = recentPackets(run.packets, time, longestMs)
      .filter((packet) => time - packet.atMs <= shownDuration(packet))
      .slice(-mostInFlight)
      .map((packet) => flightAt(packet, state, time));
    for (const { kind, trails, heads } of layers) {
      const own = flights.filter((flight) => flight.kind === kind);
      trails.attr("d", own.map(trail).join(""));
      heads.attr(
        "d",
        own
          .filter(({ isLost }) => !isLost)
          .map(head)
          .join(""),
      );
    }
    const lost = flights.filter(({ isLost }) => isLost);
    crosses.attr("d", lost.map((flight) => head(flight) + arms).join(""));
  };
}

export interface Picking {
  selected(): string;
  select(name: string): void;
}

function drawNodes(
  svg: Svg,
  state: MeshState,
  { at, nodeRadius }: Ring,
  picking?: Picking,
): Animate {
  const nodes = svg
    .append("g")
    .selectAll<SVGGElement, string>("g")
    .data(state.names)
    .join("g")
    .attr("transform", (_, place) => translate(...at(place)));
  nodes.append("title").text((name) => name);
  nodes
    .append("circle")
    .attr("class", "ring")
    .attr("r", nodeRadius * 1.2 + 1.5);
  nodes.append("path").attr("class", "body");
  if (nodeRadius >= 13) {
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
  if (picking) nodes.on("click", (_, name) => picking.select(name));

  let drawn = "";
  return () => {
    const version = `${state.applied} ${picking?.selected()}`;
    if (version === drawn) return;
    drawn = version;
    nodes.each(function (name, place) {
      const held = reputation(state, place);
      const flags = [
        state.side[place] !== 0 && "apart",
        picking && "clickable",
        name === picking?.selected() && "selected",
      ];
      const classes = ["node", held, state.status[place], ...flags].filter(Boolean).join(" ");
      // Touching only the nodes that changed spares restyling them all.
      if (this.getAttribute("class") === classes) return;
      const node = select(this).attr("class", classes);
      node
        .select(".body")
        .attr("d", shapePath(beliefKeys[held].look.shape, Math.PI * nodeRadius ** 2));
      node.select(".caption").text(condition(state, place));
    });
  };
}

const beliefKeys = {
  alive: { label: "held alive", look: { tone: "alive", shape: "circle" } },
  suspect: { label: "suspected", look: { tone: "suspect", shape: "diamond" } },
  dead: { label: "declared dead", look: { tone: "ink", shape: "square" } },
  left: { label: "left", look: { tone: "muted", shape: "square" } },
  unknown: { label: "unknown", look: { tone: "muted", shape: "circle" } },
} as const satisfies Record<Belief, Key>;

export function networkDrawing(run: GossipRun, state: MeshState, picking?: Picking): Drawing {
  const packetNote =
    run.tracedNodes < run.names.length
      ? `Only the packets of ${run.tracedNodes} nodes are drawn.`
      : "Packets are slowed to be seen.";
  return {
    title: "The mesh",
    note: `${packetNote} A dashed ring: cut off, paused or stopped.`,
    draw(svg, width) {
      const height = Math.min(width, 334);
      const layout = ring(run.names.length, width, height);
      const parts = [drawPackets(svg, run, state, layout), drawNodes(svg, state, layout, picking)];
      const kinds = run.scenario.flows?.length
        ? Object.values(traffic)
        : Object.values(traffic).slice(0, 3);
      const keys = [beliefKeys.alive, beliefKeys.suspect, beliefKeys.dead, ...kinds, lostKey];
      svg.attr("height", drawLegend(svg, keys, width, height + 4));
      return (time) => {
        for (const animate of parts) animate(time);
      };
    },
    rows: (time) =>
      recentPackets(run.packets, time, Number.POSITIVE_INFINITY).map((packet) => ({
        "Sent (ms)": packet.atMs,
        from: packet.node,
        to: packet.peer,
        packet: packetName(packet),
        fate: packet.fate,
      })),
  };
}
