import type { FlowReport } from "taut-sim";
import { box, button, element, table } from "../../ui/dom";
import type { Field } from "../../ui/fields";
import { ms, times } from "../../ui/format";
import type { Contender } from "./model";

function row({ label, look, report }: Contender, open?: (flow: FlowReport) => void): HTMLElement {
  const text = ms(report.latencyMs?.p99);
  const p99 =
    open && report.p99Message
      ? button(text, () => open(report), "link")
      : element("span", {}, text);
  if (open) p99.title = "See this message's packets";
  return element(
    "tr",
    { class: `tone-${look.tone}` },
    element("th", { scope: "row" }, label),
    element("td", {}, ms(report.latencyMs?.p50)),
    element("td", {}, element("strong", {}, p99)),
    element("td", {}, times(report.wire.ratio ?? undefined)),
  );
}

/** The whole run's figures for each flow. */
export function summaryTable(open?: (flow: FlowReport) => void): Field<readonly Contender[]> {
  const body = element("tbody");
  return {
    node: box(
      "card summary",
      table(["Whole run", "p50", "p99", "Wire bytes per payload byte"], body),
    ),
    set: (contenders) => body.replaceChildren(...contenders.map((each) => row(each, open))),
  };
}
