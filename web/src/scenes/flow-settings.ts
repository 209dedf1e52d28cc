import type { Flow, Scenario } from "taut-sim";
import { isTaut, isTcp, withFlows } from "../sim/scenario";
import { box, element } from "../ui/dom";
import type { Field } from "../ui/fields";
import { type Edit, type Setting, settingsPanel } from "./settings";

/** Picks one flow of a kind. It shows only where there is a choice. */
class FlowMenu {
  readonly node: HTMLElement;
  readonly menu = element("select");
  private names: readonly string[] = [];

  constructor(
    label: string,
    private readonly isOfKind: (flow: Flow) => boolean,
  ) {
    this.node = box("field menu", element("label", {}, label, this.menu));
  }

  offer({ flows = [] }: Scenario): void {
    const names = flows.filter(this.isOfKind).map(({ name = "" }) => name);
    this.node.hidden = names.length < 2;
    if (names.join() === this.names.join()) return;
    this.names = names;
    this.menu.replaceChildren(...names.map((name) => element("option", {}, name)));
  }
}

/** Settings that act on one taut flow and one TCP flow, so that a file's flows stay different. */
export function flowSettingsPanel(settings: readonly Setting[], edit: Edit): Field<Scenario> {
  const menus = [
    new FlowMenu("taut flow to change", isTaut),
    new FlowMenu("TCP flow to change", isTcp),
  ];
  const narrowed = (scenario: Scenario): Scenario => ({
    ...scenario,
    flows: scenario.flows?.filter(({ name }) => menus.some(({ menu }) => menu.value === name)),
  });
  const panel = settingsPanel(settings, (change) =>
    edit((scenario) => {
      const { flows, ...rest } = change(narrowed(scenario));
      const changed = (flow: Flow): Flow => flows?.find(({ name }) => name === flow.name) ?? flow;
      return withFlows({ ...scenario, ...rest }, changed);
    }),
  );

  let shown: Scenario = {};
  panel.node.prepend(...menus.map(({ node }) => node));
  for (const { menu } of menus) menu.addEventListener("change", () => panel.set(narrowed(shown)));
  return {
    node: panel.node,
    set(scenario) {
      shown = scenario;
      for (const menu of menus) menu.offer(scenario);
      panel.set(narrowed(scenario));
    },
  };
}
