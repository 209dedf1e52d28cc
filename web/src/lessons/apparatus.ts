import { type GossipRun, loadGossip } from "../scenes/gossip/model";
import { MeshViews } from "../scenes/gossip/views";
import { type DiagramKind, Diagrams } from "../scenes/retransmits/diagrams";
import { loadTransfer, type TransferRun } from "../scenes/retransmits/model";
import { loadTrade, type TradeRun } from "../scenes/trade/model";
import { tailChart } from "../scenes/trade/tail-chart";
import type { Apparatus } from "./lesson";

export function diagrams(speed: number, ...kinds: readonly DiagramKind[]): Apparatus<TransferRun> {
  return {
    scene: "retransmits",
    speed,
    load: loadTransfer,
    stage: (signal) => new Diagrams(kinds, signal),
  };
}

export const distribution: Apparatus<TradeRun> = {
  scene: "trade",
  speed: 10,
  load: loadTrade,
  stage: tailChart,
};

export const meshViews: Apparatus<GossipRun> = {
  scene: "gossip",
  speed: 1,
  load: loadGossip,
  stage: (signal) => new MeshViews(signal),
};
