import type { Scenario } from "taut-sim";
import { damaged, maxInputBytes, readJsonObject, tooLarge } from "./json-input";

// A link is #/<scene>?v=1&s=<scenario>, where the scenario is JSON, zlib-compressed, in base64url.
// Numbers that say where to look may follow. People keep links, so a later format takes a new `v`
// and this one stays readable.
const version = "1";
const viewKeys = ["t", "from", "span", "copy", "message", "without"] as const;

/**
 * Where to look in a run: the playhead, a stretch of time, one copy of the flows, one message, and
 * whether to leave out the latest packet dropped by hand.
 */
export type View = Readonly<Partial<Record<(typeof viewKeys)[number], number>>>;

/** A run and a view of it. */
export interface Setup {
  readonly scenario: Scenario;
  readonly view: View;
}

export interface Address {
  readonly path: readonly string[];
  readonly query: URLSearchParams;
}

/** The punctuation that a link picks up from the sentence around it. No link of ours ends so. */
const pickedUp = /(?:[^\w%-]|%[0-9A-F]{2}){1,16}$/;

export function parseAddress(hash: string): Address {
  const [path = "", ...query] = hash.replace(/^#/, "").replace(pickedUp, "").split("?");
  return { path: path.split("/").filter(Boolean), query: new URLSearchParams(query.join("?")) };
}

/** A link's `s`. It is refused here if it could not be read back. */
export async function packScenario(scenario: Scenario): Promise<string> {
  const json = new Blob([JSON.stringify(scenario)]);
  if (json.size > maxInputBytes) throw new Error(`with its defaults written out, ${tooLarge}`);
  const packed = await new Response(
    json.stream().pipeThrough(new CompressionStream("deflate")),
  ).arrayBuffer();
  const base64 = btoa(
    Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(""),
  );
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

export function linkTo(scene: string, packed: string, view: View): string {
  const query = new URLSearchParams({ v: version, s: packed });
  // Times are kept to the nanosecond, as the simulator keeps them.
  for (const [key, value] of Object.entries(view)) query.set(key, String(Number(value.toFixed(6))));
  return `#/${scene}?${query}`;
}

export async function encodeLink(scene: string, { scenario, view }: Setup): Promise<string> {
  return linkTo(scene, await packScenario(scenario), view);
}

/**
 * Gives nothing for a plain address, and throws the reason for a link that cannot be read.
 * The scenario is unchecked until the simulator has seen it.
 */
export async function decodeLink(query: URLSearchParams): Promise<Setup | undefined> {
  const [format, text] = [query.get("v"), query.get("s")];
  if (format === null && text === null) return undefined;
  if (format === null || text === null) throw new Error(damaged);
  if (format !== version)
    throw new Error(`it has format ${format}, and this page reads ${version}`);

  const packed = new Blob([fromBase64Url(text)]).stream();
  const scenario = await readJsonObject(packed.pipeThrough(new DecompressionStream("deflate")));
  return { scenario, view: readView(query) };
}

function readView(query: URLSearchParams): View {
  const entries = viewKeys.flatMap((key) => {
    const text = query.get(key);
    if (text === null) return [];
    if (!/^\d{1,12}(\.\d+)?$/.test(text)) throw new Error(`its ${key}, “${text}”, is not a number`);
    return [[key, Number(text)]];
  });
  return Object.fromEntries(entries);
}

function fromBase64Url(text: string): Uint8Array<ArrayBuffer> {
  try {
    const binary = atob(text.replaceAll("-", "+").replaceAll("_", "/"));
    return Uint8Array.from(binary, (character) => character.charCodeAt(0));
  } catch (error) {
    throw new Error(damaged, { cause: error });
  }
}
