import { type ChartKind, Charts } from "../scenes/congestion/charts";
import { type CongestionRun, loadCongestion } from "../scenes/congestion/model";
import { type GossipRun, loadGossip } from "../scenes/gossip/model";
import { MeshViews } from "../scenes/gossip/views";
import { type DiagramKind, Diagrams } from "../scenes/retransmits/diagrams";
import { loadTransfer, type TransferRun } from "../scenes/retransmits/model";
import { Ladders } from "../scenes/textbook/ladders";
import { loadTextbook, type TextbookRun } from "../scenes/textbook/model";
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

export const ladders: Apparatus<TextbookRun> = {
  scene: "textbook",
  speed: 0.02,
  load: loadTextbook,
  stage: (signal) => new Ladders(signal),
};

export function charts(...kinds: readonly ChartKind[]): Apparatus<CongestionRun> {
  return {
    scene: "congestion",
    speed: 4,
    load: loadCongestion,
    stage: (signal) => new Charts(kinds, signal),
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
