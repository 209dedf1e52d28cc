#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "taut/types.h"

namespace taut {

/// From `at` on, a bottleneck sends at `rate`, and so does what already waits in its queue.
struct RateChange {
    Time at{};
    std::optional<std::uint64_t> rate =
        std::nullopt; ///< Bits per second. 0 stops; unset is instant.
    std::optional<std::size_t> queue = std::nullopt; ///< Bytes. If unset, `Impairments::queue`.
};

/// What a simulated bottleneck can carry over time: `changes` or a `trace`, not both.
struct Capacity {
    static constexpr std::size_t bytes_per_chance = 1500;
    static constexpr std::size_t max_entries = 4'000'000;
    static constexpr std::size_t max_text = std::size_t{64} << 20;

    /// In order of time; the last may not stop the link. Before the first, `Impairments::rate`.
    std::vector<RateChange> changes = {};

    /// In order, up to 24 hours: the moments at which `bytes_per_chance` may leave. It starts with
    /// the clock, and again at its last moment.
    std::vector<Duration> trace = {};

    /// Reads a trace in Mahimahi's format: one moment a line, in whole milliseconds.
    /// Throws `std::invalid_argument`, which names the line.
    static Capacity from_mahimahi(std::string_view text);
};

} // namespace taut
