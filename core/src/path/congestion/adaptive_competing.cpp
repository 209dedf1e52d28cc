#include "path/congestion/adaptive.h"

// A flow such as CUBIC fills any queue, and one that gives way to delay starves beside it. So this
// one then answers loss, as the rival does, but never holds more of the queue than the rival.
namespace taut::detail {

using namespace std::chrono_literals;

/// A crowd of flows like this one keeps about a packet each in the queue.
Duration Adaptive::crowd_queue() const {
    return from_seconds(18 * packet_cost_ / std::max(best_rate_, 1.0F));
}

/// Flows like this one would all have cut by now.
bool Adaptive::suspects_rival(Time now) const {
    const Duration queue = round_.least_queue;
    const Duration crowd = crowd_queue();
    // The queue has shrunk by more than this flow took out of it, so others are giving way too.
    const Duration taken_out =
        from_seconds((retreat_.window_before - window_) / std::max(best_rate_, 1.0F));
    if (retreat_.most_queue - queue > taken_out + later(threshold(), retreat_.most_queue / 3)) {
        return false;
    }
    // A latecomer takes the rival's queue for the path, but can tell how little of the link it has.
    const bool has_a_sliver =
        6 * retreat_.window_before < best_rate_ * in_seconds(meter_.empty_rtt()) &&
        retreat_.window_before > 12 * packet_cost_;
    const bool is_squeezed = retreat_.was_large
                                 ? retreat_.cuts + (rival_.squeezes + 1) / 2 >= 2 || has_a_sliver
                                 : queue > crowd && now - last_empty_ > later(1500ms, 10 * crowd);
    if (now >= rival_.cleared_until && is_limited() && 2 * queue > threshold() &&
        ((is_squeezed && retreat_.most_queue < 4 * target()) || now < rival_.suspected_until)) {
        return true;
    }
    const Duration patience = later(now < rival_.cleared_until ? 3s : 1s, 4 * crowd);
    return now - retreat_.over_since > patience && retreat_.samples_over >= 6 &&
           phase_rounds_ >= 4 && (queue > crowd || !is_limited());
}

/// Only flows that give way to delay let a long queue vanish. A small one sees it go, not empty.
void Adaptive::note_queue_gone(Time now) {
    if (!retreat_.was_large && retreat_.most_queue > meter_.empty_rtt() + 2 * threshold()) {
        rival_.cleared_until = now + 30s;
    }
}

/// It begins with a test: a push that flows like this one would give way to, and then a drain.
Adaptive::Change Adaptive::begin_competing(Time now) {
    const bool is_back =
        now < rival_.suspected_until + later(3s, 30 * cycle_) && rival_.suspected_until > 0s;
    rival_ = {.rtt = cycle_,
              .rtt_shared = cycle_,
              .rtt_most = is_back ? rival_.rtt_most : cycle_,
              .is_back = is_back,
              .is_confirmed = is_back};
    if (loss_.noise() > LossJudge::most_likely_noise) {
        loss_.forget_noise();
    }
    loss_.forget();
    enter(Phase::Competing, now);
    if (!is_limited()) {
        return std::nullopt;
    }
    wants_train_ = false;
    return must_measure(now) ? send_train() : push(now);
}

/// A link that has narrowed since would be buried by the push that suited it then.
bool Adaptive::must_measure(Time now) const {
    const bool is_known = now < measured_at_ + 2s && 32 * packet_time() > target();
    return rival_.trains == 0 && !rival_.is_back && !is_known;
}

/// The link may have become slower since it was measured.
Adaptive::Change Adaptive::send_train() {
    ++rival_.trains;
    wants_train_ = true;
    train_left_ = TrainMeter::packets;
    set_window(window_ + TrainMeter::packets * packet_cost_);
    return RateReason::Competing;
}

bool Adaptive::is_queue_short() const {
    return rival_.rtt < meter_.empty_rtt() + later(3 * target(), 2 * threshold());
}

Adaptive::Change Adaptive::push(Time now) {
    if (crowd_queue() >
        7 * (rival_.rtt - meter_.empty_rtt())) { // Just the time that a packet now takes.
        meter_.forget_floor();
        set_window(ceiling_ = static_cast<float>(0.9 * best_rate_ * in_seconds(rival_.rtt)));
        resume(now);
        return RateReason::Probing;
    }
    if (wants_train_) { // The train was lost, so all that is known is what has been arriving.
        best_rate_ =
            std::min(best_rate_, static_cast<float>(4 * carried_lately() / in_seconds(cycle_)));
    }
    // In a long queue, flows like this one have been pushed enough, and a crowd's pushes would add
    // up.
    if (rival_.is_confirmed || is_queue_short()) {
        const double regained =
            0.8 * std::min(retreat_.rate_before, best_rate_ / 2) * in_seconds(rival_.rtt);
        const Duration beyond_threshold = target() + earlier(threshold() - target(), target());
        const double before = window_;
        set_window(std::max({window_, regained, best_rate_ * in_seconds(beyond_threshold)}));
        const Duration added = from_seconds((window_ - before) / best_rate_);
        if (retreat_.was_large && 2 * added > target()) {
            rival_.rtt_if_unmoved = cycle_ + 3 * added / 4;
        }
    }
    wants_train_ = false;
    rival_.has_pushed = true;
    enter(Phase::Competing, now);
    return RateReason::Competing;
}

/// No loss-based flow gives up so much at once.
bool Adaptive::has_rival_vanished() const {
    const Duration rtt = meter_.empty_rtt() + meter_.outward();
    return rival_.rtt > 2 * rtt + 2 * target() || rival_.rtt_shared > 3 * rtt + 4 * target();
}

/// A little under half of the link, with the queue as long as it has been.
double Adaptive::fair_window() const {
    return 0.42 * best_rate_ * in_seconds(rival_.rtt_most);
}

Adaptive::Change Adaptive::compete(Time now, const Echo& echo, bool round_over) {
    meter_.keep_floor(now);
    if (3 * meter_.outward() < threshold() && has_rival_vanished()) {
        return stop_competing(now, window_);
    }
    // Once squeezed, a flow would take many of the rival's cycles to grow back, so it does not
    // wait.
    const bool is_regaining =
        rival_.is_confirmed && rival_.regaining_rounds > 0 && window_ < 0.9 * fair_window() &&
        (loss_.recent().lost < 8 || loss_.recent().share() < loss_.noise() + 0.1F);
    if (loss_.is_significant() &&
        (is_limited() ? !is_regaining : loss_.is_excessive(0, LossJudge::well_known))) {
        rival_.regaining_rounds = rival_.is_confirmed ? 0 : rival_.regaining_rounds;
        const double flight = std::min<double>(
            window_, is_limited() ? (3 * window_ + echo.packet.flight) / 4 : echo.packet.flight);
        set_window(std::max((loss_.is_heavy() ? 0.5 : 0.85) * flight, 2.0 * packet_cost_));
        last_cut_ = now;
        rival_.rtt_shared -=
            rival_.rtt_shared / 8; // That much of the coming fall is this flow's own.
        rival_.has_cycled = sending_rate() > best_rate_ / 5;
        rival_.is_confirmed = rival_.is_confirmed || is_queue_short();
        loss_.forget();
        return RateReason::Loss;
    }
    if (!rival_.has_pushed && is_limited() && (!wants_train_ || phase_rounds_ > 2)) {
        // A train is lost to a rival's full queue too, which then falls. A slower link's does not.
        if (must_measure(now) ||
            (wants_train_ && rival_.trains < 3 && cycle_ < rival_.rtt_most - target() / 2)) {
            enter(Phase::Competing, now);
            return send_train();
        }
        return push(now);
    }
    if (!round_over) {
        return std::nullopt;
    }
    // Overflow needs a full queue, so loss beside a half empty one is noise.
    3 * cycle_ < 2 * rival_.rtt_shared&& loss_.recent().share() < LossJudge::most_likely_noise
        ? loss_.learn()
        : loss_.forget_if_innocent();
    if (!is_limited()) {
        if (3 * round_.least_queue < threshold()) {
            resume(now);
        }
        return std::nullopt;
    }
    rival_.rtt_shared = later(rival_.rtt_shared, cycle_);
    rival_.rtt_most = later(rival_.rtt_most, cycle_);
    return rival_.has_pushed ? press_or_drain(now, echo) : Change{};
}

/// Flows like this one can see an empty queue only by draining together. Those that send to one
/// peer all read its clock, and any may follow a fall that another has begun.
bool Adaptive::is_drain_due(Time now, const Echo& echo) {
    const bool clock_wrapped = echo.arrived < std::exchange(rival_.peer_ticks, echo.arrived);
    const Duration waited = now - phase_start_;
    if (phase_rounds_ < 2) {
        return false;
    }
    // The first drain is soon, so that a mistake ends before others take this flow for a rival.
    if (!rival_.is_confirmed) {
        return waited > 400ms && (rival_.rtt_if_unmoved == never || phase_rounds_ >= 4);
    }
    const Duration fall = rival_.rtt_shared - cycle_;
    const Duration rest = later(1s, earlier(5 * cycle_, 2 * cycle_ + 1s));
    const bool is_beyond_rivals = 5 * fall > 2 * rival_.rtt_shared && fall > 2 * target();
    return is_beyond_rivals || waited > 8 * rest ||
           (clock_wrapped && waited > (rival_.has_cycled ? 3 : 1) * rest) ||
           (fall > later(target(), cycle_ / 32) && waited > (rival_.has_cycled ? 5 : 2) * rest);
}

Adaptive::Change Adaptive::press_or_drain(Time now, const Echo& echo) {
    const bool has_half = cycle_ > 2 * rival_.rtt;
    bool drains = is_drain_due(now, echo);
    if (drains && !rival_.is_confirmed && cycle_ >= rival_.rtt_if_unmoved) { // Nobody gave way.
        rival_.is_confirmed = true;
        drains = false;
    }
    if (drains) {
        before_cut_ = static_cast<float>(window_);
        rival_.rtt_before_drain = cycle_;
        set_window(std::min<double>(window_ / 4, packet_cost_));
        last_cut_ = now;
        enter(Phase::Draining, now);
        return RateReason::Draining;
    }
    if (has_half || !rival_.is_confirmed || !may_grow()) {
        return std::nullopt;
    }
    const bool regains = rival_.regaining_rounds > 0 && window_ + packet_cost_ < fair_window();
    if (regains && loss_.recent().lost > 0) {
        --rival_.regaining_rounds;
    }
    const double step = 0.8 * growth(later(round_.least_queue, threshold()), now - round_.start);
    set_window(std::max(window_ + step, regains ? std::min(2 * window_, fair_window()) : 0));
    return RateReason::Competing;
}

Adaptive::Change Adaptive::drain(Time now, bool round_over) {
    meter_.keep_floor(now);
    // A floor that is still falling was never the path's own, so a low reading proves nothing.
    const bool is_floor_firm = retreat_.floor - meter_.least_rtt() < target() / 3;
    if (meter_.outward() <
            (rival_.is_confirmed ? threshold() / 3 : later(threshold(), crowd_queue())) &&
        (is_floor_firm || has_rival_vanished())) {
        return stop_competing(now, before_cut_);
    }
    if (!round_over) {
        return std::nullopt;
    }
    const Duration fall = std::exchange(rival_.rtt_draining, cycle_) - cycle_;
    if (phase_rounds_ < 2 || (fall > later(target() / 2, cycle_ / 32) && phase_rounds_ < 8)) {
        return std::nullopt;
    }
    // Others that are still giving way may be of this kind after all.
    const bool is_in_doubt =
        !rival_.is_confirmed && !is_queue_short() && 4 * cycle_ < 3 * rival_.rtt;
    const bool steady = 3 * std::chrono::abs(cycle_ - rival_.rtt) < target();
    rival_.steady_drains = steady ? rival_.steady_drains + 1 : 0;
    if (rival_.steady_drains == 3) { // So even a rival may be a longer path: look again.
        return stop_competing(now, before_cut_);
    }
    const double left = in_seconds(cycle_) / in_seconds(rival_.rtt_before_drain);
    set_window(left < 0.5 ? before_cut_ * left / (1 - left) : before_cut_);
    rival_.rtt = rival_.rtt_shared = cycle_;
    rival_.peer_ticks = 0;
    retreat_.floor = meter_.least_rtt();
    rival_.is_confirmed = !is_in_doubt;
    loss_.forget();
    enter(Phase::Competing, now);
    return RateReason::Competing;
}

/// `window` is what the flow had beside the rival. It keeps the rate that this gave.
Adaptive::Change Adaptive::stop_competing(Time now, double window) {
    const Duration rtt = meter_.empty_rtt() + meter_.outward();
    const bool has_vanished = has_rival_vanished();
    if (rival_.is_confirmed && !has_vanished) {
        rival_.suspected_until = now + later(2s, 10 * rtt);
    } else {
        rival_.cleared_until = now + (has_vanished ? 30s : 1s);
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
