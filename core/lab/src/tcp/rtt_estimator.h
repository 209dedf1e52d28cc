#pragma once

#include <string_view>

#include "taut/types.h"

namespace taut::lab::tcp {

/// RFC 6298 with Linux's changes. The floor bounds the margin above srtt, not the whole timeout,
/// and that margin rises at once but falls only once a round trip.
class RttEstimator {
public:
    explicit RttEstimator(Duration floor) : floor_(floor) {}

    /// `round_ended` says that data sent since the last such sample has been acknowledged.
    void add(Duration sample, bool round_ended);

    bool has_sample() const { return has_sample_; }
    Duration srtt() const { return srtt_; }
    Duration deviation() const { return deviation_; }
    Duration min_rtt() const { return min_rtt_; }
    Duration floor() const { return floor_; }
    Duration rto() const;
    std::string_view term() const;

private:
    Duration floor_;
    bool has_sample_ = false;
    Duration srtt_{};
    Duration deviation_{};
    Duration min_rtt_{};
    Duration margin_{};
    Duration round_margin_{}; ///< The most that this round's samples have asked for.
};

} // namespace taut::lab::tcp
