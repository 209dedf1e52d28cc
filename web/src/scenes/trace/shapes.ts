// Checks of the files that hold a finished run.

import { decodeText } from "../../state/text-file";

const maxBytes = 64 * 2 ** 20;
const latestMs = 1e12;

export type Fields = Readonly<Record<string, unknown>>;
export type Test = (value: unknown) => boolean;

export const isText: Test = (value) => typeof value === "string" && value.length <= 1000;
export const isTime: Test = (value) => typeof value === "number" && value >= 0 && value <= latestMs;

export function expectShape(
  value: unknown,
  shape: Readonly<Record<string, Test>>,
  place: string,
): Fields {
  const fields: Fields = Object(value);
  const wrong = Object.keys(shape).find((key) => !shape[key]?.(fields[key]));
  if (wrong) throw new Error(`${place}${wrong} is missing or wrong`);
  return fields;
}

export async function textOf(file: File): Promise<string> {
  if (file.size > maxBytes) throw new Error("it is larger than 64 MiB");
  return decodeText(new Uint8Array(await file.arrayBuffer()));
}
