import type { Action } from "taut-sim";
import { box, button, element } from "../../ui/dom";
import type { MeshState } from "./beliefs";
import type { Picking } from "./node-marks";
import { unusedName } from "./script";

const pauseMs = 1500;

interface Deed {
  readonly label: string;
  action(node: string, state: MeshState): Action;
  isPossible(place: number, state: MeshState): boolean;
}

const deeds: readonly Deed[] = [
  {
    label: "Crash",
    action: (node) => ({ type: "crash", node }),
    isPossible: (place, state) => state.isUp(place),
  },
  {
    label: `Pause ${pauseMs / 1000} s`,
    action: (node) => ({ type: "pause", node, forMs: pauseMs }),
    isPossible: (place, state) => state.status[place] === "running",
  },
  {
    label: "Restart",
    action: (node) => ({ type: "restart", node }),
    isPossible: (place, state) => state.status[place] !== "absent",
  },
  {
    label: "Cut off",
    action: (node) => ({ type: "partition", nodes: [node] }),
    isPossible: (place, state) => state.isUp(place) && state.side[place] === 0,
  },
  {
    label: "Split in two",
    action: (_, state) => {
      const present = state.names.filter((_, place) => state.status[place] !== "absent");
      return { type: "partition", nodes: present.slice(Math.ceil(present.length / 2)) };
    },
    isPossible: (_, state) => state.side.every((side) => side === 0),
  },
  {
    label: "Heal",
    action: () => ({ type: "heal" }),
    isPossible: (_, state) => state.side.some((side) => side !== 0),
  },
  {
    label: "Add a node",
    action: (via, state) => ({ type: "join", node: unusedName(state.names), via }),
    isPossible: (place, state) => state.isUp(place),
  },
];

/** The buttons that do things to the mesh at the playhead, and the node that they do them to. */
export class Hand implements Picking {
  readonly node: HTMLElement;
  private readonly menu = element("select", { id: "victim" });
  private readonly buttons: readonly { deed: Deed; control: HTMLButtonElement }[];
  private state: MeshState | undefined;
  private chosen = "";
  private refreshedFor = -1;

  constructor(
    act: (action: Action) => void,
    private readonly onSelect: () => void,
  ) {
    this.buttons = deeds.map((deed) => ({
      deed,
      control: button(
        deed.label,
        () => this.state && act(deed.action(this.selected(), this.state)),
      ),
    }));
    this.menu.addEventListener("change", () => this.select(this.menu.value));
    const label = element("label", { for: "victim", class: "note" }, "Node");
    const row = box("row", label, this.menu, ...this.buttons.map(({ control }) => control));
    this.node = element("fieldset", { class: "field" }, element("legend", {}, "Do this now"), row);
  }

  selected(): string {
    return this.chosen;
  }

  select(name: string): void {
    this.choose(name);
    this.onSelect();
  }

  show(state: MeshState): void {
    this.state = state;
    this.menu.replaceChildren(...state.names.map((name) => element("option", {}, name)));
    const fallback = state.names[1] ?? state.names[0] ?? "";
    this.choose(state.names.includes(this.chosen) ? this.chosen : fallback);
  }

  refresh(): void {
    const { state } = this;
    if (!state || state.version === this.refreshedFor) return;
    this.refreshedFor = state.version;
    for (const { deed, control } of this.buttons) {
      const disabled = !deed.isPossible(state.place(this.selected()), state);
      if (control.disabled === disabled) continue;
      // A button that has just done its deed would take the keyboard's focus down with it.
      if (disabled && document.activeElement === control) this.menu.focus();
      control.disabled = disabled;
    }
  }

  private choose(name: string): void {
    this.chosen = name;
    this.menu.value = name;
    this.refreshedFor = -1;
  }
}
