#pragma once

#include <filesystem>
#include <string>

#include "taut/sim_net.h"

namespace taut::bench {

/// What one direction of the fixture can carry, in IP bytes, as its flags say it.
struct Narrows {
    std::optional<std::uint64_t> rate{};
    std::optional<Duration> queue{};    ///< Time at the rate of the moment, or at a trace's mean.
    std::vector<std::string> changes{}; ///< Each `SECONDS:RATE`, or `SECONDS:RATE:QUEUE_MS`.
    std::optional<std::filesystem::path> trace{};

    bool is_set() const { return rate || queue || !changes.empty() || trace; }
};

/// One direction, ready for `Way::impair`.
struct Conditions {
    Impairments impairments;
    Capacity capacity;
};

/// Throws `std::invalid_argument`, naming what is wrong.
Conditions narrowed(const Impairments& impairments, const Narrows& narrows);

/// Such as `10 Mbit/s, queue 125.0 kB`.
std::string describe(const Conditions& conditions);

} // namespace taut::bench
