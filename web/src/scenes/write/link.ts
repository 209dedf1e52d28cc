// A link here is in the page's format 1, with { code, trial, seed } in place of a scenario.

import { decodeLink, linkTo, packScenario } from "../../state/permalink";
import type { Exercise } from "./checker/exercise";
import { expectShort } from "./checker/source";
import { briefs } from "./texts";

export interface Shared {
  readonly code: string;
  readonly trial: string;
  readonly seed: number;
}

export async function linkWith({ id }: Exercise, shared: Shared): Promise<string> {
  expectShort(shared.code);
  return linkTo(briefs[id].path.slice(2), await packScenario(shared), {});
}

/** Gives nothing for a plain address, and throws the reason for a link that cannot be read. */
export async function readLink(
  { trials }: Exercise,
  query: URLSearchParams,
): Promise<Shared | undefined> {
  const setup = await decodeLink(query);
  if (!setup) return undefined;
  const { code, trial, seed }: Record<string, unknown> = { ...setup.scenario };
  if (typeof code !== "string") throw new Error("it holds no code");
  const known = trials.find(({ id }) => id === trial);
  if (!known) throw new Error("it names no trial of this exercise");
  if (typeof seed !== "number" || !Number.isSafeInteger(seed) || seed < 0) {
    throw new Error("its seed is not a whole number");
  }
  return { code: expectShort(code), trial: known.id, seed };
}
