#include "connection/ack_policy.h"

#include "path/loss_detection.h"

namespace taut::detail {
namespace {

/// How long an ack waits for the reply of an application that answered promptly last time.
constexpr Duration reply_delay = RttEstimator::granularity / 2;

/// A repeat costs a few bytes, and saves a resend when the first ack was lost.
constexpr unsigned repeats_on_data = 8;

} // namespace

void AckPolicy::on_arrival(Time now, const Arrival& arrival) {
    if (arrival.largest) {
        largest_arrived_ = now;
        largest_untold_ = arrival.elicits && !arrival.patient && spacing_ == Duration{};
    }
    if (!arrival.elicits) {
        return;
    }
    Duration wait{};
    ++unacked_;
    if (spacing_ > Duration{} && !urgent()) {
        wait = spacing_;
    } else if (unacked_ == 1 && !arrival.disorder) {
        wait = arrival.patient ? stream_ack_delay : expects_reply_ ? reply_delay : Duration{};
    }
    due_ = earlier(due_, now + wait);
    repeats_left_ = repeats_on_data;
    awaiting_reply_since_ = now;
}

void AckPolicy::on_ack_sent() {
    due_ = never;
    unacked_ = 0;
    repeats_left_ -= std::min(repeats_left_, 1U);
    largest_untold_ = false;
}

void AckPolicy::on_data_sent(Time now) {
    if (const auto since = std::exchange(awaiting_reply_since_, std::nullopt)) {
        expects_reply_ = now - *since <= reply_delay;
    }
}

} // namespace taut::detail
