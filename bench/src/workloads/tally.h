#pragma once

#include <optional>
#include <vector>

#include "taut/types.h"

namespace taut::bench {

/// The part of a run that counts.
struct Window {
    Time begin;
    Time end;

    bool contains(Time time) const { return begin <= time && time < end; }
};

/// The latencies of the messages that were due within a window.
class Tally {
public:
    /// A percentile is given only with at least this many samples beyond it.
    static constexpr std::size_t samples_beyond = 5;

    explicit Tally(Window window) : window_(window) {}

    void expect(Time due) { expected_ += window_.contains(due) ? 1 : 0; }
    void complete(Time due, Time arrival);
    void count_delivery(Time arrival) { deliveries_ += window_.contains(arrival) ? 1 : 0; }

    Window window() const { return window_; }
    std::size_t samples() const { return expected_; }
    std::size_t missing() const { return expected_ - latencies_.size(); }

    /// Messages that reached either end within the window, whenever they were due.
    std::size_t deliveries() const { return deliveries_; }

    /// The nearest-rank percentile in milliseconds. A message that never arrived counts as
    /// infinitely slow. Empty if there are too few samples.
    std::optional<double> percentile_ms(std::size_t per_mille) const;

private:
    Window window_;
    std::size_t expected_ = 0;
    std::size_t deliveries_ = 0;
    std::vector<Duration> latencies_;
};

} // namespace taut::bench
