#include "path/congestion/adaptive.h"

// A flow such as CUBIC fills any queue, and one that gives way to delay starves beside it. So this
// one then answers loss, as the rival does, but never holds more of the queue than the rival.
namespace taut::detail {

using namespace std::chrono_literals;

/// Flows like this one would all have cut by now.
bool Adaptive::suspects_rival(Time now) const {
    const Duration queue = round_.least_queue;
    const bool is_familiar =
        now < rival_.suspected_until || rival_.squeezes >= (retreat_.was_large ? 3 : 5);
    if (now >= rival_.cleared_until && is_limited() && 2 * queue > threshold() &&
        (is_familiar || (retreat_.was_large && retreat_.cuts >= 2))) {
        return true;
    }
    // A crowd keeps a few packets each in the queue.
    const Duration crowd = from_seconds(12 * packet_cost_ / std::max(best_rate_, 1.0F));
    const Duration patience = later(now < rival_.cleared_until ? 3s : 1s, 6 * crowd);
    return now - retreat_.over_since > patience && retreat_.samples_over >= 6 &&
           phase_rounds_ >= 4 && (queue > target() + crowd || !is_limited());
}

/// Only flows that give way to delay let a long queue vanish. A small one sees it go, not empty.
void Adaptive::note_queue_gone(Time now) {
    if (!retreat_.was_large && retreat_.most_queue > meter_.least_rtt() + 2 * threshold()) {
        rival_.cleared_until = now + 30s;
    }
}

/// It begins with a test: a push that flows like this one would give way to, and then a drain.
Adaptive::Change Adaptive::begin_competing(Time now) {
    const bool is_back = now < rival_.suspected_until + 3s && rival_.suspected_until > 0s;
    rival_ = {.rtt = cycle_, .rtt_shared = cycle_, .is_confirmed = is_back};
    loss_.forget();
    enter(Phase::Competing, now);
    if (!is_limited()) {
        return std::nullopt;
    }
    const double regained =
        0.8 * std::min(retreat_.rate_before, best_rate_ / 2) * in_seconds(cycle_);
    set_window(std::max({window_, regained, best_rate_ * in_seconds(threshold())}));
    return RateReason::Competing;
}

/// A little under half of the link, with the queue as long as it has been.
double Adaptive::fair_window() const {
    return 0.4 * best_rate_ * in_seconds(rival_.rtt_shared);
}

Adaptive::Change Adaptive::compete(Time now, const Echo& echo, bool round_over) {
    meter_.keep_floor(now);
    if (3 * meter_.outward() < threshold() && rival_.rtt_shared > echo.rtt + 4 * threshold()) {
        return stop_competing(now, window_);
    }
    // Once squeezed, a flow would take many of the rival's cycles to grow back, so it does not
    // wait.
    const bool is_regaining = !rival_.has_yielded && rival_.is_confirmed &&
                              window_ < 0.9 * fair_window() && !loss_.is_heavy();
    if (loss_.is_significant() && (is_limited() ? !is_regaining : loss_.is_excessive(0, true))) {
        rival_.has_yielded = rival_.is_confirmed;
        const double flight = std::min<double>(window_, echo.packet.flight);
        set_window(std::max((loss_.is_heavy() ? 0.5 : 0.8) * flight, 2.0 * packet_cost_));
        last_cut_ = now;
        rival_.is_confirmed = true;
        loss_.forget();
        return RateReason::Loss;
    }
    if (!round_over) {
        return std::nullopt;
    }
    // Overflow needs a full queue, so loss beside a half empty one is noise.
    3 * cycle_ < 2 * rival_.rtt_shared ? loss_.learn() : loss_.forget_if_innocent();
    if (!is_limited()) {
        if (3 * round_.least_queue < threshold()) {
            resume(now);
        }
        return std::nullopt;
    }
    rival_.rtt_shared = later(rival_.rtt_shared, cycle_);
    return press_or_drain(now);
}

Adaptive::Change Adaptive::press_or_drain(Time now) {
    const bool has_half = cycle_ > 2 * rival_.rtt;
    // A fall may be others like this one draining, and only together can they see an empty queue.
    // The first drain is soon, so that a mistake ends before others take this flow for a rival.
    const Duration fall = rival_.rtt_shared - cycle_;
    const bool is_deep_fall = 4 * fall > cycle_ && fall > 2 * target();
    const int haste = is_deep_fall ? 4 : has_half || fall > later(target(), cycle_ / 32) ? 2 : 1;
    const Duration period =
        rival_.is_confirmed ? later(4s, earlier(20 * cycle_, 4s + 8 * cycle_)) : 500ms;
    if (now - phase_start_ > period / haste && phase_rounds_ >= 2) {
        before_cut_ = static_cast<float>(window_);
        rival_.rtt_before_drain = cycle_;
        set_window(std::min<double>(window_ / 4, packet_cost_));
        last_cut_ = now;
        enter(Phase::Draining, now);
        return RateReason::Draining;
    }
    if (has_half || !rival_.is_confirmed) {
        return std::nullopt;
    }
    const double step = 0.8 * growth(later(round_.least_queue, threshold()), now - round_.start);
    set_window(
        std::max(window_ + step, rival_.has_yielded ? 0 : std::min(2 * window_, fair_window())));
    return RateReason::Competing;
}

Adaptive::Change Adaptive::drain(Time now, bool round_over) {
    meter_.keep_floor(now);
    if ((rival_.is_confirmed ? 3 : 1) * meter_.outward() < threshold()) {
        return stop_competing(now, before_cut_);
    }
    if (!round_over) {
        return std::nullopt;
    }
    const Duration fall = std::exchange(rival_.rtt_draining, cycle_) - cycle_;
    if (phase_rounds_ < 2 || (fall > later(target() / 2, cycle_ / 32) && phase_rounds_ < 8)) {
        return std::nullopt;
    }
    const bool steady = 3 * std::chrono::abs(cycle_ - rival_.rtt) < target();
    rival_.steady_drains = steady ? rival_.steady_drains + 1 : 0;
    if (rival_.steady_drains == 3) { // So even a rival may be none: the path has become longer.
        if (in_seconds(meter_.outward()) * before_cut_ <
            2 * packet_cost_ * in_seconds(rival_.rtt_before_drain)) {
            meter_.forget_floor(); // Or slower, so that one packet takes this long.
        }
        return stop_competing(now, before_cut_);
    }
    const double left = in_seconds(cycle_) / in_seconds(rival_.rtt_before_drain);
    set_window(left < 0.5 ? before_cut_ * left / (1 - left) : before_cut_);
    rival_.rtt = rival_.rtt_shared = cycle_;
    rival_.is_confirmed = true;
    loss_.forget();
    enter(Phase::Competing, now);
    return RateReason::Competing;
}

/// `window` is what the flow had beside the rival. It keeps the rate that this gave.
Adaptive::Change Adaptive::stop_competing(Time now, double window) {
    const Duration rtt = meter_.least_rtt() + meter_.outward();
    const bool has_vanished = rival_.rtt_shared > 2 * rtt + 4 * target();
    if (rival_.is_confirmed && !has_vanished) {
        rival_.suspected_until = now + later(2s, 10 * rtt);
    } else {
        rival_.cleared_until = now + (has_vanished ? 30s : 3s);
    }
    rival_.squeezes = retreat_.cuts = 0;
    set_window(window *
               std::min(in_seconds(rtt) / in_seconds(later(rival_.rtt_shared, least_cycle)), 1.0));
    ceiling_ = ceiling_ > 0 ? static_cast<float>(window_) : 0;
    loss_.forget();
    resume(now);
    return RateReason::Probing;
}

} // namespace taut::detail
