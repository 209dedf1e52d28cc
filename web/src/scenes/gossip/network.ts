import type { Belief } from "taut-sim";
import type { Animate, Drawing, Svg } from "../../charts/figure";
import { drawLegend, type Key } from "../../charts/legend";
import { lineClass, segment, shapeClass, shapePath, translate } from "../../charts/marks";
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
const longestFlightMs = 2000;
const mostInFlight = 500;

export function trafficOf({ kind, rumours = [] }: Packet): keyof typeof traffic {
  if (kind === "pingReq" || kind === "relayAck" || kind === "nack") return "indirect";
  if (kind === "gossip" || rumours.length > 0) return "rumour";
  return ["ping", "pingAck", "challenge", "introduce"].includes(kind) ? "probe" : "message";
}

/** The gravest belief that its own side of the mesh, or anyone if it is alone, has about a node. */
export function reputation(state: MeshState, subject: number): Belief {
  const observers = state.names.flatMap((_, place) =>
    place !== subject && state.isUp(place) ? [place] : [],
  );
  const near = observers.filter((place) => state.side[place] === state.side[subject]);
  const held = new Set(
    (near.length > 0 ? near : observers).map((place) => state.beliefs[place]?.[subject]),
  );
  return (
    (["dead", "left", "suspect", "alive"] as const).find((belief) => held.has(belief)) ?? "unknown"
  );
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
  return {
    nodeRadius: Math.max(2.2, Math.min(22, (radius * 2.5) / count)),
    at(place) {
      const angle = (2 * Math.PI * place) / count;
      return [width / 2 + radius * Math.sin(angle), height / 2 - radius * Math.cos(angle)];
    },
  };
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

  return (time) => {
    const flying = recentPackets(run.packets, time, longestFlightMs)
      .flatMap((packet) => {
        const duration = Math.max(flightMs, (packet.arrivesMs ?? 0) - packet.atMs);
        const progress = 0.25 + (0.75 * (time - packet.atMs)) / duration;
        if (progress > 1) return [];
        const isLost = packet.arrivesMs === null && progress >= 0.6;
        const share = isLost ? 0.6 : progress;
        const [[x0, y0], [x1, y1]] = [at(state.place(packet.node)), at(state.place(packet.peer))];
        const along = (part: number): Pixel => [x0 + (x1 - x0) * part, y0 + (y1 - y0) * part];
        const [x, y] = along(share);
        const trail = segment(...along(Math.max(0, share - tail)), x, y);
        return [{ kind: trafficOf(packet), isLost, x, y, trail }];
      })
      .slice(-mostInFlight);
    for (const { kind, trails, heads } of layers) {
      const own = flying.filter((each) => each.kind === kind);
      trails.attr("d", own.map(({ trail }) => trail).join(""));
      heads.attr("d", own.map(({ x, y, isLost }) => (isLost ? "" : segment(x, y, x, y))).join(""));
    }
    const cross = ({ x, y }: { x: number; y: number }): string =>
      segment(x - size, y - size, x + size, y + size) +
      segment(x - size, y + size, x + size, y - size);
    crosses.attr(
      "d",
      flying
        .filter(({ isLost }) => isLost)
        .map(cross)
        .join(""),
    );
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
    .selectAll("g")
    .data(state.names)
    .join("g")
    .attr("transform", (_, place) => translate(...at(place)));
  nodes.append("title").text((name) => name);
  nodes
    .append("circle")
    .attr("class", "ring")
    .attr("r", nodeRadius * 1.2 + 1.5);
  const bodies = nodes.append("path").attr("class", "body");
  const isLabelled = nodeRadius >= 13;
  if (isLabelled)
    nodes
      .append("text")
      .attr("class", "label")
      .attr("dy", "0.35em")
      .text((name) => name.slice(0, 5));
  const captions = nodes
    .append("text")
    .attr("class", "caption strong halo")
    .attr("y", nodeRadius + 19);
  if (picking) nodes.on("click", (_, name) => picking.select(name));

  let drawn = "";
  return () => {
    const version = `${state.applied} ${picking?.selected()}`;
    if (version === drawn) return;
    drawn = version;
    const held = state.names.map((_, place) => reputation(state, place));
    nodes
      .attr("class", (_, place) => `node ${held[place]} ${state.status[place]}`)
      .classed("apart", (_, place) => state.side[place] !== 0)
      .classed("clickable", Boolean(picking))
      .classed("selected", (name) => name === picking?.selected());
    bodies.attr("d", (_, place) =>
      shapePath(beliefKeys[held[place] ?? "unknown"].look.shape, Math.PI * nodeRadius ** 2),
    );
    captions.text((_, place) => (isLabelled ? condition(state, place) : ""));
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
  return {
    title: "The mesh",
    note: "Packets are slowed to be seen. A dashed ring: cut off, paused or stopped.",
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
