// Runs election.js under loss and crashes, one seed after another, until a term has two leaders.
//
//     node find-bug.js            writes the failing run to election-trace.json, for the page
//     node find-bug.js --fixed    the same search, with the bug mended

import { writeFileSync } from "node:fs";
import { loadTaut } from "taut-sim";
import { runMember } from "./election.js";

/** @import { SimNet } from "taut-sim" */

const names = ["a", "b", "c"];
const link = { delayMs: 20, jitterMs: 18, loss: 0.2 };
const seeds = 1000;
const fixed = process.argv.includes("--fixed");

/**
 * Gives the broken promise, if this run breaks it.
 *
 * @param {SimNet} net
 * @returns {string | undefined}
 */
function findTwoLeaders(net) {
  /** @type {Map<number, string>} */
  const leaders = new Map();
  /** @type {string | undefined} */
  let failure;

  names.forEach((name, index) => {
    const disk = { term: 0 };
    const others = names.filter((other) => other !== name);
    /** @param {number} term */
    const onElected = (term) => {
      if (leaders.has(term)) failure ??= `${leaders.get(term)} and ${name} both lead term ${term}`;
      leaders.set(term, name);
    };
    const live = () => {
      const socket = net.socket(`10.0.0.${index + 1}:7000`, { name });
      runMember(socket, { others, disk, fixed, onElected });
      net.setTimeout(() => {
        socket.dispose(); // A crash, which takes the member's timers with it.
        net.setTimeout(live, 10 * net.random());
      }, 1000 * net.random());
    };
    live();
  });

  net.advanceUntil(() => failure !== undefined, 5000);
  return failure;
}

const taut = await loadTaut();
for (let seed = 1; seed <= seeds; seed++) {
  const net = taut.simNet({ seed, link });
  const failure = findTwoLeaders(net);
  net.dispose();
  if (failure) {
    // The same seed gives the same run, so only this one needs a trace.
    const again = taut.simNet({ seed, link, trace: true });
    findTwoLeaders(again);
    again.note(failure);
    writeFileSync("election-trace.json", JSON.stringify(again.trace()));
    console.log(`seed ${seed}: ${failure}; the page opens election-trace.json`);
    process.exit(1);
  }
}
console.log(`${seeds} seeds, and no term had two leaders`);
