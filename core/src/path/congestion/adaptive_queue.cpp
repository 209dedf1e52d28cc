#include <cmath>

#include "path/congestion/adaptive.h"

// The usual course: grow until a queue stands, take it away, and grow again.
namespace taut::detail {
namespace {

using namespace std::chrono_literals;

/// A cut goes this far below what the path holds, so that every flow sees the queue empty.
constexpr double drain_margin = 0.95;

/// A queue of this length is too long to leave to others, however little this flow sends.
constexpr Duration intolerable_queue = 400ms;

} // namespace

/// A path that is long in any case has uneven delay too, and a longer queue costs it little.
Duration Adaptive::target() const {
    return target_queue + lateness_ / 2 + later(meter_.least_rtt() - 200ms, 0s) / 8;
}

/// Flows that differ in what they take for jitter share unevenly, so a little is left to the
/// threshold. And turns on a narrow link, or an application's own bursts, are no jitter.
Duration Adaptive::tolerated_jitter() const {
    return 2 * lateness_ + later(2 * target_queue / 3, 3 * packet_time());
}

/// On a narrow link a few packets are a long queue. Each flow may keep one of its own there, so the
/// slowest gives way last; but several at the link's rate are enough for any crowd. It stays
/// within a queue that has been seen to overflow, unless jitter alone would then pass it.
Duration Adaptive::threshold() const {
    const double rate = std::max<double>(rate_, best_rate_ / 8);
    const Duration packet = rate > 0 && ceiling_ > 0 ? from_seconds(packet_cost_ / rate) : 0s;
    const Duration noise = earlier(later(3 * meter_.jitter(), unevenness_), meter_.most_noise()) -
                           earlier(meter_.lift(), 4 * target_queue / 5);
    // Under heavy loss the queue swings by whole packets, which passes for jitter.
    const Duration jitter = loss_.noise() < 0.1F ? meter_.jitter() : 0s;
    const Duration room =
        has_short_queue() ? later(2 * full_queue_ / 3 - target(), 6 * jitter) : packet;
    return target() + later(earlier(packet, room), noise);
}

/// The part of the window that was in use when the packet left.
double Adaptive::flight_of(const Echo& echo) const {
    return std::min(window_, echo.packet.exempt ? std::max<double>(used(), packet_cost_)
                                                : echo.packet.flight);
}

/// Says whether the queue now counts as standing. Jitter delays some packets, and a queue all.
bool Adaptive::extend_stretch(const Echo& echo) {
    const Duration queue = meter_.outward();
    const Time arrival = echo.packet.sent + queue;
    if (queue <= target_queue || queue <= threshold()) {
        stretch_.samples = 0;
        return false;
    }
    // Jitter may have begun the stretch just before a pause of the link.
    const bool has_jumped =
        stretch_.first_queue <= 2 * threshold() && queue > stretch_.first_queue + 2 * threshold();
    if (stretch_.samples++ == 0 || has_jumped) {
        stretch_ = {
            .first_arrival = arrival, .first_queue = queue, .least_queue = queue, .samples = 1};
    }
    stretch_.least_queue = earlier(stretch_.least_queue, queue);
    const auto needed =
        std::min<std::int64_t>(2 + meter_.jitter() / 2ms, window_ < 4 * packet_cost_ ? 3 : 6);
    return stretch_.samples >= needed &&
           arrival - stretch_.first_arrival >=
               earlier(cycle_ / 4, target()) + earlier(8 * meter_.jitter(), cycle_ / 2);
}

/// Bytes to add after `elapsed`. It rises more slowly than the flow's part of `queue`, which is
/// what a cut takes away: that is what makes flows even out.
double Adaptive::growth(Duration queue, Duration elapsed) const {
    const double root = std::sqrt(sending_rate() * in_seconds(queue) / packet_cost_);
    const double packets = std::max(root * std::max(0.5, 0.25 * std::sqrt(root)),
                                    std::min(window_ / packet_cost_ / 8, 0.5));
    const double steps =
        in_seconds(earlier(elapsed, 2s + cycle_)) / in_seconds(later(cycle_, 100ms));
    return std::min(packets * steps * packet_cost_, window_ / 2);
}

Adaptive::Change Adaptive::grow(Time now, const Echo& echo) {
    if (phase_ == Phase::Starting || !is_limited()) {
        peak_queue_ = {};
        return is_limited() ? Change(RateReason::Starting) : Change{};
    }
    // Flows never quite agree on the threshold. One that sees another cut follows, or it would
    // take a little more each time.
    const Duration queue = round_.least_queue;
    if (window_ > 4 * packet_cost_ && 10 * peak_queue_ > 7 * threshold() &&
        10 * (queue + 2 * meter_.jitter()) < 7 * peak_queue_) {
        begin_yielding(now);
        return yield(now, window_ * in_seconds(cycle_ - queue) /
                              in_seconds(cycle_ - queue + peak_queue_));
    }
    // Packets that travel in bunches find the queue empty now and then, however long it is.
    const Duration mean = round_.total_queue / round_.acks;
    if (round_.acks >= 6 && 2 * mean > 3 * threshold() && queue < target_queue &&
        phase_rounds_ > 1) {
        begin_yielding(now);
        peak_queue_ = mean;
        return yield(
            now,
            window_ * std::max(1 - in_seconds(mean - threshold() / 2) / in_seconds(cycle_), 0.6));
    }
    peak_queue_ = later(peak_queue_, queue);
    rest_queue_ = earlier(rest_queue_, queue);

    double step = growth(target(), now - round_.start);
    const double beyond = flight_of(echo) - ceiling_;
    const bool has_room = finds_room(echo);
    overflows_ = has_room && window_ > 2 * ceiling_ ? 0 : overflows_;
    if (has_room) {
        // Loss tells of the limit later than a queue does.
        step = std::max(
            step,
            std::min(overflows_ == 0 ? beyond : std::max(beyond / overflows_ / 2, window_ / 32),
                     window_ / 2));
    } else if (has_short_queue() && is_narrow()) {
        step /= 3; // It takes two or three packets to see the queue, and by then it is full.
    } else if (3 * (queue - rest_queue_) < threshold()) {
        step = std::max(step, (ceiling_ - window_) / 2);
    }
    // Where loss may be overflow it takes long to be sure, so meanwhile keep to what arrives.
    const bool may_be_full = may_overflow() && queue_stands() && loss_.recent().lost >= 1 &&
                             loss_.recent().share() > loss_.noise() + 0.05F;
    if (may_grow() && (!may_be_full || window_ < carried_lately())) {
        set_window(window_ + step);
    }
    return has_room ? RateReason::Room : RateReason::Probing;
}

/// What the packet should have met, if the path holds no more than at the last cut.
Duration Adaptive::expected_queue(const Echo& echo) const {
    const double flight = flight_of(echo);
    return from_seconds(in_seconds(cycle_) * (flight - ceiling_) / window_);
}

bool Adaptive::finds_room(const Echo& echo) const {
    const Duration queue =
        round_.least_queue -
        later(is_deep() && window_ > 8 * packet_cost_ ? rest_queue_ : 0s, meter_.doubt());
    const Duration expected = expected_queue(echo);
    const Duration visible = window_ < 4 * packet_cost_ ? threshold() : target_queue;
    // A shallow queue is full long before it is long, and a policer has none.
    return expected > earlier(visible / 2, cycle_ / 4) &&
           3 * queue < earlier(expected, threshold()) &&
           (is_deep() || (queue < 1ms + 2 * meter_.jitter() && !loss_.is_suspicious()));
}

void Adaptive::begin_yielding(Time now) {
    rival_.squeezes =
        static_cast<std::uint8_t>(std::clamp(rival_.squeezes + (retreat_.cuts > 0 ? 3 : -1), 0, 4));
    retreat_ = {.most_queue = meter_.outward(),
                .over_since = now,
                .window_before = static_cast<float>(window_),
                .rate_before = rate_,
                .was_large = window_ > 5 * packet_cost_ && is_limited()};
    enter(Phase::Yielding, now);
}

/// While a queue stands the link is busy, so packets arrive at the rate that it gives this flow.
double Adaptive::carried_by_arrivals(const Echo& echo) const {
    const Duration span = echo.packet.sent + meter_.outward() - stretch_.first_arrival;
    const Duration unqueued = echo.rtt + ack_spacing_.value() / 2 - meter_.outward();
    return 0.8 * stretch_.delivered * in_seconds(unqueued) / in_seconds(later(span, least_cycle));
}

Adaptive::Change Adaptive::meet_queue(Time now, const Echo& echo) {
    // The first burst queues behind itself, on a path that may hold much more.
    if (phase_ == Phase::Starting && carried_by_arrivals(echo) > 2 * window_) {
        stretch_ = {};
        return std::nullopt;
    }
    begin_yielding(now);
    // A queue builds up packet by packet. Delay that comes all at once is a pause of the link, and
    // the packets sent after it will tell more.
    if (stretch_.first_queue > 2 * threshold() &&
        meter_.outward() < stretch_.first_queue + threshold() / 4 + meter_.lift()) {
        last_cut_ = now;
        peak_queue_ = {};
        stretch_ = {};
        retreat_.floor = meter_.least_rtt();
        loss_.forget();
        return std::nullopt;
    }
    return yield_to_stretch(now, echo);
}

Adaptive::Change Adaptive::yield_to_stretch(Time now, const Echo& echo) {
    const Duration queue = later(stretch_.least_queue, meter_.outward() - 4 * meter_.jitter());
    const Duration cycle = echo.rtt + ack_spacing_.value() / 2;
    const double unqueued = in_seconds(later(cycle - queue, least_cycle));
    // By Little's law, this much of what was in flight was not waiting.
    double flight = flight_of(echo);
    // The path's first limit must not be read from a packet that left in a lull.
    flight = ceiling_ == 0 ? std::max(flight, std::min(used(), window_) / 2) : flight;
    flight = loss_.is_suspicious() ? std::min(flight, carried_lately()) : flight;
    const double by_flight = flight * unqueued / in_seconds(cycle);
    // That reads too low after a burst, or a pause of the link. The pace of the arrivals does not.
    peak_queue_ = queue;
    return yield(now, std::max(by_flight, std::min(carried_by_arrivals(echo), window_)));
}

/// `carried` is what the path holds of this flow, apart from the queue.
Adaptive::Change Adaptive::yield(Time now, double carried) {
    last_cut_ = now;
    stretch_ = {};
    retreat_.floor = meter_.least_rtt();
    loss_.forget();
    if (!is_limited() && meter_.outward() < intolerable_queue) {
        // The queue is probably another's. If not, the flow soon meets this window.
        const double wanted = std::max(1.25 * used(), first_packets * full_cost_);
        const bool changes = window_ > wanted;
        window_ = std::min(window_, wanted);
        return changes ? Change(RateReason::Queue) : Change{};
    }
    if (ceiling_ == 0) {
        rate_ = static_cast<float>(carried / in_seconds(later(cycle_, meter_.least_rtt())));
    }
    before_cut_ = static_cast<float>(window_);
    set_window(std::max(drain_margin * carried,
                        std::min<double>(window_, meter_.outward() > 6 * crowd_queue()
                                                      ? packet_cost_
                                                      : packet_cost_ / 5)));
    ceiling_ = static_cast<float>(window_ / drain_margin);
    deep_queue_ = peak_queue_;
    deep_until_ = now + later(5s, 40 * cycle_);
    overflows_ = 0;
    return RateReason::Queue;
}

void Adaptive::resume(Time now) {
    enter(ceiling_ > 0 ? Phase::Cruising : Phase::Starting, now);
    peak_queue_ = {};
    rest_queue_ = threshold();
    stretch_ = {};
}

/// A queue shrinks with every packet that is taken out of it. A longer path does not.
bool Adaptive::is_level() {
    const Duration tolerance = 1ms + meter_.jitter() / 2;
    if (std::chrono::abs(round_.least_queue - retreat_.level_queue) > tolerance ||
        (loss_.recent().lost >= 2 && loss_.recent().share() > 0.4F)) {
        retreat_.level_rounds = 0;
        retreat_.level_queue = round_.least_queue;
        retreat_.level_window = static_cast<float>(window_);
    }
    retreat_.level_rounds = std::min<std::uint8_t>(retreat_.level_rounds + 1, 100);
    const double taken_out = retreat_.level_window - window_;
    return taken_out > window_ / 8 && taken_out > best_rate_ * in_seconds(3 * tolerance);
}

Adaptive::Change Adaptive::keep_yielding(Time now, const Echo& echo, bool round_over) {
    const Duration queue = meter_.outward();
    if (is_limited() &&
        meter_.least_rtt() < retreat_.floor - 1ms - meter_.jitter() - 2 * meter_.lift()) {
        // What was taken for the path was partly queue, as for any latecomer. There may be more.
        const float ceiling = ceiling_;
        const Change change =
            yield(now, (retreat_.floor - meter_.least_rtt() > target() ? 0.6 : 0.8) * window_);
        ceiling_ = ceiling;
        return change;
    }
    // A flow of a packet or two seldom samples the queue, and could not empty it anyway.
    if ((window_ < 3 * packet_cost_ ? queue : 3 * queue) < threshold()) {
        note_queue_gone(now);
        resume(now);
        return std::nullopt;
    }
    const bool is_over = queue > threshold();
    retreat_.most_queue = later(retreat_.most_queue, queue);
    retreat_.over_since = is_over ? retreat_.over_since : now;
    retreat_.samples_over = is_over ? std::min<std::uint8_t>(retreat_.samples_over + 1, 100) : 0;
    if (extend_stretch(echo) && stretch_.least_queue > peak_queue_ + threshold() / 2) {
        return yield_to_stretch(now, echo);
    }
    return round_over ? yield_again(now, echo) : Change{};
}

/// A whole round has passed, and the queue has not gone.
Adaptive::Change Adaptive::yield_again(Time now, const Echo& echo) {
    if (is_level() && !suspects_rival(now)) {
        meter_.forget_floor();
        set_window(ceiling_ = retreat_.level_window);
        resume(now);
        return RateReason::Room;
    }
    // Its packets meet the same delay every time, so the link may just have become slower.
    if (retreat_.level_rounds >= 2 && window_ < 3 * packet_cost_ && is_limited() &&
        round_.least_queue > later(threshold(), crowd_queue() / 6) && now > measured_at_ + 2s) {
        rival_.suspected_until = {};
        return begin_competing(now);
    }
    // A flow with a higher threshold is given a moment to reach it. Then all give way in earnest.
    const Duration queue = round_.least_queue;
    if (2 * queue < 3 * threshold() && (now - phase_start_ < 300ms || phase_rounds_ < 2)) {
        return std::nullopt;
    }
    if (suspects_rival(now)) {
        return begin_competing(now);
    }
    retreat_.most_queue -= (retreat_.most_queue - queue) / 4;
    if (queue <= threshold() && retreat_.cuts >= 2) {
        resume(now);
        return std::nullopt;
    }
    retreat_.cuts = std::min<std::uint8_t>(retreat_.cuts + 1, 100);
    peak_queue_ = queue;
    const double unqueued = 1 - 2 * in_seconds(queue) / in_seconds(cycle_);
    return yield(now, flight_of(echo) * std::max(unqueued, 0.5));
}

} // namespace taut::detail
