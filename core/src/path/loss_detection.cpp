#include "path/loss_detection.h"

namespace taut::detail {
namespace {

using namespace std::chrono_literals;

/// Enough to mend a short tail in one round trip; few enough that a delay spike costs little.
constexpr std::size_t packets_per_timeout = 4;

/// Under random loss, too few packets get this far to show in a p99.
constexpr unsigned losses_in_step = 4;

} // namespace

Duration LossDetector::reordering_allowance() const {
    // RFC 8985 starts at a quarter of the RTT, which every loss on an orderly path would pay.
    const Duration least = earlier(rtt_.smoothed() / 16, 500us);
    const Duration seen = later(lateness_, earlier_lateness_);
    return later(least, seen + seen / 4);
}

Deadline LossDetector::reorder_deadline() const {
    if (window_.floor() >= window_.passed()) {
        return {never};
    }
    const SentPacket& oldest = window_.at(window_.floor());
    const Duration round_trip = later(rtt_.smoothed() + reordering_allowance(), rtt_.latest());
    return {oldest.sent + round_trip + oldest.grace + stagger(), TimerTerm::Reordering};
}

/// Acks call for resends, so under periodic bursts each may meet a full queue as the last one did,
/// for ever. Data that is lost again and again therefore waits for a varying part of a round trip.
Duration LossDetector::stagger() const {
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    if (window_.at(window_.floor()).losses < losses_in_step) {
        return {};
    }
    const auto sixteenths = static_cast<std::int64_t>(window_.floor() * golden_ratio >> 60);
    return rtt_.smoothed() * (sixteenths + 1) / 16;
}

/// On a stream the next ack makes up for a lost one, so it is worth a short wait.
Time LossDetector::last_witness_sent() const {
    const std::uint64_t oldest = window_.floor();
    const Time latest_useful = window_.at(oldest).sent + rtt_.rto() / 3;
    Time sent = window_.at(oldest).sent;
    // Patient packets share an ack in pairs, so it takes more of them to bring another.
    const std::uint64_t witnesses = window_.at(oldest).patient ? 3 : 1;
    std::uint64_t found = 0;
    for (std::uint64_t number = oldest + 1; window_.knows(number) && found < witnesses; ++number) {
        const SentPacket& packet = window_.at(number);
        if (packet.sent > latest_useful) {
            break;
        }
        if (packet.state == SentPacket::State::InFlight) {
            sent = packet.sent;
            ++found;
        }
    }
    return sent;
}

Deadline LossDetector::timeout_deadline() const {
    if (window_.in_flight() == 0 || window_.floor() < window_.passed()) {
        return {never};
    }
    const SentPacket& oldest = window_.at(window_.floor());
    Deadline deadline{oldest.sent + rtt_.rto(), rtt_.rto_term()};
    const auto not_before = [&deadline](Time at, TimerTerm term) {
        deadline = at > deadline.at ? Deadline{at, term} : deadline;
    };
    const Duration held = oldest.patient ? stream_ack_delay : Duration{};
    not_before(last_witness_sent() + held + oldest.grace + rtt_.rto(), TimerTerm::NextAck);
    if (timeouts_ == 0) { // Reordering does not explain a silence that has outlasted it.
        // The allowance may date from a time when the round trip was far longer.
        not_before(oldest.sent + rtt_.smoothed() + earlier(reordering_allowance(), 4 * rtt_.rto()),
                   TimerTerm::Reordering);
        deadline.at += stagger();
    } else {
        const Duration wait = backed_off(rtt_.rto(), timeouts_);
        not_before(last_timeout_ + wait, wait > rtt_.rto() ? TimerTerm::Backoff : rtt_.rto_term());
    }
    return deadline;
}

std::size_t LossDetector::on_timeout(Time now) {
    last_timeout_ = now;
    timeouts_ += timeouts_ < UINT32_MAX ? 1 : 0;
    return timeouts_ <= linear_attempts ? packets_per_timeout : 1;
}

void LossDetector::on_reordered(Time now, const SentPacket& packet) {
    allow_for(now - packet.sent - packet.grace);
}

void LossDetector::on_delay_spike(Time now, Duration sample) {
    if (now - last_spike_at_ < period()) {
        allow_for(std::min(sample, last_spike_));
    }
    last_spike_at_ = now;
    last_spike_ = sample;
}

void LossDetector::allow_for(Duration round_trip) {
    lateness_ = std::max(lateness_, std::min(round_trip - rtt_.smoothed(), 2 * rtt_.rto()));
}

Duration LossDetector::period() const {
    return later(1s, 16 * rtt_.smoothed());
}

void LossDetector::on_progress(Time now) {
    timeouts_ = 0;
    if (now - period_start_ >= period()) {
        earlier_lateness_ = std::exchange(lateness_, {});
        period_start_ = now;
    }
}

} // namespace taut::detail
