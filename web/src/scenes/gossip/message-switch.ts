import type { Scenario } from "taut-sim";
import { button, setText } from "../../ui/dom";
import type { Edit } from "../settings";
import { sendsMessages, withMessages, withoutMessages } from "./messages";
import type { Picking } from "./node-marks";

/** Moves the stream of messages to the link that is picked, or ends it if it is there. */
export class MessageSwitch {
  readonly node: HTMLElement;
  private scenario: Scenario = {};

  constructor(
    private readonly picking: Picking,
    edit: Edit,
  ) {
    this.node = button("", () => {
      const { node, peer } = picking.selected();
      edit((scenario) =>
        sendsMessages(scenario, node, peer)
          ? withoutMessages(scenario)
          : withMessages(scenario, node, peer),
      );
    });
  }

  /** To be called whenever the scenario or the pick has changed. */
  refresh(scenario = this.scenario): void {
    this.scenario = scenario;
    const { node, peer } = this.picking.selected();
    const isOn = sendsMessages(scenario, node, peer);
    setText(this.node, isOn ? "Stop the messages" : `Send messages from ${node} to ${peer}`);
  }
}
