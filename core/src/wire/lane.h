#pragma once

#include "taut/types.h"

namespace taut::wire {

/// Carries what a node's services tell each other, with its own credit, and is never paused.
inline constexpr std::uint8_t reserved_channel = channel_count;

/// These carry the application's data on a service's behalf, and share the application's credit.
inline constexpr std::uint8_t first_service_channel = reserved_channel + 1;
inline constexpr std::size_t service_channel_count = 4;

/// One class on one channel: the scope of a message's sequence number.
class Lane {
public:
    /// Every valid index is below this.
    static constexpr std::size_t count = 3 * (first_service_channel + service_channel_count);

    constexpr Lane() = default;
    constexpr explicit Lane(std::size_t index) : index_(static_cast<std::uint8_t>(index)) {}
    constexpr Lane(std::size_t channel, Class cls)
        : Lane(3 * channel + static_cast<std::size_t>(cls)) {}

    constexpr std::uint8_t index() const { return index_; }
    constexpr std::uint64_t bit() const { return std::uint64_t{1} << index_; }
    constexpr std::uint8_t channel() const { return index_ / 3; }
    constexpr Class cls() const { return static_cast<Class>(index_ % 3); }
    constexpr bool reliable() const { return (bit() & unreliable_lanes) == 0; }
    constexpr bool reserved() const { return index_ >= 3 * reserved_channel && !of_service(); }
    constexpr bool of_service() const { return index_ >= 3 * first_service_channel; }

    friend constexpr bool operator==(Lane, Lane) = default;

private:
    static constexpr std::uint64_t unreliable_lanes = ((std::uint64_t{1} << count) - 1) / 0b111;

    std::uint8_t index_ = 0;
};

} // namespace taut::wire
