// Generated from core/src/base/setting_table.cpp by the CMake target update_settings.

export interface TautSettings {
  /** Most data packets in flight. */
  windowPackets?: number;
  /** The least retransmission timeout. */
  rtoFloorMs?: number;
  /** How long sending may go unanswered. */
  peerTimeoutMs?: number;
  /** Most repair bytes per data byte. */
  redundancy?: number;
  /** The longest UDP payload. In bytes. */
  maxDatagram?: number;
  /** A cap on the sending rate to one peer. 0 is none. */
  maxRateMbps?: number;
  /** Each step doubles a busy channel's share of the link. */
  priorities?: readonly number[];
  /** Whether what is in flight follows the path, or is always the whole window. */
  congestion?: "adaptive" | "fixed";
}

export interface SessionSettings extends TautSettings {
  /** Clusters with different names ignore each other. */
  cluster?: string;
  /** The longest message to send or accept. In bytes. */
  maxMessage?: number;
  /** What each channel holds until its outcome. In bytes. */
  sendBuffer?: number;
  /** What the peer may have sent and not yet seen delivered. In bytes. */
  receiveBuffer?: number;
}

export interface SwimSettings {
  /** The other keys override it. */
  preset?: "lan" | "slowLink" | "patient";
  /** How often a node probes one other. */
  probeIntervalMs?: number;
  /** The least wait for each attempt of a probe. */
  probeTimeoutMs?: number;
  /** Attempts before an accusation. */
  probeAttempts?: number;
  /** Helpers asked in each later attempt. */
  indirectProbes?: number;
  /** The least time that a suspect has to answer. */
  suspicionTimeoutMs?: number;
  /** How many times as long an unconfirmed suspicion lasts. */
  unconfirmedFactor?: number;
  /** A node that doubts its health counts the probe's timeout up to this many times. */
  maxSlowdown?: number;
  /** The time between rounds of pushing news. */
  gossipIntervalMs?: number;
  /** Members told in each round. */
  gossipFanout?: number;
  /** The least time between state exchanges. */
  syncIntervalMs?: number;
  /** How often to try dead members and absent introducers. */
  redialIntervalMs?: number;
  /** How long a member that died or left is remembered. */
  forgetAfterMs?: number;
}

export interface NodeSwimSettings extends SwimSettings {
  /** How long a join may go unanswered before that is reported. */
  joinTimeoutMs?: number;
  /** The most members to hold, self included. */
  maxMembers?: number;
}
