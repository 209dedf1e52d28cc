import { box, button, element, required } from "../ui/dom";

export function clearNotice(): void {
  required("#notice").replaceChildren();
}

/** Tells the user that something was refused, and why. */
export function showNotice(text: string): void {
  const longest = 400;
  const shown = text.length > longest ? `${text.slice(0, longest)}…` : text;
  const sentence = /[.?…]$/.test(shown) ? shown : `${shown}.`;
  required("#notice").replaceChildren(
    box("", element("p", {}, sentence), button("Dismiss", clearNotice)),
  );
}
