import { box, button, element } from "../../ui/dom";
import type { Field } from "../../ui/fields";
import { ms } from "../../ui/format";
import type { Arrow } from "./arrows";
import { isDroppedByHand } from "./drops";
import type { TextbookRun } from "./model";

/** Does with the keyboard what a click on an arrow does. */
export function packetMenu(toggle: (arrow: Arrow) => void): Field<TextbookRun> {
  const menu = element("select", { "aria-label": "Packet" });
  let run: TextbookRun | undefined;
  const chosen = (): Arrow | undefined =>
    run?.sides.flatMap(({ arrows }) => arrows).find(({ packet }) => packet.id === menu.value);
  const act = button("", () => {
    const arrow = chosen();
    if (arrow) toggle(arrow);
  });
  const label = (): void => {
    const arrow = chosen();
    const isDropped = Boolean(run && arrow && isDroppedByHand(run.scenario, arrow));
    act.textContent = isDropped ? "Undo this drop" : "Drop this packet";
    act.disabled = !isDropped && (!arrow || arrow.packet.arrivesMs === null);
  };
  const option = ({ packet, label: name, leavesMs }: Arrow): HTMLElement =>
    element(
      "option",
      { value: packet.id },
      `${ms(leavesMs)}: ${name}${packet.arrivesMs === null ? ", lost" : ""}`,
    );
  menu.addEventListener("change", label);
  return {
    node: box("row", menu, act),
    set(shown) {
      run = shown;
      const { value } = menu;
      menu.replaceChildren(
        ...shown.sides.map(({ lane, arrows }) =>
          element("optgroup", { label: lane.label }, ...arrows.map(option)),
        ),
      );
      menu.value = value;
      if (menu.selectedIndex < 0) menu.selectedIndex = 0;
      label();
    },
  };
}
