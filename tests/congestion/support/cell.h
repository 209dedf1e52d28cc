#pragma once

#include <string>

#include "congestion/support/testbed.h"

namespace taut::test {

/// One link and one size of message, drawn from a seed.
struct Cell {
    /// `most_packets` bounds the run, by keeping a fast link's round trip short.
    explicit Cell(std::uint64_t number, double most_packets = 60'000);

    struct Result {
        double use = 0; ///< Goodput, as a share of what a sender who knew the link could reach.
        double overflow = 0;
        Duration queue{}; ///< The median.
    };

    Result run(const Observer& observer = {}) const;
    std::string describe() const;

    std::uint64_t seed;
    double rate = 0;
    Duration rtt{};
    Duration queue{};
    Duration warm_up{};
    Impairments link;
    std::size_t message = 0;
};

} // namespace taut::test
