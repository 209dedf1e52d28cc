#include "path/congestion/adaptive.h"

namespace taut::detail {
namespace {

using namespace std::chrono_literals;

/// Under one packet, the pace alone spreads them. A crowd on a narrow link needs that.
constexpr double least_window = 48;
constexpr double most_window = 1 << 30;

constexpr std::uint8_t least_burst = 4;

/// On the wire, each way.
constexpr double handshake_bytes = 90;

std::uint16_t full_cost_of(std::size_t max_datagram) {
    return static_cast<std::uint16_t>(
        SentPacket::cost_of(std::min<std::size_t>(max_datagram, 1500)));
}

} // namespace

/// The whole round trip may have been the handshake's own bytes on a narrow link. Even then a
/// gentle start is through before a member is given up.
double Adaptive::Outset::window() const {
    constexpr double most_seconds = 2;
    const double packet = full_cost_of(max_datagram);
    const double safe =
        most_seconds * 2 * handshake_bytes / in_seconds(later(first_rtt, least_cycle));
    return is_gentle ? std::clamp(safe, 2 * packet, first_packets * packet)
                     : first_packets * packet;
}

Adaptive::Adaptive(const Outset& outset)
    : window_(outset.window()), packet_cost_(static_cast<float>(SentPacket::cost_of(0))),
      full_cost_(full_cost_of(outset.max_datagram)), cycle_(later(outset.first_rtt, least_cycle)),
      first_rtt_(cycle_), is_gentle_(window_ < first_packets * full_cost_) {}

/// What a long packet takes more than the handshake shows how narrow the link can be.
void Adaptive::end_gentle_start(const Echo& echo) {
    is_gentle_ = false;
    const double rate =
        (echo.packet.cost() - handshake_bytes) / in_seconds(later(echo.rtt - first_rtt_, 1ms));
    if (phase_ == Phase::Starting && first_rtt_ > 0s) {
        const double usual = first_packets * full_cost_ + round_.delivered;
        set_window(std::max(window_, std::min(usual, rate * in_seconds(first_rtt_ + 200ms))));
    }
}

/// The last packet may overshoot the window, as far as the pace lets it.
double Adaptive::sending_rate() const {
    return std::min(window_ + packet_cost_ / 2, 1.25 * window_) / in_seconds(cycle_);
}

Controller::Rate Adaptive::Memory::payload_rate() const {
    return {rate * (1 - SentPacket::cost_of(0) / static_cast<double>(packet_cost)), ceiling > 0};
}

Controller::Rate Adaptive::rate(const RttEstimator& /*rtt*/, std::size_t /*max_datagram*/) const {
    return Memory{.ceiling = ceiling_, .rate = rate_, .packet_cost = packet_cost_}.payload_rate();
}

std::optional<Pace> Adaptive::on_sent(const SentPacket& packet, const RttEstimator& /*rtt*/) {
    if (!packet.has_messages || packet.exempt) {
        return std::nullopt; // Too small to matter, and unlike the rest.
    }
    round_.peak_flight = std::max(round_.peak_flight, packet.flight);
    const bool follows = !packet.leading && !packet.resend && 4 * packet.cost() > 3U * full_cost_;
    burst_ = follows ? std::min<std::uint8_t>(burst_ + 1, least_burst) : 1;
    round_.burst = std::max(round_.burst, burst_);
    packet_cost_ += (static_cast<float>(packet.cost()) - packet_cost_) / 4;
    if (train_left_ > 0) {
        --train_left_;
    }
    if (train_left_ > 0) {
        return std::nullopt;
    }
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

/// A window that is far from used has not been tested, though a stream needs room for a fade. And
/// one of which most is lost is large enough, whatever the cause.
bool Adaptive::may_grow() const {
    const double delivered = std::max(round_.delivered, earlier_delivered_);
    return !ack_spacing_.is_rising() &&
           window_ < 4 * std::max<double>(used(), is_limited() ? packet_cost_ : 0) &&
           (!was_saturated_ || window_ < 3 * delivered + 2 * packet_cost_);
}

void Adaptive::on_acked(const SentPacket& packet) {
    round_.delivered += packet.cost();
    stretch_.delivered += packet.cost();
    train_.on_acked(packet);
    if (2 * packet.cost() > full_cost_) { // A queue lets short ones out nearly together.
        bunches_.on_acked(packet);
    }
    if (packet.sent <= last_cut_) {
        return;
    }
    if (packet.state == SentPacket::State::Lost) {
        loss_.on_found();
    }
    if (phase_ == Phase::Starting && may_grow()) {
        // Where the queue is already longer than the path, doubling would only double the queue.
        const bool is_full = meter_.outward() > later(threshold() / 3, 2 * meter_.empty_rtt());
        set_window(window_ + packet.cost() / (is_full ? 4.0 : 1.0));
    }
}

void Adaptive::on_settled(const SentPacket& packet) {
    if (packet.has_messages && ceiling_ > 0 && ceiling_ < first_packets * packet_cost_) {
        watch_overflow(packet);
    }
    if (packet.sent > last_cut_ && packet.has_messages) {
        loss_.on_settled(packet.state == SentPacket::State::Lost, packet.leading,
                         is_harmless(packet));
        round_.starves |= is_starved(packet);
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
    bunches_.on_echo(echo);
    if (!echo.packet.has_messages) {
        return std::nullopt;
    }
    meter_.on_echo(now, echo, rate_);
    const Duration cycle = later(echo.rtt + ack_spacing_.value() / 2, least_cycle);
    if (is_gentle_ && echo.packet.cost() > 3 * handshake_bytes) {
        end_gentle_start(echo);
    }
    if (wants_train_) {
        measure_link(echo);
    }
    if (echo.packet.sent <= last_cut_) {
        return std::nullopt;
    }
    last_empty_ = 3 * meter_.outward() < target_queue ? now : last_empty_;
    add_to_round(cycle);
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

void Adaptive::add_to_round(Duration cycle) {
    round_.total_rtt += cycle;
    cycle_ = earlier(cycle_, round_.total_rtt / (round_.acks + 1));
    round_.least_queue = earlier(round_.least_queue, meter_.outward());
    round_.least_queue_back = earlier(round_.least_queue_back, meter_.back());
    round_.most_queue = later(round_.most_queue, meter_.outward());
    round_.total_queue += meter_.outward();
    ++round_.acks;
}

void Adaptive::measure_link(const Echo& echo) {
    const std::optional<double> rate = train_.on_echo(echo, meter_.jitter());
    if (!rate) {
        return;
    }
    wants_train_ = false;
    best_rate_ = static_cast<float>(*rate);
    measured_at_ = echo.packet.sent;
    // No round trip is shorter than a packet takes. And flows that start together queue behind each
    // other's first packets, but not their handshakes.
    const Duration packet = from_seconds(echo.packet.cost() / *rate);
    const Duration first_rtt = std::exchange(first_rtt_, {});
    meter_.keep_floor_within(packet, first_rtt > 0s ? first_rtt + 3 * packet + target_queue / 3 +
                                                          3 * meter_.jitter()
                                                    : never);
}

void Adaptive::end_round(Time now) {
    const Duration length = later(now - round_.start, cycle_);
    cycle_ = round_.total_rtt / round_.acks;
    bunches_.on_round(ack_spacing_.value() > 0s);
    meter_.on_round(bunches_.jitter(), tolerated_jitter());
    phase_rounds_ = static_cast<std::uint8_t>(std::min(phase_rounds_ + 1, 255));
    ack_spacing_.on_round(
        {length, round_.acks, round_.least_queue, round_.least_queue_back, round_.saturated});
    // Jitter that keeps order moves whole bunches of packets, so it shows best over a round. Less
    // than a few packets' time is only the turns that flows take.
    const bool is_jittery = in_seconds(meter_.jitter()) * best_rate_ > packet_cost_ ||
                            (round_.acks >= 4 && 3 * meter_.jitter() > target_queue);
    const Duration spread =
        is_jittery ? earlier(round_.most_queue - round_.least_queue, 12 * meter_.jitter()) : 0s;
    unevenness_ += (spread - unevenness_) / (spread > unevenness_ ? 2 : 8);
    best_rate_ *= static_cast<float>(1 - std::min(in_seconds(length), 1.0) / 100);
    best_rate_ = std::max(best_rate_, static_cast<float>(round_.delivered / in_seconds(length)));
    if (ceiling_ == 0) {
        rate_ = std::max(rate_, static_cast<float>(round_.delivered / in_seconds(length)));
    } else if (phase_ != Phase::Draining && is_limited()) {
        // With pauses in it, a round shows what the application offered and not what the path
        // takes.
        const double rate = round_.saturated ? round_.delivered / in_seconds(length)
                                             : sending_rate() * (1 - loss_.noise());
        rate_ += static_cast<float>((rate - rate_) * in_seconds(length) /
                                    in_seconds(length + 4 * cycle_));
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
        return meet_queue(now, echo);
    }
    if (phase_ == Phase::Trying) {
        return round_over ? keep_trying(now) : Change{};
    }
    if (suspects_loss(round_over)) {
        return begin_trial(now);
    }
    if (!round_over) {
        return std::nullopt;
    }
    note_short_queue(now);
    sift_losses();
    return grow(now, echo);
}

} // namespace taut::detail
