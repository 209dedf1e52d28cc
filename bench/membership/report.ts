import { clusterSize } from "./cluster.js";
import { type Figure, pauseSeconds } from "./experiments.js";

export interface Row {
  contender: string;
  loss: number;
  figure: Figure;
  seconds: number;
  value: number;
}

export function toCsv(rows: Row[]): string {
  const lines = rows.map(({ contender, loss, figure, seconds, value }) =>
    [contender, loss, figure, Number(seconds.toFixed(1)), Number(value.toFixed(3))].join(","),
  );
  return `contender,loss,figure,seconds,value\n${lines.sort().join("\n")}\n`;
}

function detection(rows: Row[]): string {
  const times = rows.map((row) => row.value).sort((a, b) => a - b);
  const [median, worst] = [times[Math.floor((times.length - 1) / 2)], times.at(-1)];
  return median && worst ? `${median.toFixed(2)} / ${worst.toFixed(2)} s (${times.length})` : "";
}

function falseDeaths({ seconds, value }: Row): string {
  return `${value} in ${((seconds * clusterSize) / 3600).toFixed(1)} node-hours`;
}

function fatalPauses(rows: Row[], seconds: number): string {
  const trials = rows.filter((row) => row.seconds === seconds);
  const fatal = trials.filter((row) => row.value > 0);
  return trials.length > 0 ? `${fatal.length} of ${trials.length}` : "";
}

/** A Markdown table with a column for each contender at each loss. */
export function toTable(rows: Row[], names: string[], losses: number[]): string {
  const columns = losses.flatMap((loss) => names.map((name) => ({ name, loss })));
  const line = (cells: string[]): string => `| ${cells.join(" | ")} |`;
  const figureLine = (title: string, figure: Figure, cell: (rows: Row[]) => string): string => {
    const own = rows.filter((row) => row.figure === figure);
    const cells = columns.map(({ name, loss }) =>
      cell(own.filter((row) => row.contender === name && row.loss === loss)),
    );
    return line([title, ...cells]);
  };
  return [
    line(["", ...columns.map(({ name, loss }) => `${name}, ${loss * 100}% loss`)]),
    line(["---", ...columns.map(() => "---")]),
    figureLine("crash known to all: median / worst (trials)", "detection_s", detection),
    figureLine("healthy agents reported dead", "false_deaths", (own) =>
      own.map(falseDeaths).join(),
    ),
    figureLine("idle IP bytes per agent", "idle_bytes_per_s", (own) =>
      own.map((row) => `${row.value.toFixed(0)} B/s`).join(),
    ),
    ...pauseSeconds.map((seconds) =>
      figureLine(`fatal pauses of ${seconds} s`, "pause_deaths", (own) =>
        fatalPauses(own, seconds),
      ),
    ),
  ].join("\n");
}

/** Puts `content` between the membership marks of the benchmarks page. */
export function refill(page: string, content: string): string {
  const marked = /(<!-- membership:begin -->\n).*(<!-- membership:end -->)/s;
  if (!marked.test(page)) {
    throw new Error("the benchmarks page has no membership marks");
  }
  return page.replace(marked, (_, begin: string, end: string) => `${begin}${content}\n${end}`);
}
