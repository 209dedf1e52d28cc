import { element } from "../ui/dom";
import type { Field } from "../ui/fields";
import { showNotice } from "./notice";

/** For giving each student a run of their own. */
export function seedBox(onChange: (seed: number) => void): Field<number> {
  const input = element("input", { type: "text", inputmode: "numeric", size: 8 });
  let shown = "";
  input.addEventListener("change", () => {
    const text = input.value.trim();
    input.value = shown;
    if (/^\d+$/.test(text) && Number.isSafeInteger(Number(text))) onChange(Number(text));
    else showNotice(`A seed is a whole number from 0 to 2^53 − 1, and “${text}” is not.`);
  });
  return {
    node: element("label", { class: "row note" }, "Seed", input),
    set(seed) {
      // The chase moves on to the next seed by itself, also while one is being typed.
      if (input.value === shown) input.value = String(seed);
      shown = String(seed);
    },
  };
}
