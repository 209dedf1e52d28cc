#include "connection/sender.h"

namespace taut::detail {
namespace {

using namespace std::chrono_literals;

/// Above this, a lost resend is common, and may well mean congestion.
constexpr double most_loss_for_double_resends = 0.15;

/// How far apart the acks of a paused peer's backlog may arrive.
constexpr Duration backlog_spread = 20ms;

/// Keeps a count that the peer's reports feed from overflowing.
constexpr std::int32_t most_hidden_losses = 1 << 20;

} // namespace

std::optional<Duration> Sender::round_trip_of(Time now, const wire::Ack& ack) const {
    if (!window_.knows(ack.largest)) {
        return std::nullopt;
    }
    const Duration elapsed = now - window_.at(ack.largest).sent;
    if (ack.delay_us > static_cast<std::uint64_t>(elapsed.count() / 1000)) {
        return std::nullopt;
    }
    return elapsed - std::chrono::microseconds(ack.delay_us);
}

void Sender::on_clock(Time now, const wire::Ack& ack, wire::Clock reading) {
    if (const auto round_trip = round_trip_of(now, ack)) {
        peer_clock_.on_reading(reading, now - *round_trip, now);
    }
}

void Sender::on_ack(Time now, const wire::Ack& ack) {
    if (ack.largest >= window_.next_number()) {
        return;
    }
    const std::uint64_t passed_before = window_.passed();
    const auto sample = ack.largest >= std::max(passed_before, first_on_route_)
                            ? round_trip_of(now, ack)
                            : std::nullopt;
    if (sample) {
        sample_rtt(now, *sample);
    }
    bool progress = false;
    wire::AckRanges ranges(ack);
    while (const auto range = ranges.next()) {
        for (std::uint64_t number = window_.next_unacked(range->begin); number < range->end;
             number = number + 1 == range->end ? range->end : window_.next_unacked(number + 1)) {
            on_acked(now, number, number < passed_before);
            progress = true;
        }
    }
    if (!progress) {
        return;
    }
    recovery_.last_ack = now;
    unanswered_since_ = now;
    detector_.on_progress(now);
    detect_losses(now, sample.value_or(recovery_.rtt.latest()));
    if (sample) {
        steer(now, {window_.at(ack.largest), *sample, ack.arrived});
    }
    forget_old_packets(now);
}

void Sender::steer(Time now, const Echo& echo) {
    if (recovery_.uplink != nullptr) {
        recovery_.uplink->on_acked(now, echo.packet, echo.rtt);
    }
    const std::optional<RateReason> reason = recovery_.controller->on_echo(now, echo);
    if (reason && reporter_.observed()) {
        const Controller& controller = *recovery_.controller;
        reporter_.emit(event::RateChanged{recovery_.rate(settings_).bits_per_second(),
                                          controller.window(), controller.queue(), *reason});
    }
}

void Sender::on_delivered(Time now, const wire::Delivered& frame) {
    const SendBuffer& buffer = outbox_.buffer();
    const std::size_t before = buffer.charged();
    outbox_.on_delivered(frame);
    if (const auto size = buffer_sizer_.on_delivered(now, before - buffer.charged(),
                                                     recovery_.rtt.smoothed(), settings_)) {
        outbox_.set_limit(*size);
    }
}

void Sender::on_acked(Time now, std::uint64_t number, bool was_passed) {
    const SentPacket& packet = window_.at(number);
    const SentPacket::State state = packet.state;
    recovery_.controller->on_acked(packet);
    window_.mark_acked(number);
    if (state == SentPacket::State::Untracked) {
        return;
    }
    const std::size_t size_before = recovery_.max_datagram();
    recovery_.sizes.on_acked(now, {number, packet.size, packet.size_probe});
    if (recovery_.max_datagram() != size_before) {
        on_size_changed(size_before);
    }
    if (was_passed) {
        detector_.on_reordered(now, packet);
    }
    if (packet.goodbye) {
        lifecycle_.on_goodbye_acked();
    }
    const bool declared_lost = state == SentPacket::State::Lost;
    hidden_losses_ += planner_ && declared_lost ? 1 : 0;
    reporter_.stats.spurious_losses += declared_lost ? 1 : 0;
    reporter_.emit(event::PacketAcked{number, declared_lost, window_.in_flight()});
}

void Sender::sample_rtt(Time now, Duration sample) {
    // A process that wakes from a pause acks its whole backlog at once. Taken for the path's delay,
    // that would stretch the RTO to many seconds, so the burst counts as one moderate sample. A
    // path that has really slowed keeps giving such samples, and each multiplies the RTO.
    if (now < backlog_ends_at_) {
        return;
    }
    if (const Duration most = later(longest_backoff, 2 * recovery_.rtt.rto()); sample > most) {
        sample = most;
        backlog_ends_at_ = now + backlog_spread;
    }
    if (sample > recovery_.rtt.rto()) {
        detector_.on_delay_spike(now, sample);
    }
    if (const Duration old = recovery_.rtt.smoothed();
        old > longest_backoff && 8 * sample < old && recovery_.last_ack <= now - 1s) {
        recovery_.rtt.forget_for(sample); // A sparse flow would take minutes to average it away.
        detector_.forget_reordering();
    }
    recovery_.rtt.add_sample(now, sample);
    if (planner_) {
        planner_->guard().on_rtt_sample(now);
    }
    reporter_.emit(event::RttSampled{sample, recovery_.rtt.smoothed(), recovery_.rtt.variation(),
                                     recovery_.rtt.rto()});
}

void Sender::on_loss_report(Time now, const wire::LossReport& report) {
    const std::uint64_t lost_before = recovery_.loss.totals().lost;
    recovery_.loss.on_report(report);
    if (!planner_) {
        return;
    }
    planner_->on_loss_report(now);
    const std::uint64_t news = recovery_.loss.totals().lost - lost_before;
    hidden_losses_ += static_cast<std::int32_t>(std::min<std::uint64_t>(news, most_hidden_losses));
    if (hidden_losses_ > 0) {
        recovery_.controller->on_rebuilt(
            static_cast<std::uint64_t>(std::exchange(hidden_losses_, 0)));
    }
}

/// What the records of sent packets are bounded by, since `window_pkts` is mostly far off.
std::size_t Sender::window_in_use() const {
    return std::min(settings_.window, std::max<std::size_t>(window_.in_flight(), 64));
}

void Sender::detect_losses(Time now, Duration latest_rtt) {
    // Records are kept from the floor up, so a peer must not be able to hold it down for long.
    const std::uint64_t most_above_floor = std::uint64_t{64} * window_in_use() + 1024;
    while (detector_.reorder_deadline().at <= now ||
           window_.next_number() - window_.floor() > most_above_floor) {
        declare_lost(now, LossCause::LaterAck);
    }
    if (window_.in_flight() == 0) {
        unanswered_since_.reset(); // The peer answered for all of them.
        recovery_.pacer.on_flight_answered(now, latest_rtt, recovery_.rtt.least());
    }
    window_.settle([this](const SentPacket& packet) {
        if (packet.size <= recovery_.max_datagram()) { // One too long says nothing of congestion.
            recovery_.controller->on_settled(packet);
        }
    });
}

void Sender::on_timeout(Time now) {
    ++reporter_.stats.timeouts;
    const std::size_t usual = detector_.on_timeout(now);
    if (recovery_.uplink != nullptr && recovery_.uplink->is_held_up(now)) {
        return; // A probe from each of a crowd would only lengthen that queue.
    }
    if (timeouts() > linear_attempts) {
        recovery_.sizes.on_silence(window_.at(window_.floor()).size,
                                   window_.at(window_.next_number() - 1).size);
    }
    const Silence silence{window_.at(window_.floor()), window_.in_flight(), timeouts(),
                          has_backlog()};
    for (std::size_t left = std::min(usual, recovery_.controller->most_resends(silence));
         left > 0 && window_.in_flight() > 0; --left) {
        if (window_.at(window_.floor()).sent + recovery_.rtt.rto() <= now) {
            declare_lost(now, LossCause::Timeout);
        }
    }
    probe();
    forget_old_packets(now);
}

[[gnu::noinline]] void Sender::declare_lost(Time now, LossCause cause) {
    assert(window_.in_flight() > 0);
    const std::uint64_t number = window_.floor();
    const SentPacket& packet = window_.at(number);
    // Data lost twice is a stream's tail latency, and rare enough to send twice. Not while other
    // data waits, though: then the second copy would only delay that.
    const bool twice = packet.resend && cause == LossCause::LaterAck && !has_backlog() &&
                       recovery_.loss.rate() < most_loss_for_double_resends;
    for (std::size_t i = 0; i < packet.piece_count * (twice ? 2U : 1U); ++i) {
        Piece piece = window_.piece(packet, i % packet.piece_count);
        piece.starts_packet = i == packet.piece_count;
        outbox_.on_lost(piece, number);
    }
    if (packet.goodbye) {
        lifecycle_.on_goodbye_lost();
    }
    window_.mark_lost(number);
    tell_size_search_of_loss(now, number);
    hidden_losses_ -= planner_ && hidden_losses_ > -most_hidden_losses ? 1 : 0;
    ++reporter_.stats.packets_lost;
    reporter_.emit(event::PacketLost{number, cause, window_.in_flight()});
}

void Sender::forget_old_packets(Time now) {
    // While no ack comes, the RTT may have grown by any amount, and only a late ack can show it.
    const Time keep_from = timeouts() > 0 ? Time::min() : now - 3 * recovery_.rtt.rto() - 10ms;
    window_.forget(keep_from, 8 * window_in_use() + 256);
}

} // namespace taut::detail
