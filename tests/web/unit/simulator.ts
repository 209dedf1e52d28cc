// The page's simulator without a Worker.

import { calls } from "../../../web/src/sim/calls";

export const simulator = { call: (name, ...args) => calls[name](...args) };

export async function loaded(load, scenario) {
  return load(simulator, { scenario: await calls.validate(scenario), view: {} });
}
