import "../styles/classroom.css";
import { longestQuestion, type Mode, withMode } from "../state/mode";
import { box, button, element, note, setText } from "../ui/dom";

function addressOf(link: string, mode: Mode): string {
  return new URL(withMode(link, mode), location.href).href;
}

function frameMarkup(link: string): string {
  const src = addressOf(link, { embed: true });
  return element("iframe", { src, width: 800, height: 450, title: document.title }).outerHTML;
}

/** Text to be copied, which can also be selected by hand. */
function copyable(
  label: string,
  status: HTMLElement,
): { node: HTMLElement; text: HTMLInputElement } {
  const text = element("input", { type: "text", readonly: "", "aria-label": label });
  const copy = button(`Copy the ${label.toLowerCase()}`, () => {
    text.select();
    navigator.clipboard.writeText(text.value).then(
      () => setText(status, `${label} copied.`),
      () => setText(status, "The browser refused to copy. The text is selected."),
    );
  });
  return { node: box("row copyable", text, copy), text };
}

/** The built site has taut.html beside it. */
function offlineCopy(): HTMLElement[] {
  if (import.meta.env.MODE !== "production") return [];
  return [
    element("h3", {}, "With no network"),
    note("The whole page as one file. A link opens in it too: copy the part from the # on."),
    box(
      "row",
      element("a", { class: "button", href: "taut.html", download: "" }, "Download taut.html"),
    ),
  ];
}

/** A run as a question, as a frame for a slide, or as a file. */
export function shareWithClass(link: string, signal: AbortSignal): void {
  const status = element("span", { class: "note", role: "status" });
  const question = element("textarea", { rows: 2, maxlength: longestQuestion });
  const homework = copyable("Homework link", status);
  const frame = copyable("Embed code", status);
  const ask = (): void => {
    homework.text.value = addressOf(link, { hide: true, ask: question.value.trim() });
  };
  question.addEventListener("input", ask);
  ask();
  frame.text.value = frameMarkup(link);

  const dialog = element("dialog", { class: "card", "aria-label": "Share with a class" });
  dialog.append(
    box(
      "stack",
      element("h2", {}, "Share with a class"),
      element("h3", {}, "As a question"),
      note("The link states the situation, and hides the results until the reader asks for them."),
      element("label", { class: "stack note" }, "Your question", question),
      homework.node,
      element("h3", {}, "In a slide"),
      note("The main drawings and the player, scaled to a frame of 16 by 9."),
      frame.node,
      ...offlineCopy(),
      box(
        "row",
        button("Close", () => dialog.close(), "primary"),
        status,
      ),
    ),
  );
  dialog.addEventListener("close", () => dialog.remove());
  signal.addEventListener("abort", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}
