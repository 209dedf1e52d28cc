#include "path/pacer.h"

#include <algorithm>

namespace taut::detail {
namespace {

using namespace std::chrono_literals;

/// How much of a late wake-up is made good, so that a coarse loop still reaches the rate.
constexpr Duration most_catch_up = 10ms;

/// What `max_rate` lets go at once, as time at that rate.
constexpr Duration rate_burst = 1ms;

/// One of a crowd may have to wait this long for its turn, however near its peer is.
constexpr Duration least_idle_wait = 500ms;
/// With no more than this, the link is neither narrow nor crowded.
constexpr Duration short_queue = 5ms;

} // namespace

void Pacer::hold() {
    // Waking for half a burst, not for each packet, keeps batches large.
    wake_ = later(pace_.free_at + earlier(burst_, 1ms) / 2, cap_.free_at + rate_burst / 2);
    held_back_ = true;
}

bool Pacer::cap_allows(Time now) {
    if (!is_capping(now)) {
        return true;
    }
    wake_ = cap_.free_at + rate_burst / 2;
    held_back_ = true;
    return false;
}

void Pacer::on_sent(Time now, std::size_t bytes, std::optional<Pace> pace, Duration srtt) {
    const Duration late = held_back_ ? std::clamp<Duration>(now - wake_, 0s, most_catch_up) : 0s;
    if (pace) {
        if (held_back_ && now >= wake_ && std::exchange(last_woken_, now) < wake_) {
            lateness_ += (earlier(now - wake_, longest_loop) - lateness_) / 4;
        }
        burst_ = pace->burst;
        const Duration usual = held_back_ ? earlier(now - wake_, 5 * lateness_ / 4) : 0s;
        pace_.spend(now, pace->cost, burst_ + later(earlier(late, srtt / 4), usual));
    }
    if (settings_.max_rate) {
        cap_.spend(now, time_at_max_rate(bytes), rate_burst + late);
    }
}

void Pacer::on_flight_answered(Time now, Duration rtt, Duration least_rtt) {
    const bool met_queue = rtt > least_rtt + short_queue;
    const Time latest =
        now + std::clamp<Duration>(met_queue ? 64 * rtt : rtt, least_idle_wait, 2s + rtt);
    if (pace_.free_at > latest) {
        pace_.free_at = latest;
        wake_ = earlier(wake_, latest);
    }
}

void Pacer::on_ack_sent(Time now, std::size_t bytes) {
    if (settings_.max_rate) {
        const Duration cost = time_at_max_rate(bytes);
        const bool rate_is_taken = cap_.free_at > now;
        acks_.spend(now, rate_is_taken ? 2 * cost : cost, rate_burst);
        cap_.spend(now, cost, held_back_ ? rate_burst + most_catch_up : rate_burst);
    }
}

Duration Pacer::time_at_max_rate(std::size_t bytes) const {
    const std::uint64_t bits = 8 * std::uint64_t{bytes + settings_.transport_overhead};
    return Duration(static_cast<std::int64_t>(bits * 1'000'000'000 / *settings_.max_rate));
}

} // namespace taut::detail
