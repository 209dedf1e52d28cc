#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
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

namespace detail {

/// Deadlines leave the library as plain times and pass through this, because GCC returns an
/// optional from a function by way of a store that stalls the processor.
constexpr std::optional<Time> unless_never(Time deadline) {
    return deadline == Time::max() ? std::nullopt : std::optional(deadline);
}

} // namespace detail

} // namespace taut
