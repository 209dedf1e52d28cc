export type * from "./formats/events.js";
export type * from "./formats/report.js";
export type * from "./formats/scenario.js";
export type { SimNet } from "./network/network.js";
export type { MeshNode } from "./network/node.js";
export type { Session } from "./network/session.js";
export type * from "./network/types.js";
export type { Simulation } from "./simulation.js";
export { loadTaut, type SweepProgress, type Taut } from "./taut.js";
