import type { Scenario } from "taut-sim";
import { chase } from "../scenes/chase";
import { sceneFor } from "../scenes/home";
import type { Scene } from "../scenes/scene";
import { readMode } from "../state/mode";
import { type Address, decodeLink, parseAddress } from "../state/permalink";
import type { Run } from "../state/replay";
import { required } from "../ui/dom";
import { reasonOf } from "../ui/errors";
import { clearNotice, showNotice } from "./notice";
import { ScenePage } from "./scene-page";
import { markCurrent } from "./tabs";

type Page = Pick<ScenePage<Run>, "open" | "prepare">;
type PageMaker = (signal: AbortSignal) => Page;
type Section = (main: HTMLElement, address: Address, signal: AbortSignal) => Promise<void> | void;

/** Ends everything that the present page started. */
let stay = new AbortController();
let embedding: AbortController | undefined;

function pageOf<Loaded extends Run>(scene: Scene<Loaded>): PageMaker {
  return (signal) =>
    new ScenePage(scene, signal, (scenario, cancel) => openScenario(scenario, scene.id, cancel));
}

const landing = pageOf(chase);

/** Scenes other than the landing page are fetched when they are first visited. */
const scenes = new Map<string, () => Promise<PageMaker>>([
  ["chase", async () => landing],
  ["retransmits", async () => pageOf((await import("../scenes/retransmits")).retransmits)],
  ["textbook", async () => pageOf((await import("../scenes/textbook")).textbook)],
  ["congestion", async () => pageOf((await import("../scenes/congestion")).congestion)],
  ["trade", async () => pageOf((await import("../scenes/trade")).trade)],
  ["gossip", async () => pageOf((await import("../scenes/gossip")).gossip)],
]);

/** The parts of the page that are not one scenario under a player. */
const sections = new Map<string, () => Promise<Section>>([
  ["lessons", async () => (await import("../lessons/route")).showLessons],
  ["write", async () => (await import("../scenes/write/route")).showWorkshop],
  ["trace", async () => (await import("../scenes/trace/route")).showTrace],
  ["recording", async () => (await import("../scenes/recording/route")).showRecording],
  ["homework", async () => (await import("../lessons/homework")).showHomework],
]);

function leave(next: AbortController): void {
  const left = stay;
  stay = next;
  left.abort();
  clearNotice();
  required("main").focus({ preventScroll: true });
  scrollTo(0, 0);
}

/** The present page stays until the new one has its run, so a scenario that fails costs nothing. */
async function openScenario(scenario: Scenario, from: string, cancel: AbortSignal): Promise<void> {
  const section = sceneFor(scenario, from);
  const next = new AbortController();
  cancel.addEventListener("abort", () => stay === next || next.abort());
  const makePage = (await scenes.get(section)?.()) ?? landing;
  if (cancel.aborted) return;
  const enter = await makePage(next.signal).prepare(scenario);
  if (cancel.aborted) return;
  leave(next);
  markCurrent(section);
  enter(required("main"));
}

/** #/open leaves the choice of scene to the page. The scene says what is wrong with a bad link. */
function sceneOfLink(query: URLSearchParams): Promise<string> {
  return decodeLink(query)
    .then((setup) => (setup ? sceneFor(setup.scenario, "open") : "chase"))
    .catch(() => "retransmits");
}

/** A frame stays embedded as its reader follows the page's own links. */
async function embedIfAsked({ query }: Address): Promise<void> {
  if (readMode(query).embed) {
    const { embed } = await import("./embedding");
    if (embedding) return;
    embedding = new AbortController();
    embed(embedding.signal);
  } else if (window === top) {
    embedding?.abort();
    embedding = undefined;
  }
}

async function show(address: Address, signal: AbortSignal): Promise<void> {
  await embedIfAsked(address);
  const [asked = "chase"] = address.path;
  const name = asked === "open" ? await sceneOfLink(address.query) : asked;
  if (signal.aborted) return;
  const isKnown = sections.has(name) || scenes.has(name);
  if (!isKnown) showNotice(`There is no scene called “${name}”.`);
  markCurrent(isKnown ? name : "chase");
  const section = await sections.get(name)?.();
  const makePage = (await scenes.get(name)?.()) ?? landing;
  if (signal.aborted) return;
  if (section) await section(required("main"), address, signal);
  else await makePage(signal).open(required("main"), address.query);
}

function visit(): void {
  const { signal } = stay;
  show(parseAddress(location.hash), signal).catch((error) => {
    if (signal.aborted) return;
    required("main").replaceChildren();
    showNotice(`The page could not start: ${reasonOf(error)}`);
  });
}

export function startRouter(): void {
  addEventListener("hashchange", () => {
    leave(new AbortController());
    visit();
  });
  visit();
}
