#include "path/congestion/adaptive.h"

// A flow such as CUBIC fills any queue, and one that gives way to delay starves beside it. So this
// one then answers loss, as the rival does, but never holds more of the queue than the rival.
namespace taut::detail {

using namespace std::chrono_literals;

Adaptive::Change Adaptive::begin_competing(Time now) {
    rival_ = {.rtt = cycle_, .rtt_shared = cycle_, .catching_up = true};
    loss_.forget();
    enter(Phase::Competing, now);
    if (!is_limited()) {
        return std::nullopt;
    }
    set_window(
        std::max({window_, 2.0 * packet_cost_, retreat_.rate_before * in_seconds(cycle_) / 4}));
    return RateReason::Competing;
}

Adaptive::Change Adaptive::compete(Time now, const Echo& echo, bool round_over) {
    meter_.keep_floor(now);
    if (3 * meter_.outward() < threshold() && rival_.rtt_shared > cycle_ + 4 * threshold()) {
        return stop_competing(now, window_ * in_seconds(cycle_) / in_seconds(rival_.rtt_shared));
    }
    if (loss_.is_significant() && (is_limited() || loss_.is_excessive())) {
        const double kept =
            std::clamp<double>(1 + loss_.noise() - loss_.recent().share(), 0.5, 0.8);
        set_window(
            std::max(kept * std::min<double>(window_, echo.packet.flight), 2.0 * packet_cost_));
        rival_.catching_up = false;
        last_cut_ = now;
        loss_.forget();
        return RateReason::Loss;
    }
    if (!round_over) {
        return std::nullopt;
    }
    // Overflow needs a full queue, so loss beside a half empty one is noise.
    3 * cycle_ < 2 * rival_.rtt_shared ? loss_.learn() : loss_.forget_if_innocent();
    if (!is_limited()) {
        return 3 * round_.least_queue < threshold() ? stop_competing(now, window_) : Change{};
    }
    rival_.rtt_shared = later(rival_.rtt_shared, cycle_);
    const bool has_half = cycle_ > 2 * rival_.rtt;
    // A fall may be others like this one draining, and only together can they see an empty queue.
    // The first drain is soon, so that a mistake ends before others take this flow for a rival.
    const Duration fall = rival_.rtt_shared - cycle_;
    const int haste = 4 * fall > cycle_                                     ? 4
                      : has_half || fall > later(target_queue, cycle_ / 32) ? 2
                                                                            : 1;
    const Duration period = rival_.has_drained ? later(4s, 20 * cycle_) : 500ms;
    if (now - phase_start_ > period / haste && phase_rounds_ >= 2) {
        before_cut_ = static_cast<float>(window_);
        rival_.rtt_shared = cycle_;
        set_window(std::min<double>(window_ / 4, packet_cost_));
        last_cut_ = now;
        enter(Phase::Draining, now);
        return RateReason::Draining;
    }
    if (has_half) {
        rival_.catching_up = false;
        return std::nullopt;
    }
    const Duration queue = later(round_.least_queue, threshold());
    set_window(window_ +
               (rival_.catching_up ? window_ / 2 : 0.6 * growth(queue, now - round_.start)));
    return RateReason::Competing;
}

Adaptive::Change Adaptive::drain(Time now, bool round_over) {
    meter_.keep_floor(now);
    const double left = in_seconds(cycle_) / in_seconds(rival_.rtt_shared);
    if (3 * meter_.outward() < threshold()) {
        return stop_competing(now, before_cut_ * std::min(left, 1.0));
    }
    if (!round_over) {
        return std::nullopt;
    }
    const Duration fall = std::exchange(rival_.rtt_draining, cycle_) - cycle_;
    if (phase_rounds_ < 2 || (fall > later(target_queue / 2, cycle_ / 32) && phase_rounds_ < 8)) {
        return std::nullopt;
    }
    const bool steady = 3 * std::chrono::abs(cycle_ - rival_.rtt) < threshold();
    rival_.steady_drains = steady ? rival_.steady_drains + 1 : 0;
    rival_.has_drained = true;
    if (rival_.steady_drains == 3) { // So even a rival may be none: the path has become longer.
        if (meter_.outward() * static_cast<double>(before_cut_) <
            2.0 * packet_cost_ * rival_.rtt_shared) {
            meter_.forget_floor(); // Or slower, so that one packet takes this long.
        }
        return stop_competing(now, before_cut_ * std::min(left, 1.0));
    }
    set_window(left < 0.5 ? before_cut_ * left / (1 - left) : before_cut_);
    rival_.rtt = rival_.rtt_shared = cycle_;
    loss_.forget();
    enter(Phase::Competing, now);
    return RateReason::Competing;
}

Adaptive::Change Adaptive::stop_competing(Time now, double window) {
    set_window(window);
    ceiling_ = ceiling_ > 0 ? static_cast<float>(window_) : 0;
    loss_.forget();
    resume(now);
    return RateReason::Probing;
}

} // namespace taut::detail
