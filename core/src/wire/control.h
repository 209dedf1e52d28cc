#pragma once

#include "taut/types.h"

namespace taut::wire {

/// The first byte of a class 2 message on the reserved channel. docs/wire-format-topics.md has
/// the layouts. A node that has neither topics nor requests knows `Interest` and `Unserved`.
enum class ControlKind : std::uint8_t {
    Interest, ///< All of the sender's subscriptions. It outdates every earlier control.
    Changes,  ///< To those.
    Ask,      ///< For an Interest.
    Known,    ///< Aliases whose names need not be sent again.
    Floors,   ///< Where the order of some topics goes on.
    Keep,     ///< The aliases that are still in use.
    Unserved, ///< The start of a message that there was no service for.
};

/// How much of the message an Unserved repeats, at most.
inline constexpr std::size_t unserved_quote_size = 10;

} // namespace taut::wire
