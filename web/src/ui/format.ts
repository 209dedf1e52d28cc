import { format } from "d3";

const missing = "–";
const whole = format(",.0f");
const tenths = format(".1~f");

/** A duration in milliseconds, to about three digits. */
export function ms(value: number | undefined): string {
  if (value === undefined) return missing;
  if (!Number.isFinite(value)) return "never";
  return `${Math.abs(value) < 100 ? tenths(value) : whole(value)} ms`;
}

/** A duration in milliseconds, written in seconds. */
export function seconds(value: number | undefined): string {
  return value === undefined ? missing : `${(value / 1000).toFixed(2)} s`;
}

export function percent(fraction: number): string {
  return format(".1~%")(fraction);
}

export function bytes(value: number): string {
  return value < 1000 ? `${value} B` : `${whole(value / 1000)} kB`;
}

export function times(ratio: number | undefined): string {
  return ratio === undefined ? missing : `${ratio.toFixed(ratio < 10 ? 2 : 0)}×`;
}

export function count(value: number, noun: string): string {
  return `${whole(value)} ${noun}${value === 1 ? "" : "s"}`;
}

const suffixes: Partial<Record<Intl.LDMLPluralRule, string>> = { one: "st", two: "nd", few: "rd" };

export function ordinal(value: number): string {
  return `${value}${suffixes[new Intl.PluralRules("en", { type: "ordinal" }).select(value)] ?? "th"}`;
}

export function list(items: readonly (string | number)[]): string {
  return new Intl.ListFormat("en-GB").format(items.map(String));
}

/** Keeps a line from breaking between a number and its unit. */
export function unbroken(prose: string): string {
  return prose.replace(/(\d) (ms|s|B)\b/g, "$1\u00a0$2");
}
