#include "tcp/rtt_estimator.h"

#include "tcp/kernel_timer.h"

namespace taut::lab::tcp {

void RttEstimator::add(Duration sample, bool round_ended) {
    if (!std::exchange(has_sample_, true)) {
        srtt_ = min_rtt_ = sample;
        deviation_ = sample / 2;
        margin_ = round_margin_ = std::max(4 * deviation_, floor_);
        return;
    }
    min_rtt_ = std::min(min_rtt_, sample);
    const Duration error = sample - srtt_;
    srtt_ += error / 8;

    // A sudden fall in the RTT should not raise the timeout, so it counts for an eighth.
    const Duration change = std::chrono::abs(error) - deviation_;
    deviation_ += error < Duration{} && change > Duration{} ? change / 32 : change / 4;

    round_margin_ = std::max(round_margin_, 4 * deviation_);
    margin_ = std::max(margin_, round_margin_);
    if (round_ended) {
        margin_ -= (margin_ - round_margin_) / 4;
        round_margin_ = floor_;
    }
}

Duration RttEstimator::rto() const {
    // The kernel counts in microseconds, so a smaller remainder never costs it a tick.
    const auto rto = std::chrono::floor<std::chrono::microseconds>(srtt_ + margin_);
    return has_sample_ ? whole_jiffies(rto) : std::chrono::seconds(1);
}

std::string_view RttEstimator::term() const {
    if (!has_sample_) {
        return "fixed";
    }
    return rto() > whole_jiffies(srtt_ + floor_) ? "variance" : "floor";
}

} // namespace taut::lab::tcp
