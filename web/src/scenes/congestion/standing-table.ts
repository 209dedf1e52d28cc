import { box, element, note, setText, table } from "../../ui/dom";
import type { Field } from "../../ui/fields";
import { ms, percent, seconds } from "../../ui/format";
import type { CongestionRun } from "./model";
import { mbps, standing } from "./standing";

export function standingTable(): Field<CongestionRun> {
  const body = element("tbody");
  const footnote = note();
  const node = box(
    "card summary standing extra",
    table(["While all run", "Delivered", "Wait in the queue", "Overflowed"], body),
    footnote,
  );
  return {
    node,
    set(run) {
      const settled = standing(run);
      node.hidden = !settled;
      if (!settled) return;
      const { fromMs, toMs, rates, queues, fairness } = settled;
      const rows = run.racers.map(({ label, look, report }, index) =>
        element(
          "tr",
          { class: `tone-${look.tone}` },
          element("th", { scope: "row" }, label),
          ...[
            mbps(rates[index] ?? 0),
            ms(queues[index]),
            percent(report.queue?.overflowShare ?? 0),
          ].map((text) => element("td", {}, text)),
        ),
      );
      body.replaceChildren(...rows);
      const shares =
        run.isShared && fairness ? ` Jain's index of these rates is ${fairness.toFixed(2)}.` : "";
      setText(
        footnote,
        `Rates and waits are means from ${seconds(fromMs)} to ${seconds(toMs)}.${shares} Overflowed: the share of a flow's packets in the whole run that found the queue full.`,
      );
    },
  };
}
