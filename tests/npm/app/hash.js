import { readFileSync } from "node:fs";
import { loadTaut } from "taut-sim";

const taut = await loadTaut();
console.log(taut.run(readFileSync("scenario.json")).traceHash);
