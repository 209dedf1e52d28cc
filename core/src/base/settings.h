#pragma once

#include "base/perimeter.h"

namespace taut::detail {

/// What a message costs in a buffer or in credit, beyond its payload.
inline constexpr std::size_t message_charge = 64;

/// The reserved channel's longest message, and its send buffer and credit, in every configuration.
inline constexpr std::size_t reserved_capacity = std::size_t{1} << 20;

inline constexpr unsigned highest_priority = 7;

/// A checked `Config`, with its defaults worked out.
struct Settings {
    /// Throws `std::invalid_argument`, naming the setting.
    Settings(const Config& config, const UdpTransport& transport);

    /// These two may change while running, and throw as the constructor does.
    void set_max_rate(std::optional<std::uint64_t> rate);
    void set_priority(unsigned channel, unsigned priority);

    std::size_t window;
    Congestion congestion;
    Duration rto_floor;
    Duration peer_timeout;
    std::string cluster;
    double redundancy;
    std::size_t max_message;
    std::size_t max_datagram;
    std::size_t send_buffer;
    std::size_t receive_buffer;

    /// What those two may grow to on a path that needs it.
    std::size_t most_send_buffer;
    std::size_t most_receive_buffer;
    std::optional<std::uint64_t> max_rate;
    std::array<std::uint8_t, channel_count> priorities;
    std::uint8_t top_priority;

    /// `transport_overhead` is that of a connection's packets. Any other has this much more.
    std::uint8_t envelope_extra = 0;
    Perimeter perimeter;
    std::size_t transport_overhead;

    /// Where packet and sequence numbers start. Both ends must agree; only tests change it.
    std::uint64_t first_number = 0;
};

} // namespace taut::detail
