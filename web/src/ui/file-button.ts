import { clearNotice, showNotice } from "../shell/notice";
import { button, element } from "./dom";
import { reasonOf } from "./errors";

/** A button that asks for a file, and its hidden input. A refusal becomes a notice. */
export function fileButton(
  label: string,
  accept: string,
  open: (file: File) => Promise<void>,
): [HTMLButtonElement, HTMLElement] {
  const input = element("input", { type: "file", accept, hidden: "" });
  input.addEventListener("change", () => {
    const file = input.files?.[0];
    if (!file) return;
    clearNotice();
    open(file).catch((error) => showNotice(`Cannot open ${file.name}: ${reasonOf(error)}`));
    input.value = "";
  });
  return [button(label, () => input.click()), input];
}
