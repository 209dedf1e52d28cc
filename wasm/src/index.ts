export type * from "./formats/events.js";
export type * from "./formats/report.js";
export type * from "./formats/scenario.js";
export type { Simulation } from "./simulation.js";
export { loadTaut, type SweepProgress, type Taut } from "./taut.js";
