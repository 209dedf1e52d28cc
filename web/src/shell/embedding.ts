import "../styles/embed.css";
import { readMode, withMode } from "../state/mode";
import { parseAddress } from "../state/permalink";
import { box, button, element, required } from "../ui/dom";

/** The room that embed.css lays a scene out in. */
const stage = { width: 960, height: 540 };
/** In a narrower frame the page keeps a phone's layout, and scrolls. */
const narrowest = 704;

/** Where a scene is taller than the stage, it shrinks by up to this before it scrolls. */
const leastShare = 0.7;

function scaleToFrame(signal: AbortSignal): void {
  let [zoom, least] = [1, 1];
  const scale = (wanted: number): void => {
    zoom = Math.max(wanted, least);
    document.documentElement.style.setProperty("--fit", String(zoom));
  };
  const shrink = (): void => {
    const { height } = document.body.getBoundingClientRect();
    if (height > innerHeight + 0.5) scale((0.995 * zoom * innerHeight) / height);
  };
  const refit = (): void => {
    const fit = Math.min(innerWidth / stage.width, innerHeight / stage.height);
    least = innerWidth < narrowest ? 1 : leastShare * fit;
    scale(innerWidth < narrowest ? 1 : fit);
  };
  // Scaling changes the height, which an observer may not do from inside its own callback.
  const observer = new ResizeObserver(() => requestAnimationFrame(shrink));
  observer.observe(document.body);
  signal.addEventListener("abort", () => observer.disconnect());
  for (const change of ["resize", "hashchange"]) addEventListener(change, refit, { signal });
  refit();
}

/** For a frame in a slide: the page is scaled to it, and its controls wait behind a button. */
export function embed(signal: AbortSignal): void {
  const root = document.documentElement;
  const controls = button("Controls", () => {
    controls.ariaExpanded = String(root.toggleAttribute("data-controls"));
  });
  controls.ariaExpanded = "false";
  const whole = element("a", { class: "button", target: "_blank" }, "Open in full");
  const aim = (): void => {
    const mode = readMode(parseAddress(location.hash).query);
    whole.href = withMode(location.hash, { ...mode, embed: false });
  };
  for (const use of ["focus", "pointerdown"]) whole.addEventListener(use, aim);
  const bar = box("row embed-bar", controls, whole);

  root.dataset.embed = "";
  required("main").before(bar);
  aim();
  scaleToFrame(signal);
  signal.addEventListener("abort", () => {
    bar.remove();
    delete root.dataset.embed;
    delete root.dataset.controls;
  });
}
