#include "tcp/loss_based.h"

#include <algorithm>

namespace taut::lab::tcp {
namespace {

std::uint64_t excess(std::uint64_t value, std::uint64_t over) {
    return value - std::min(value, over);
}

} // namespace

std::string_view LossBased::state(Phase phase) const {
    if (phase == Phase::Recovery) {
        return "loss";
    }
    return window_ < threshold_ ? "slowStart" : "avoidance";
}

void LossBased::on_ack(const AckSignal& ack) {
    if (ack.phase == Phase::Recovery) {
        reduce(ack.delivered, ack.in_flight, ack.advanced && ack.lost == 0);
        return;
    }
    const bool slow_start = window_ < threshold_;
    const bool is_used =
        busiest_.fills_window || (slow_start && window_ < 2 * busiest_.unacknowledged);
    if (!ack.advanced || !is_used) {
        return;
    }
    const std::uint64_t doubling = std::min(ack.delivered, excess(threshold_, window_));
    window_ += doubling;
    if (ack.delivered > doubling) {
        avoid_congestion(ack.delivered - doubling, ack);
    }
}

// RFC 7661: only a window that was used in the last round trip may grow.
void LossBased::on_flight(const Flight& flight) {
    if (flight.fills_window || flight.acknowledged >= busiest_.sent ||
        (!busiest_.fills_window && flight.unacknowledged > busiest_.unacknowledged)) {
        busiest_ = flight;
    }
}

void LossBased::on_loss() {
    window_before_ = window_;
    threshold_before_ = std::max(threshold_, window_ / 2 + window_ / 4);
    threshold_ = std::max<std::uint64_t>(2, back_off());
    delivered_in_recovery_ = sent_in_recovery_ = credit_ = 0;
}

void LossBased::on_recovered(Phase phase) {
    if (phase == Phase::Recovery) {
        window_ = threshold_;
    }
}

void LossBased::on_undo() {
    window_ = std::max(window_, window_before_);
    threshold_ = std::max(threshold_, threshold_before_);
}

void LossBased::on_timeout(std::uint64_t in_flight) {
    window_ = in_flight + 1;
    credit_ = 0;
}

void LossBased::grow(std::uint64_t delivered, std::uint64_t price) {
    if (credit_ >= price) {
        credit_ = 0;
        ++window_;
    }
    credit_ += delivered;
    window_ += credit_ / price;
    credit_ %= price;
}

/// An ack that is `safe` shows progress and no new loss, and earns one more segment.
void LossBased::reduce(std::uint64_t delivered, std::uint64_t in_flight, bool safe) {
    if (delivered == 0) {
        return;
    }
    delivered_in_recovery_ += delivered;
    const std::uint64_t share =
        (delivered_in_recovery_ * threshold_ + window_before_ - 1) / window_before_;
    const std::uint64_t owed =
        std::max(excess(delivered_in_recovery_, sent_in_recovery_), delivered) + (safe ? 1 : 0);
    const std::uint64_t allowed = in_flight > threshold_ ? excess(share, sent_in_recovery_)
                                                         : std::min(threshold_ - in_flight, owed);
    window_ = in_flight + std::max<std::uint64_t>(allowed, sent_in_recovery_ == 0 ? 1 : 0);
}

} // namespace taut::lab::tcp
