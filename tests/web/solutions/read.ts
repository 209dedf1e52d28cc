import { readFileSync } from "node:fs";
import { join } from "node:path";

/** A sample's code, by a name such as "transfer/right". */
export function solution(name: string): string {
  return readFileSync(join(import.meta.dirname, `${name}.js`), "utf8");
}
