import type { Scenario, Taut } from "taut-sim";
import { toCsv } from "../ui/csv";
import { describedTypes } from "./describe";
import { narrator } from "./narrator";
import { isTextbook } from "./scenario";
import { readEvents } from "./slices";

const columns = ["Time (ms)", "Where", "What happened"] as const;

/** Every event of a whole run in words: all its flows, copies and nodes. */
export function eventsCsv(taut: Taut, scenario: Scenario): Blob {
  const narrate = narrator(scenario);
  const hasVerdicts = scenario.flows?.some(isTextbook);
  const types = [...describedTypes, ...(hasVerdicts ? (["received"] as const) : [])];
  const header = `${columns.join()}\n`;
  // Each part becomes a Blob at once, which the browser may keep on disk.
  const parts = [new Blob([header])];
  readEvents(taut, scenario, { types }, (events) => {
    const rows = narrate(events).map(({ time, source, text }) => ({
      [columns[0]]: time,
      [columns[1]]: source,
      [columns[2]]: text,
    }));
    if (rows.length > 0) parts.push(new Blob([toCsv(rows).slice(header.length)]));
  });
  return new Blob(parts, { type: "text/csv" });
}
