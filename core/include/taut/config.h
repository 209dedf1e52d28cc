#pragma once

#include <array>
#include <optional>
#include <string>

#include "taut/types.h"

namespace taut {

/// What decides how much is in flight.
enum class Congestion : std::uint8_t {
    Adaptive, ///< Follows the path: fills it, keeps its queue short, and takes random loss for
              ///< noise.
    Fixed,    ///< Keeps `window_pkts` in flight whatever becomes of them, so set that too.
};

/// The two ends of a connection may differ in everything but `cluster`.
struct Config {
    /// Most data packets in flight, 1 to 1,048,576. Throughput is at most window × datagram / RTT:
    /// by default 10 Gbit/s at 30 ms.
    std::size_t window_pkts = 32'768;

    /// The least retransmission timeout. Lower it where the RTT is short and steady; set below the
    /// link's delay spikes, it buys needless resends.
    Duration rto_floor = std::chrono::milliseconds(25);

    /// How long sending may go unanswered before its messages are given up.
    Duration peer_timeout = std::chrono::seconds(30);

    /// Keys the checksum, so that clusters with different names ignore each other. Not a secret.
    std::string cluster{};

    /// Most repair bytes per data byte, 0 to 16. Repair is spent only as measured loss warrants.
    double redundancy = 0.0;

    /// The longest message to send or accept, up to 1 GiB.
    std::size_t max_message = std::size_t{1} << 20;

    /// The longest UDP payload, 128 to 65,507. The least of this, the peer's and the transport's
    /// applies. The default fits every IPv6 path.
    std::size_t max_datagram = 1200;

    /// Bytes that each channel holds until their outcome, counting 64 more for each message.
    /// An empty channel takes any legal message. Unless set, it follows the path, from 1.4 MiB to
    /// 64 MiB; under `Congestion::Fixed` it is 1 MiB and six windows.
    std::optional<std::size_t> send_buffer = std::nullopt;

    /// Bytes that the peer may have sent and not yet seen delivered, counted likewise and with the
    /// same default. Fragmented messages have as much again, plus `max_message`.
    std::optional<std::size_t> receive_buffer = std::nullopt;

    /// A cap on the sending rate to one peer, in bits of UDP payload per second, at least 1,000.
    /// It counts acks, repair and sealing, but not the handshake or gossip.
    std::optional<std::uint64_t> max_rate = std::nullopt;

    /// A priority for each channel, 0 to 7. Each step doubles a busy channel's share of the link,
    /// and an eighth of the window is kept for the highest.
    std::array<std::uint8_t, channel_count> priorities{};

    /// Lets unsealed datagrams go to, and come from, other machines. Anybody who can reach the
    /// port can then read, forge and join. Without it, an unsealed socket serves loopback only.
    bool allow_plaintext = false;

    Congestion congestion = Congestion::Adaptive;
};

} // namespace taut
