import { box, element, note, setText, table } from "../../ui/dom";
import { bytes, ms } from "../../ui/format";
import { type ChaseRun, type Score, scoreAt } from "./model";

/** The trade in one sentence: how the first receiver's figures compare with the second's. */
export function verdict(labels: readonly string[], [ours, theirs]: readonly Score[]): string {
  if (!ours?.p99 || !theirs?.p99 || !theirs.wireBytes) return "Waiting for messages";
  const gain = theirs.p99 / ours.p99;
  const cost = Math.round(100 * (ours.wireBytes / theirs.wireBytes - 1));
  const ratio = Math.max(gain, 1 / gain).toFixed(1);
  const latency =
    ratio === "1.0" ? "the same p99" : `${ratio}× ${gain > 1 ? "lower" : "higher"} p99`;
  const wire = cost === 0 ? "as many" : `${Math.abs(cost)}% ${cost > 0 ? "more" : "fewer"}`;
  return `${labels[0]}: ${latency}, ${wire} bytes`;
}

/** Figures change too fast to read at every frame. */
const refreshMs = 250;

export class Scoreboard {
  private readonly body = element("tbody");
  private readonly sentence = element("p", { class: "verdict" });
  readonly node = box(
    "card scoreboard",
    this.sentence,
    table(["So far", "p50", "p99", "On the wire"], this.body),
    note("One message in 100 takes longer than the p99."),
  );
  private run: ChaseRun | undefined;
  private shownAt = Number.NaN;

  show(run: ChaseRun): void {
    this.run = run;
    this.shownAt = Number.NaN;
  }

  seek(time: number, playing: boolean): void {
    if (!this.run || (playing && Math.abs(time - this.shownAt) < refreshMs)) return;
    this.shownAt = time;
    const { followers, scenario } = this.run;
    const rows = followers.map((each) => ({
      ...each,
      ...scoreAt(each, scenario.warmupMs ?? 0, time),
    }));
    setText(
      this.sentence,
      verdict(
        rows.map(({ label }) => label),
        rows,
      ),
    );
    this.body.replaceChildren(
      ...rows.map(({ label, look, p50, p99, wireBytes }) =>
        element(
          "tr",
          { class: `tone-${look.tone}` },
          element("th", { scope: "row" }, label),
          element("td", {}, ms(p50 && Math.round(p50))),
          element("td", { class: "headline" }, ms(p99 && Math.round(p99))),
          element("td", {}, bytes(wireBytes)),
        ),
      ),
    );
  }
}
