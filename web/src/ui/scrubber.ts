import { create } from "d3";
import type { Playback, Timeline } from "../state/playback";
import { box, element, setText } from "./dom";
import { ms, seconds } from "./format";

function timeText(time: number, { start, end }: Timeline): string {
  return end - start > 5000 ? seconds(time) : ms(Math.round(time));
}

/** A track with a thumb, and a way to put the thumb a share of the way along. */
function bar(): { nodes: Element[]; show(share: number): void } {
  const svg = create("svg").attr("aria-hidden", "true");
  const line = (className: string) =>
    svg.append("line").attr("class", className).attr("y1", "50%").attr("y2", "50%");
  line("extent").attr("x2", "100%");
  line("track").attr("x2", "100%");
  const [elapsed, thumb] = [line("elapsed"), line("thumb")];
  let drawn = "";
  return {
    nodes: svg.nodes(),
    show(share) {
      const x = `${(100 * share).toFixed(1)}%`;
      if (x === drawn) return;
      drawn = x;
      elapsed.attr("x2", x);
      thumb.attr("x1", x).attr("x2", x);
    },
  };
}

/**
 * Moving a native slider lays out the whole page, which is too much for every frame. So it lies
 * unseen over a drawn one, and catches up when it is paused or about to be used.
 */
export function scrubber(playback: Playback): HTMLElement {
  const range = element("input", { type: "range", step: "any", "aria-label": "Time" });
  const drawn = bar();
  const catchUp = (): void => {
    range.min = String(playback.timeline.start);
    range.max = String(playback.timeline.end);
    range.valueAsNumber = playback.time;
    range.setAttribute("aria-valuetext", timeText(playback.time, playback.timeline));
  };

  for (const use of ["focus", "keydown", "pointerdown"]) range.addEventListener(use, catchUp);
  range.addEventListener("input", () => playback.pause(range.valueAsNumber));
  let known = playback.timeline;
  playback.onChange(() => {
    const { coarseTime, timeline } = playback;
    drawn.show((coarseTime - timeline.start) / (timeline.end - timeline.start || 1));
    if (!playback.playing || timeline !== known) catchUp();
    known = timeline;
  });
  return box("scrubber", ...drawn.nodes, range);
}

export function clock(playback: Playback): HTMLElement {
  const digits = element("span");
  playback.onChange(() => setText(digits, timeText(playback.coarseTime, playback.timeline)));
  return box("clock", digits);
}
