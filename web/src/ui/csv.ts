import { csvFormat } from "d3";

export type Row = Readonly<Record<string, string | number | undefined>>;

/** A spreadsheet runs a cell that starts like a formula, and names come from users' files. */
function asText(cell: Row[string]): Row[string] {
  return typeof cell === "string" && /^[=+\-@\t\r]/.test(cell) ? `'${cell}` : cell;
}

export function toCsv(rows: readonly Row[]): string {
  const safe = rows.map((row) =>
    Object.fromEntries(Object.entries(row).map(([column, cell]) => [column, asText(cell)])),
  );
  return `${csvFormat(safe)}\n`;
}
