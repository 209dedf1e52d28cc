#pragma once

#include "taut/types.h"

namespace taut {

/// What holds a flow back.
enum class Limit : std::uint8_t {
    Application, ///< Nothing does: no message waits.
    Network,     ///< The path carries no more.
    Window,      ///< `Config::window_pkts`.
    MaxRate,     ///< A cap on the rate.
    Receiver,    ///< The peer has yet to hand over what it holds.
};

/// One peer's figures. Counters run for the life of the object; bytes are UDP payload. A `Node`
/// counts foreign and rejected packets in its `NodeStats`, and not here.
struct Stats {
    Duration srtt{}; ///< Smoothed round-trip time; zero until the first handshake.
    Duration rttvar{};
    Duration min_rtt{};
    Duration rto{};
    double loss = 0.0; ///< Recent share of packets lost on the way out, before repair.

    std::uint64_t packets_in_flight = 0;
    std::uint64_t send_buffered = 0;    ///< Bytes charged to the send buffers.
    std::uint64_t receive_buffered = 0; ///< Bytes charged for messages that wait for delivery.

    std::uint64_t messages_sent = 0;      ///< Accepted by `send`.
    std::uint64_t messages_received = 0;  ///< Given to the handler.
    std::uint64_t messages_delivered = 0; ///< This and the next two count outcomes.
    std::uint64_t messages_dropped = 0;
    std::uint64_t messages_unknown = 0;

    std::uint64_t packets_sent = 0; ///< Of every kind.
    std::uint64_t bytes_sent = 0;
    std::uint64_t packets_received = 0;
    std::uint64_t bytes_received = 0;
    std::uint64_t packets_lost = 0;      ///< Declared lost.
    std::uint64_t spurious_losses = 0;   ///< Declared lost, then acknowledged after all.
    std::uint64_t retransmits = 0;       ///< Packets that carried data sent before.
    std::uint64_t timeouts = 0;          ///< Expiries of the retransmission timer.
    std::uint64_t packets_duplicate = 0; ///< Received more than once.
    std::uint64_t packets_foreign = 0;   ///< Damaged, malformed, or of another cluster.
    std::uint64_t packets_rejected = 0;  ///< From another address, or of an earlier connection.

    std::uint64_t repair_sent = 0; ///< Repair packets.
    std::uint64_t repair_bytes_sent = 0;
    std::uint64_t repair_used = 0;   ///< Packets that this side rebuilt from the peer's repair.
    std::uint64_t repair_wasted = 0; ///< Repair packets received that rebuilt nothing.

    /// Of the rejected, unsealed ones from another machine: see `Config::allow_plaintext`.
    std::uint64_t packets_plaintext = 0;

    /// Of the foreign, those from a release with another wire version: upgrade every end together.
    std::uint64_t packets_other_version = 0;

    /// Received, but not handed over: past their `ttl`, or behind a newer one with their `key`.
    std::uint64_t messages_stale = 0;

    /// Class 0 messages that waited for the application, and gave way to newer ones.
    std::uint64_t messages_evicted = 0;

    /// Given up by this side before any of them was sent, because the link could not keep up.
    std::uint64_t messages_shed = 0;

    /// What the path is thought to carry for this flow, in bits of UDP payload per second. Until
    /// the flow has filled the path, this is a lower bound.
    std::uint64_t rate = 0;

    /// How long a new message would wait at this side, behind all that waits now. One on a quiet
    /// channel goes sooner.
    Duration send_delay{};

    Limit limit = Limit::Application;
    std::uint8_t relays = 0;        ///< Members between the two ends: `Node::route` names them.
    std::uint64_t window = 0;       ///< Bytes that may be in flight.
    std::uint64_t max_datagram = 0; ///< The longest that the path is known to carry.
};

} // namespace taut
