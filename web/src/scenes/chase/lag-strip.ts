import { line, max } from "d3";
import { axisHeight, drawBottomAxis, drawLeftAxis, rightMargin } from "../../charts/axes";
import type { Drawing } from "../../charts/figure";
import { drawLegend } from "../../charts/legend";
import { type Look, lineClass } from "../../charts/marks";
import { percentile } from "../../charts/percentile";
import { type Follower, type Lag, lagBetween } from "./model";

const spanMs = 10_000;

/** The top of the axis holds still for a round, and ignores the rarest stalls. */
function ceiling(followers: readonly Follower[]): number {
  const tails = followers.map(({ byLatency }) =>
    percentile(
      byLatency.map(({ latencyMs }) => latencyMs),
      0.999,
    ),
  );
  return Math.max(120, 1.1 * (max(tails, (tail) => tail) ?? 0));
}

export function lagStrip(followers: readonly Follower[]): Drawing {
  const series = followers.map((follower, index) => {
    const look: Look = { tone: follower.look.tone, line: index === 0 ? "plain" : "thin" };
    return { follower, label: follower.label, look };
  });
  return {
    title: "How far behind each one is",
    draw(svg, width) {
      const frame = { left: 46, right: width - rightMargin, top: 26, bottom: 140 };
      const x = drawBottomAxis(
        svg,
        { label: "Time before now (s)", domain: [spanMs / 1000, 0] },
        frame,
      );
      const y = drawLeftAxis(
        svg,
        { label: "Behind the cursor (ms)", domain: [0, ceiling(followers)] },
        frame,
      );
      y.clamp(true);
      const paths = svg
        .append("g")
        .selectAll("path")
        .data(series.toReversed())
        .join("path")
        .attr("class", ({ look }) => lineClass(look));
      svg.attr("height", drawLegend(svg, series, width, frame.bottom + axisHeight));

      return (time) => {
        const trace = line<Lag>(
          ({ atMs }) => x((time - atMs) / 1000),
          ({ behindMs }) => y(behindMs),
        ).digits(1);
        paths.attr("d", ({ follower }) =>
          trace(lagBetween(follower, Math.max(0, time - spanMs), time)),
        );
      };
    },
    rows: (time) =>
      followers.flatMap((follower) =>
        lagBetween(follower, Math.max(0, time - spanMs), time).map(({ atMs, behindMs }) => ({
          series: follower.label,
          "Time (ms)": atMs,
          "Behind (ms)": behindMs,
        })),
      ),
  };
}
