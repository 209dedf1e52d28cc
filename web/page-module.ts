import { join } from "node:path";
import type { Alias } from "vite";

/** Gives the page taut-sim's WebAssembly as it is linked without topics and requests. */
export const pageModule: Alias = {
  find: /^\.\/generated\/(glue|wasm)\.js$/,
  replacement: join(import.meta.dirname, "../wasm/dist/page/$1.js"),
};
