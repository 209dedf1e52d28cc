import { csvParse, greatest, groups, median } from "d3";
import type { Scenario } from "taut-sim";

export type MeasuredTransport = "taut" | "repair" | "tcp" | "tuned" | "enet";

/** The median over a benchmark's runs at one loss. */
export interface Measurement {
  readonly transport: MeasuredTransport;
  readonly loss: number;
  readonly p99: number;
  readonly wire: number;
}

type Row = Record<string, string | undefined>;

const transports = new Map<string | undefined, MeasuredTransport>([
  ["taut", "taut"],
  ["taut-r4", "repair"],
  ["tcp", "tcp"],
  ["tcp-tuned-cubic", "tuned"],
  ["tcp-tuned-bbr", "tuned"],
  ["enet", "enet"],
]);

/** Whether a row was taken on real sockets, with this scenario's workload and link. */
function isOf(row: Row, { flows, link = {} }: Scenario): boolean {
  const workload = flows?.[0]?.workload;
  if (!workload || row.backend === "simnet" || link.jitterMs || link.rateMbps) return false;
  const names = { requestReply: "request-reply", stream: "stream", bulk: "", live: "" };
  return (
    row.workload === names[workload.type] &&
    Number(row.size) === workload.bytes &&
    Number(row.rate) === (workload.type === "stream" ? workload.perSecond : 0) &&
    Number(row.delay_ms) === link.delayMs &&
    Number(row.fade_ms) === (link.fadeMs ?? 0)
  );
}

function middle(rows: readonly Row[], column: string): number {
  const huge = Number.MAX_VALUE / 4;
  const value = median(rows, (row) => (row[column] === "inf" ? huge : Number(row[column]))) ?? huge;
  return value >= huge / 2 ? Number.POSITIVE_INFINITY : value;
}

/** Reads the benchmark's CSV. Tuned TCP is given the better of its congestion controllers. */
export function measurementsFor(csv: string, scenario: Scenario): Measurement[] {
  const rows: Row[] = csvParse(csv).filter((row) => isOf(row, scenario));
  const medians = groups(rows, (row) => `${row.transport} ${row.loss}`).flatMap(([, runs]) => {
    const transport = transports.get(runs[0]?.transport);
    const loss = Number(runs[0]?.loss);
    return transport
      ? [{ transport, loss, p99: middle(runs, "p99_ms"), wire: middle(runs, "wire") }]
      : [];
  });
  return groups(medians, ({ transport, loss }) => `${transport} ${loss}`)
    .flatMap(([, rivals]) => greatest(rivals, ({ p99 }) => -p99) ?? [])
    .sort((a, b) => a.loss - b.loss);
}
