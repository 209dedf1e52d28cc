import { leastIndex } from "d3";
import { box, element, setText } from "./dom";

/** A control that shows a value, and reports the user's changes to it. */
export interface Field<Value> {
  readonly node: HTMLElement;
  set(value: Value): void;
}

let fields = 0;

/** A slider over chosen stops. It also shows a value between them, as a file may hold. */
export function slider(
  label: string,
  stops: readonly number[],
  describe: (value: number) => string,
  onChange: (value: number) => void,
): Field<number> {
  const id = `field-${fields++}`;
  const input = element("input", { id, type: "range", min: 0, max: stops.length - 1 });
  const shown = element("span", { class: "value", "aria-hidden": "true" });
  const chosen = (): number => stops[input.valueAsNumber] ?? 0;
  const say = (value: number): void => {
    setText(shown, describe(value));
    input.setAttribute("aria-valuetext", describe(value));
  };

  input.addEventListener("input", () => say(chosen()));
  input.addEventListener("change", () => onChange(chosen()));
  return {
    node: box("field slider", element("label", { for: id }, label), shown, input),
    set(value) {
      input.valueAsNumber = leastIndex(stops, (stop) => Math.abs(stop - value)) ?? 0;
      say(value);
    },
  };
}

export function choice<Value>(
  label: string,
  options: readonly (readonly [Value, string])[],
  onChange: (value: Value) => void,
): Field<Value> {
  const name = `field-${fields++}`;
  const radios = options.map(([value, text]) => {
    const input = element("input", { type: "radio", name });
    input.addEventListener("change", () => onChange(value));
    return { value, input, label: element("label", {}, input, text) };
  });
  const segments = box("segments", ...radios.map((radio) => radio.label));
  return {
    node: element("fieldset", { class: "field" }, element("legend", {}, label), segments),
    set(value) {
      for (const radio of radios) radio.input.checked = radio.value === value;
    },
  };
}

/** For more options than a `choice` has room for. */
export function menu<Value>(
  label: string,
  options: readonly (readonly [Value, string])[],
  onChange: (value: Value) => void,
): Field<Value> {
  const id = `field-${fields++}`;
  const select = element(
    "select",
    { id },
    ...options.map(([, text]) => element("option", {}, text)),
  );
  select.addEventListener("change", () => {
    const chosen = options[select.selectedIndex];
    if (chosen) onChange(chosen[0]);
  });
  return {
    node: box("field menu", element("label", { for: id }, label), select),
    set(value) {
      select.selectedIndex = options.findIndex(([each]) => each === value);
    },
  };
}

export type FieldMaker<Value> = (onChange: (value: Value) => void) => Field<Value>;

/** A choice between two named options, the second of which is `true`. */
export function toggle(label: string, off: string, on: string): FieldMaker<boolean> {
  return (change) =>
    choice(
      label,
      [
        [false, off],
        [true, on],
      ],
      change,
    );
}
