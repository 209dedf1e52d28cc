#include "path/congestion/adaptive.h"

#include <cmath>

namespace taut::detail {
namespace {

using namespace std::chrono_literals;

/// RFC 9002's, and what a flow that never fills its window may always have in flight.
constexpr double first_packets = 10;

/// Under one packet, the pace alone spreads them. A crowd on a narrow link needs that.
constexpr double least_window = 48;
constexpr double most_window = 1 << 30;

/// A cut goes this far below what the path holds, so that every flow sees the queue empty.
constexpr double drain_margin = 0.95;

/// A queue of this length is too long to leave to others, however little this flow sends.
constexpr Duration intolerable_queue = 400ms;

constexpr std::uint8_t least_burst = 4;

/// A round trip cannot be measured more finely, and a simulated one may be zero.
constexpr Duration least_cycle = 10us;

} // namespace

Adaptive::Adaptive(Duration first_rtt, std::size_t max_datagram)
    : window_(first_packets *
              static_cast<double>(SentPacket::cost_of(std::min<std::size_t>(max_datagram, 1500)))),
      packet_cost_(static_cast<float>(SentPacket::cost_of(0))),
      full_cost_(static_cast<std::uint16_t>(window_ / first_packets)),
      cycle_(later(first_rtt, least_cycle)) {}

/// On a narrow link a few packets are a long queue. Each flow may keep one of its own there, so the
/// slowest gives way last; but several at the link's rate are enough for any crowd.
Duration Adaptive::threshold() const {
    const double rate = std::max<double>(rate_, best_rate_ / 8);
    const Duration packet = rate > 0 && ceiling_ > 0 ? from_seconds(packet_cost_ / rate) : 0s;
    return target_queue + later(packet, 3 * meter_.jitter());
}

/// The last packet may overshoot the window, as far as the pace lets it.
double Adaptive::sending_rate() const {
    return std::min(window_ + packet_cost_ / 2, 1.25 * window_) / in_seconds(cycle_);
}

Controller::Rate Adaptive::rate(const RttEstimator& /*rtt*/, std::size_t /*max_datagram*/) const {
    const double payload_share = 1 - SentPacket::cost_of(0) / static_cast<double>(packet_cost_);
    return {rate_ * payload_share, ceiling_ > 0};
}

std::optional<Pace> Adaptive::on_sent(const SentPacket& packet, const RttEstimator& /*rtt*/) {
    if (!packet.has_messages) {
        return std::nullopt; // A probe is too small to matter, and unlike the rest.
    }
    round_.peak_flight = std::max(round_.peak_flight, packet.flight);
    const bool follows = std::exchange(last_sent_, packet.sent) == packet.sent;
    burst_ = follows && !packet.resend && 4 * packet.cost() > 3U * full_cost_
                 ? std::min<std::uint8_t>(burst_ + 1, least_burst)
                 : 1;
    round_.burst = std::max(round_.burst, burst_);
    packet_cost_ += (static_cast<float>(packet.cost()) - packet_cost_) / 4;
    // Faster than a window per round trip, so that the window stays the limit.
    const double gain = phase_ == Phase::Starting ? 1.5 : 1.25;
    const double per_byte = in_seconds(cycle_) / (gain * window_);
    const Duration cost = earlier(from_seconds(packet.cost() * per_byte), later(2s, 2 * cycle_));
    const Duration longest = from_seconds(burst_packets * full_cost_ * per_byte);
    if (pressing_) {
        return Pace{cost, earlier(longest, 1ms)};
    }
    // After a rest, a message may leave whole unless the path is known to be slower than that.
    const bool is_wide = window_ >= 2 * ceiling_;
    const Duration burst = packet.sent < bursts_from_ ? 1ms : is_wide ? longest : target_queue;
    return Pace{cost, earlier(longest, burst)};
}

void Adaptive::on_acked(const SentPacket& packet) {
    round_.delivered += packet.cost();
    stretch_.delivered += packet.cost();
    if (packet.sent <= last_cut_) {
        return;
    }
    packet.state == SentPacket::State::Lost ? loss_.on_found() : loss_.on_acked();
    // A window that is far from used has not been tested, but a stream needs room for a fade.
    const double used = std::max(round_.peak_flight, earlier_peak_flight_);
    if (phase_ == Phase::Starting && window_ < 4 * used) {
        set_window(window_ + packet.cost());
    }
}

void Adaptive::on_lost(std::uint64_t number, const SentPacket& packet) {
    if (packet.sent > last_cut_) {
        loss_.on_lost(number);
    }
}

std::size_t Adaptive::most_resends(const Silence& silence) const {
    if (silence.in_flight <= 2 && !silence.backlog) {
        return SIZE_MAX;
    }
    // The packets may only be slow, and copies would queue behind them.
    if (meter_.outward() > threshold() || meter_.timed_size() < silence.oldest.size / 2U) {
        return 0;
    }
    return !silence.backlog ? SIZE_MAX : silence.timeouts == 1 ? 1 : 0;
}

void Adaptive::set_window(double bytes) {
    window_ = std::clamp(bytes, least_window, most_window);
}

void Adaptive::enter(Phase phase, Time now) {
    phase_ = phase;
    phase_start_ = now;
    phase_rounds_ = 0;
}

std::optional<RateReason> Adaptive::on_echo(Time now, const Echo& echo) {
    if (!echo.packet.has_messages) {
        return std::nullopt;
    }
    meter_.on_echo(now, echo, rate_);
    const Duration cycle = later(echo.rtt + ack_spacing_.value() / 2, least_cycle);
    cycle_ = earlier(cycle_, cycle);
    if (echo.packet.sent <= last_cut_) {
        return std::nullopt;
    }
    add_to_round(echo, cycle);
    const bool round_over = echo.packet.sent >= round_.start;
    if (round_over) {
        end_round(now);
    }
    const Change change = steer(now, echo, round_over);
    if (round_over || last_cut_ == now) {
        begin_round(now);
    }
    return change;
}

void Adaptive::add_to_round(const Echo& echo, Duration cycle) {
    round_.least_rtt = earlier(round_.least_rtt, cycle);
    round_.least_queue = earlier(round_.least_queue, meter_.outward());
    round_.least_queue_back = earlier(round_.least_queue_back, meter_.back());
    round_.total_queue += meter_.outward();
    const Time arrival = echo.packet.sent + meter_.outward();
    if (++round_.acks == 1) {
        round_.first_arrival = arrival;
        round_.delivered_at_first = round_.delivered;
    } else if (round_.acks == 6 && arrival > round_.first_arrival) {
        // The first burst spreads out at the link's own rate, whoever else is using it.
        const double bytes = round_.delivered - round_.delivered_at_first;
        best_rate_ = std::max(
            best_rate_, static_cast<float>(bytes / in_seconds(arrival - round_.first_arrival)));
    }
}

void Adaptive::end_round(Time now) {
    const Duration length = later(now - round_.start, cycle_);
    cycle_ = round_.least_rtt;
    phase_rounds_ = static_cast<std::uint8_t>(std::min(phase_rounds_ + 1, 255));
    ack_spacing_.on_round({length, round_.acks, round_.least_queue, round_.least_queue_back});
    best_rate_ *= static_cast<float>(1 - std::min(in_seconds(length), 1.0) / 100);
    if (ceiling_ == 0) {
        rate_ = std::max(rate_, static_cast<float>(round_.delivered / in_seconds(length)));
    } else if (phase_ != Phase::Draining && is_limited()) {
        rate_ += (static_cast<float>(sending_rate()) * (1 - loss_.noise()) - rate_) / 4;
    }
}

void Adaptive::begin_round(Time now) {
    was_limited_ = round_.limited;
    was_saturated_ = round_.saturated;
    burstiness_ = static_cast<std::uint8_t>(
        std::clamp(burstiness_ + (round_.burst >= least_burst ? 3 : -1), 0, 9));
    earlier_peak_flight_ = round_.peak_flight;
    earlier_delivered_ = round_.delivered;
    round_ = {.start = now, .limited = pressing_, .saturated = pressing_};
}

/// Says whether the queue now counts as standing. Jitter delays some packets, and a queue all.
bool Adaptive::extend_stretch(const Echo& echo) {
    const Duration queue = meter_.outward();
    const Time arrival = echo.packet.sent + queue;
    if (queue <= threshold()) {
        stretch_.samples = 0;
        return false;
    }
    if (stretch_.samples++ == 0) {
        stretch_ = {.first_arrival = arrival, .least_queue = queue, .samples = 1};
    }
    stretch_.least_queue = earlier(stretch_.least_queue, queue);
    const auto needed = std::min<std::int64_t>(2 + meter_.jitter() / 2ms, 6);
    return stretch_.samples >= needed &&
           arrival - stretch_.first_arrival >= earlier(cycle_ / 4, target_queue);
}

Adaptive::Change Adaptive::steer(Time now, const Echo& echo, bool round_over) {
    switch (phase_) {
    case Phase::Competing:
        return compete(now, echo, round_over);
    case Phase::Draining:
        return drain(now, round_over);
    case Phase::Yielding:
        return keep_yielding(now, echo, round_over);
    default:
        break;
    }
    if (extend_stretch(echo)) {
        begin_yielding(now);
        return yield_to_stretch(now, echo);
    }
    if (phase_ == Phase::Trying) {
        const bool overdue = now - phase_start_ > 2s && phase_rounds_ > 2;
        return round_over && (loss_.has_trial_enough() || overdue) ? end_trial(now) : Change{};
    }
    if (suspects_loss()) {
        return begin_trial(now);
    }
    return round_over ? grow(now, echo) : Change{};
}

/// Bytes to add after `elapsed`. It rises more slowly than the flow's part of `queue`, which is
/// what a cut takes away: that is what makes flows even out.
double Adaptive::growth(Duration queue, Duration elapsed) const {
    const double root = std::sqrt(sending_rate() * in_seconds(queue) / packet_cost_);
    const double packets = root * std::max(0.5, 0.25 * std::sqrt(root));
    return packets * packet_cost_ * in_seconds(earlier(elapsed, 2s + cycle_)) /
           in_seconds(later(cycle_, 100ms));
}

Adaptive::Change Adaptive::grow(Time now, const Echo& echo) {
    deep_queue_&& window_ <= before_cut_ ? loss_.learn() : loss_.forget_if_innocent();
    if (phase_ == Phase::Starting) {
        return is_limited() ? Change(RateReason::Starting) : Change{};
    }
    if (!is_limited()) {
        peak_queue_ = {};
        return std::nullopt;
    }
    // Flows never quite agree on the threshold. One that sees another cut follows, or it would
    // take a little more each time.
    const Duration queue = round_.least_queue;
    if (window_ > 4 * packet_cost_ && 10 * peak_queue_ > 7 * threshold() &&
        10 * queue < 7 * peak_queue_) {
        begin_yielding(now);
        return yield(now, window_ * in_seconds(cycle_ - queue) /
                              in_seconds(cycle_ - queue + peak_queue_));
    }
    peak_queue_ = later(peak_queue_, queue);

    double step = growth(target_queue, now - round_.start);
    const double beyond = std::min<double>(window_, echo.packet.flight) - ceiling_;
    const Duration expected = from_seconds(in_seconds(cycle_) * beyond / window_);
    // A shallow queue is full long before it is long, and a policer has none.
    const bool is_clear = (deep_queue_ || queue < 1ms + meter_.jitter()) && !loss_.is_suspicious();
    const bool has_room =
        is_clear && expected > earlier(threshold() / 2, cycle_ / 4) && 3 * queue < expected;
    overflows_ = overflows_ && !(has_room && window_ > 2 * ceiling_);
    if (has_room) {
        // Loss tells of the limit later than a queue does.
        step = std::max(step, overflows_ ? beyond / 4 : std::min(beyond, window_ / 2));
    } else if (3 * queue < threshold()) {
        step = std::max(step, (ceiling_ - window_) / 2);
    }
    if (window_ < 4.0 * std::max(round_.peak_flight, earlier_peak_flight_)) {
        set_window(window_ + step);
    }
    return has_room ? RateReason::Room : RateReason::Probing;
}

void Adaptive::begin_yielding(Time now) {
    retreat_ = {.over_since = now, .rate_before = rate_};
    enter(Phase::Yielding, now);
}

Adaptive::Change Adaptive::yield_to_stretch(Time now, const Echo& echo) {
    const Duration queue = later(stretch_.least_queue, meter_.outward() - 4 * meter_.jitter());
    const Duration cycle = echo.rtt + ack_spacing_.value() / 2;
    const double unqueued = in_seconds(later(cycle - queue, least_cycle));
    // By Little's law, this much of what was in flight was not waiting.
    const double by_flight =
        std::min<double>(window_, echo.packet.flight) * unqueued / in_seconds(cycle);
    // That reads too low after a burst, or a pause of the link. The pace of the arrivals does not.
    const Duration span = echo.packet.sent + meter_.outward() - stretch_.first_arrival;
    const double by_arrivals =
        0.8 * stretch_.delivered * unqueued / in_seconds(later(span, least_cycle));
    peak_queue_ = queue;
    return yield(now, std::max(by_flight, std::min(by_arrivals, window_)));
}

/// `carried` is what the path holds of this flow, apart from the queue.
Adaptive::Change Adaptive::yield(Time now, double carried) {
    last_cut_ = now;
    stretch_ = {};
    retreat_.floor = meter_.least_rtt();
    loss_.forget();
    if (!is_limited() && meter_.outward() < intolerable_queue) {
        // The queue is probably another's. If not, the flow soon meets this window.
        const double used = std::max(round_.peak_flight, earlier_peak_flight_);
        const double wanted = std::max(1.25 * used, first_packets * full_cost_);
        return std::exchange(window_, std::min(window_, wanted)) > wanted
                   ? Change(RateReason::Queue)
                   : Change{};
    }
    if (ceiling_ == 0) {
        rate_ = static_cast<float>(carried / in_seconds(cycle_));
    }
    before_cut_ = static_cast<float>(window_);
    ceiling_ = static_cast<float>(std::max(carried, least_window));
    deep_queue_ = true;
    overflows_ = false;
    set_window(drain_margin * carried);
    return RateReason::Queue;
}

void Adaptive::resume(Time now) {
    enter(ceiling_ > 0 ? Phase::Cruising : Phase::Starting, now);
    peak_queue_ = {};
    stretch_ = {};
}

/// A queue shrinks with every packet that is taken out of it. A longer path does not.
bool Adaptive::is_level() {
    const Duration tolerance = 1ms + meter_.jitter() / 2;
    if (std::chrono::abs(round_.least_queue - retreat_.level_queue) > tolerance) {
        retreat_.level_queue = round_.least_queue;
        retreat_.level_window = static_cast<float>(window_);
    }
    const double taken_out = retreat_.level_window - window_;
    return taken_out > window_ / 8 && taken_out > retreat_.rate_before * in_seconds(3 * tolerance);
}

Adaptive::Change Adaptive::keep_yielding(Time now, const Echo& echo, bool round_over) {
    const Duration queue = meter_.outward();
    if (is_limited() && meter_.least_rtt() < retreat_.floor - 1ms - meter_.jitter()) {
        // What was taken for the path was partly queue, as for any latecomer. There may be more.
        const float ceiling = ceiling_;
        const Change change = yield(now, 0.75 * window_);
        ceiling_ = ceiling;
        return change;
    }
    // A flow of a packet or two seldom samples the queue, and could not empty it anyway.
    if ((window_ < 3 * packet_cost_ ? queue : 3 * queue) < threshold()) {
        resume(now);
        return std::nullopt;
    }
    const bool is_over = queue > threshold();
    retreat_.over_since = is_over ? retreat_.over_since : now;
    retreat_.samples_over = is_over ? std::min<std::uint8_t>(retreat_.samples_over + 1, 100) : 0;
    if (extend_stretch(echo) && stretch_.least_queue > peak_queue_ + threshold() / 2) {
        return yield_to_stretch(now, echo);
    }
    if (!round_over) {
        return std::nullopt;
    }
    if (is_level()) {
        meter_.forget_floor();
        set_window(ceiling_ = retreat_.level_window);
        resume(now);
        return RateReason::Room;
    }
    if (now - retreat_.over_since > 1s && retreat_.samples_over >= 6 && phase_rounds_ >= 4) {
        return begin_competing(now);
    }
    // A flow with a higher threshold is given a moment to reach it. Then all give way in earnest.
    if (2 * round_.least_queue < 3 * threshold() &&
        (now - phase_start_ < 300ms || phase_rounds_ < 2)) {
        return std::nullopt;
    }
    if (!is_over && retreat_.mild_cuts++ == 2) {
        resume(now);
        return std::nullopt;
    }
    peak_queue_ = round_.least_queue;
    const double unqueued = 1 - in_seconds(round_.least_queue) / in_seconds(cycle_);
    return yield(now,
                 std::min<double>(window_, echo.packet.flight) * std::clamp(unqueued, 0.5, 0.85));
}

bool Adaptive::suspects_loss() const {
    if (deep_queue_ && window_ <= before_cut_) {
        return loss_.is_heavy() && loss_.recent().runs >= 4;
    }
    // A flow with no backlog is blamed only for much, since a trial would delay its messages.
    if (was_saturated_ && round_.saturated) {
        return loss_.is_excessive();
    }
    if (burstiness_ > 4) {
        return loss_.is_excessive() && loss_.recent().share() > loss_.noise() + 0.1F;
    }
    return loss_.is_heavy() && loss_.recent().runs >= 8 && round_.peak_flight > 16.0 * packet_cost_;
}

Adaptive::Change Adaptive::begin_trial(Time now) {
    // What arrived is a rate that the path is known to carry.
    const double delivered = std::max(round_.delivered, earlier_delivered_);
    const double carried = delivered / (1 - std::min(loss_.noise(), 0.9F));
    if (phase_ == Phase::Trying) {
        set_window(0.7 * window_);
    } else {
        before_cut_ = static_cast<float>(window_);
        vain_trials_ = 0;
        set_window(std::max<double>(0.85 * std::min(window_, carried),
                                    std::min<double>(window_ / 2, 2 * packet_cost_)));
    }
    last_cut_ = now;
    bursts_from_ = never;
    loss_.begin_trial();
    enter(Phase::Trying, now);
    return RateReason::Loss;
}

Adaptive::Change Adaptive::end_trial(Time now) {
    const bool remains = loss_.has_remained();
    // Where a queue is known to overflow, the loss may be the doing of others, who will cut too.
    // Taking it for noise at once would let each flow raise the bar for the next.
    const bool queue_stands = round_.total_queue > (1ms + meter_.jitter()) * round_.acks;
    if (remains && ++vain_trials_ < (queue_stands ? 6 : overflows_ ? 3 : 1)) {
        return begin_trial(now);
    }
    remains || !queue_stands || loss_.recent().share() < loss_.noise() ? loss_.end_trial()
                                                                       : loss_.forget();
    deep_queue_ = false;
    if (remains) {
        set_window(vain_trials_ > 1 ? std::max<double>(before_cut_ / 2, window_) : before_cut_);
        bursts_from_ = now;
    } else {
        ceiling_ = static_cast<float>(window_ / 0.9);
        bursts_from_ = now + 30s;
        overflows_ = true;
    }
    resume(now);
    return remains ? Change(RateReason::Noise) : Change{};
}

} // namespace taut::detail
