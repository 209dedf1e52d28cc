#include "session/pacer.h"

namespace taut::detail {
namespace {

using namespace std::chrono_literals;

/// One segmentation-offload call, and the default window, which is therefore never paced.
constexpr std::int64_t burst_packets = 64;

/// How much of a late wake-up is made good, so that a coarse loop still reaches the rate.
constexpr Duration most_catch_up = 10ms;

} // namespace

bool Pacer::allows(Time now) {
    if (window_.free_at <= now && cap_.free_at <= now) [[likely]] {
        return true;
    }
    // Waking for half a burst, not for each packet, keeps batches large.
    wake_ = std::max(window_.free_at + window_.burst / 2, cap_.free_at + cap_.burst / 2);
    held_back_ = true;
    return false;
}

void Pacer::on_sent(Time now, std::size_t bytes, Duration srtt) {
    if (settings_.window > burst_packets || settings_.max_rate) [[unlikely]] {
        spend(now, bytes, srtt);
    }
}

[[gnu::noinline]] void Pacer::spend(Time now, std::size_t bytes, Duration srtt) {
    const Duration late = held_back_ ? std::clamp<Duration>(now - wake_, 0s, most_catch_up) : 0s;
    const auto window = static_cast<std::int64_t>(settings_.window);
    if (window > burst_packets) {
        // A quarter faster than a window per round trip, so that the window stays the limit.
        const Duration interval = 4 * srtt / (5 * window);
        window_.burst = burst_packets * interval;
        window_.spend(now, interval, window_.burst + std::min(late, srtt / 4));
    }
    if (settings_.max_rate) {
        const std::uint64_t nanoseconds =
            std::uint64_t{8'000'000'000} * bytes / *settings_.max_rate;
        cap_.burst = 1ms;
        cap_.spend(now, Duration(static_cast<std::int64_t>(nanoseconds)), cap_.burst + late);
    }
}

} // namespace taut::detail
