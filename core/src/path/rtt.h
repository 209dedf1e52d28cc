#pragma once

#include <algorithm>

#include "taut/observer.h"

namespace taut::detail {

/// The round-trip time and the retransmission timeout of RFC 6298, in integer arithmetic.
/// Every transmission has its own number, so no sample is ambiguous (Karn's rule).
class RttEstimator {
public:
    /// Covers an ack that waits for a reply to ride on, and a timer's lateness at either end.
    static constexpr Duration granularity = std::chrono::milliseconds(2);

    RttEstimator(Duration first_sample, Duration floor);

    void add_sample(Time now, Duration sample);

    /// Starts the averages afresh, as from a first sample.
    void forget_for(Duration sample) {
        smoothed_ = sample;
        variation_ = sample;
    }

    Duration latest() const { return latest_; }
    Duration smoothed() const { return smoothed_; }
    Duration variation() const { return variation_; }
    Duration least() const { return least_; }

    /// The least sample of the last 10 to 20 s, so that a longer route becomes the norm.
    Duration recent_least() const { return std::min(period_least_, earlier_least_); }

    Duration rto() const { return rto_; }
    TimerTerm rto_term() const;

private:
    void update_rto();

    Duration floor_;
    Duration latest_;
    Duration smoothed_;
    Duration variation_;
    Duration least_;
    Duration rto_{};

    Time period_start_{};
    Duration period_least_ = Duration::max();
    Duration earlier_least_ = Duration::max();
};

/// The wait after `attempts` unanswered ones. Doubling from the first would ruin the tail at
/// heavy loss, so it stays flat for a few; its cap is how soon a returned link is noticed.
Duration backed_off(Duration interval, unsigned attempts);

inline constexpr unsigned linear_attempts = 5;
inline constexpr Duration longest_backoff = std::chrono::milliseconds(250);

} // namespace taut::detail
