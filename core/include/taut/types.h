#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>

namespace taut {

using ByteSpan = std::span<const std::byte>;

using Duration = std::chrono::nanoseconds;

/// A reading of a transport's monotonic clock: the time since that clock's own origin.
using Time = std::chrono::nanoseconds;

enum class Class : std::uint8_t {
    Unreliable = 0,        ///< May be lost or reordered; never arrives twice.
    ReliableUnordered = 1, ///< Exactly once, in any order.
    ReliableOrdered = 2,   ///< Exactly once, in send order within its channel.
};

/// Channels are numbered from 0 to `channel_count - 1`.
inline constexpr std::size_t channel_count = 16;

} // namespace taut
