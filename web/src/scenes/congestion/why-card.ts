import { box, element, note, setText } from "../../ui/dom";
import { bytes } from "../../ui/format";
import type { CongestionRun } from "./model";
import { smoothingMs } from "./plots";
import { byTime, goodput, type Racer } from "./racer";
import { explain } from "./reasons";
import { mbps } from "./standing";

function entry(racer: Racer): { node: HTMLElement; seek(time: number): void } {
  const [figures, now, lastCut] = [note(), element("p"), note()];
  const name = element("h3", { class: `toned tone-${racer.look.tone}` }, racer.label);
  return {
    node: box("why-entry", box("row", name, figures), now, lastCut),
    seek(time) {
      const sample = racer.samples[byTime.right(racer.samples, time) - 1];
      const rate = mbps(goodput(racer, time - smoothingMs, time));
      setText(
        figures,
        sample && time <= racer.stopMs ? `${bytes(sample.windowBytes)} · ${rate}` : "",
      );
      const explanation = explain(racer, time);
      setText(now, explanation.now);
      setText(lastCut, explanation.lastCut);
    },
  };
}

/** What each flow is doing at the playhead, and why. */
export class WhyCard {
  readonly node = element("aside", { class: "card why-card", "aria-label": "Why" });
  private entries: ReturnType<typeof entry>[] = [];

  show({ racers }: CongestionRun): void {
    this.entries = racers.map(entry);
    this.node.replaceChildren(
      element("h2", {}, "What each is doing, and why"),
      ...this.entries.map(({ node }) => node),
    );
  }

  seek(time: number): void {
    for (const each of this.entries) each.seek(time);
  }
}
