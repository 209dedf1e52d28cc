import type { Animate, Svg } from "../../charts/figure";
import { reshaper } from "../../charts/layers";
import type { Key } from "../../charts/legend";
import { lineClass, shapeClass } from "../../charts/marks";
import { type Flight, type Flights, lostAt, progress, type Traffic } from "./flights";
import type { Ring } from "./ring";

export const trafficKeys = {
  probe: { label: "probe, ack", look: { tone: "muted", line: "thin" } },
  indirect: { label: "indirect probe", look: { tone: "enet", line: "dashed" } },
  rumour: { label: "rumour", look: { tone: "repair", line: "plain" } },
  message: { label: "message", look: { tone: "tcp", line: "dotted" } },
} as const satisfies Record<Traffic, Key>;

/** The application's messages stand out from the protocol's own packets. */
const headSizes: Readonly<Record<string, number>> = { probe: 1.1, message: 2.4 };

export const lostKey: Key = { label: "lost", look: { tone: "loss", shape: "cross" } };

/** Whole pixels are much quicker to write and to parse than fractions. */
function pixel(ring: Ring, { from, to }: Flight, share: number): string {
  const [start, end] = [ring.at(from), ring.at(to)];
  const x = Math.round(start[0] + (end[0] - start[0]) * share);
  const y = Math.round(start[1] + (end[1] - start[1]) * share);
  return `${x},${y}`;
}

/** All packets of a kind share one path, which keeps a frame cheap however many there are. */
export function drawPackets(svg: Svg, flights: Flights, ring: Ring): Animate {
  // In a large mesh whole trails would blot each other out, so only their last part is drawn.
  const { size, tail } = ring.isRoomy ? { size: 5, tail: 1 } : { size: 2.5, tail: 0.07 };
  const arms = `m${-size},${-size}l${2 * size},${2 * size}m0,${-2 * size}l${-2 * size},${2 * size}`;
  const path = (className: string) => svg.append("path").attr("class", className);
  const kinds = Object.entries(trafficKeys).map(([traffic, { look }]) => ({
    traffic,
    setTrails: reshaper(path(`${lineClass(look)} trail`)),
    setHeads: reshaper(
      path(`stroke head tone-${look.tone}`).style(
        "stroke-width",
        size * (headSizes[traffic] ?? 1.6),
      ),
    ),
  }));
  const setCrosses = reshaper(path(shapeClass(lostKey.look)));

  return (time) => {
    const underWay = flights.at(time);
    let crosses = "";
    for (const { traffic, setTrails, setHeads } of kinds) {
      let [trails, heads] = ["", ""];
      for (const flight of underWay) {
        if (flight.traffic !== traffic) continue;
        const share = progress(flight, time);
        const head = pixel(ring, flight, share);
        trails += `M${pixel(ring, flight, Math.max(0, share - tail))}L${head}`;
        if (flight.arrives || share < lostAt) heads += `M${head}h0`;
        else crosses += `M${head}${arms}`;
      }
      setTrails(trails);
      setHeads(heads);
    }
    setCrosses(crosses);
  };
}
