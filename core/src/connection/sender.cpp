#include "connection/sender.h"

namespace taut::detail {
namespace {

using namespace std::chrono_literals;

/// Above this, a lost resend is common, and may well mean congestion.
constexpr double most_loss_for_double_resends = 0.15;

/// How far apart the acks of a paused peer's backlog may arrive.
constexpr Duration backlog_spread = 20ms;

/// Room for a repair packet's header to be longer than that of the packets it covers.
constexpr std::size_t header_growth = 2;

constexpr std::size_t patience_size = 2;

/// Keeps a count that the peer's reports feed from overflowing.
constexpr std::int32_t most_hidden_losses = 1 << 20;

std::uint64_t bits_per_second(const Controller::Rate& rate) {
    return static_cast<std::uint64_t>(8 * rate.bytes_per_second);
}

} // namespace

Sender::Sender(const Settings& settings, Lifecycle& lifecycle, Outbox& outbox, Reporter& reporter,
               Recovery& recovery, PeerClock peer_clock)
    : settings_(settings), lifecycle_(lifecycle), outbox_(outbox), reporter_(reporter),
      recovery_(recovery), window_(settings.first_number), detector_(window_, recovery_.rtt),
      gate_(settings, outbox, window_, recovery), peer_clock_(peer_clock) {
    if (settings.redundancy > 0) {
        planner_ =
            std::make_unique<repair::Planner>(settings.redundancy, recovery_.rtt, recovery_.loss);
    }
    reporter_.emit(event::RttSampled{recovery_.rtt.latest(), recovery_.rtt.smoothed(),
                                     recovery_.rtt.variation(), recovery_.rtt.rto()});
}

bool Sender::goodbye_due() const {
    // Waiting for the flight to end keeps the goodbye from overtaking unreliable messages.
    return lifecycle_.owes_goodbye(outbox_.drained() && window_.in_flight() == 0);
}

bool Sender::has_data(Time now) {
    open_lanes_ = gate_.open_lanes(now);
    if (open_lanes_ != 0 || ((probe_owed_ || goodbye_due()) && recovery_.pacer.cap_allows(now))) {
        return true;
    }
    if (planner_) {
        note_backlog(now);
    }
    return false;
}

void Sender::note_backlog(Time now) {
    if (has_backlog()) {
        planner_->guard().on_backlog(now);
    }
}

bool Sender::write_data(Time now, wire::Writer& out, wire::Header& header) {
    const std::size_t header_size = out.size();
    if (!draft_) {
        draft_ = std::make_unique<Draft>();
    }
    draft_->manifest.reset(now, &peer_clock_, reporter_.observed());
    const Controller::Rate rate = recovery_.rate(settings_);
    draft_->manifest.rate = rate.is_limit ? std::optional(bits_per_second(rate) / 8) : std::nullopt;
    draft_->manifest.trip = recovery_.rtt.smoothed() / 2;
    draft_->manifest.unanswered = now - unanswered_since_.value_or(now);
    draft_->manifest.number = header.number;
    draft_->manifest.floor = header.floor;
    // A whole message must fit again when it is resent, under the longest header.
    outbox_.set_longest_whole(recovery_.max_datagram() - wire::max_header_size -
                              header.attachment.size() - wire::max_message_overhead -
                              wire::checksum_size);
    draft_->packet = {};
    draft_->packet.sent = now;
    draft_->packet.leading = now != last_sent_;
    write_control(now, out);
    write_messages(now, out, header);
    if (out.size() == header_size) {
        write_control(now, out); // Dropping the last message may have made the goodbye due.
    }
    if (std::exchange(probe_owed_, false) && draft_->manifest.lanes == 0) {
        wire::write_frame(out, wire::Ping{});
    }
    if (out.size() == header_size) {
        recovery_.pacer.rest(); // What was to be resent has been delivered or withdrawn meanwhile.
        return false;
    }
    return true;
}

void Sender::write_control(Time now, wire::Writer& out) {
    if (!awaits_news()) {
        last_status_ = now;
    } else if (now - last_status_ >= later(longest_backoff, 2 * recovery_.rtt.rto())) {
        wire::write_frame(out, wire::Ping{});
        last_status_ = now;
    }
    if (goodbye_due()) {
        wire::write_frame(out, wire::Close{});
        lifecycle_.on_goodbye_sent();
        draft_->packet.goodbye = true;
    }
    outbox_.write_settled(out);
}

void Sender::write_messages(Time now, wire::Writer& out, wire::Header& header) {
    // Repair rebuilds only the messages, yet the whole packet is then acked.
    bool protects = false;
    if (planner_) {
        protects = planner_->protects(now) && !draft_->packet.goodbye &&
                   header.type == wire::PacketType::Numbered;
    }
    const auto spacing =
        std::chrono::floor<std::chrono::milliseconds>(recovery_.controller->ack_spacing());
    const std::size_t kept = (protects ? wire::max_repair_overhead + header_growth : 0) +
                             (spacing > 0ms ? patience_size : 0);
    wire::Writer frames({out.take(0).data(), out.room() - std::min(out.room(), kept)});
    outbox_.write(frames, open_lanes_, draft_->manifest);
    out.take(frames.size());
    if (draft_->manifest.lanes == 0) {
        return;
    }
    idle_probes_ = 0;
    draft_->packet.has_messages = true;
    draft_->packet.background = (draft_->manifest.lanes & ~outbox_.background_lanes()) == 0;
    draft_->packet.resend = draft_->manifest.replaces.has_value();
    draft_->packet.patient = is_fast_stream(now) && !draft_->packet.resend;
    if (draft_->packet.patient) {
        header.flags |= wire::flag_patient;
    }
    if (protects) {
        protect(now, header.number, frames.written(), out.size());
        header.flags |= wire::flag_protected;
    }
    if (spacing > 0ms) {
        wire::write_frame(out, wire::Patience{static_cast<std::uint8_t>(spacing.count())});
        draft_->packet.grace += spacing;
    }
}

[[gnu::noinline]] void Sender::protect(Time now, std::uint64_t number, ByteSpan frames,
                                       std::size_t packet_size) {
    if (!encoder_) {
        encoder_ = std::make_unique<repair::Encoder>();
    }
    encoder_->add_source(number, frames);
    draft_->packet.grace = planner_->on_source(now, packet_size, draft_->packet.resend);
}

/// Whether another packet is likely to follow soon enough to share this one's ack.
bool Sender::is_fast_stream(Time now) const {
    return now - last_sent_ < stream_ack_delay &&
           recovery_.rtt.smoothed() >= 4 * stream_ack_delay && window_.in_flight() >= 4 &&
           window_.in_flight() + 1 < settings_.window;
}

void Sender::finish_data(Time now, std::size_t datagram_size) {
    assert(lifecycle_.is_established() && datagram_size <= recovery_.max_datagram());
    draft_->packet.size = static_cast<std::uint16_t>(datagram_size);
    draft_->packet.exempt = open_lanes_ != 0 && gate_.on_sent(datagram_size);
    recovery_.on_sent(window_.add(draft_->packet, draft_->manifest.pieces));
    recovery_.sizes.on_data_sent(datagram_size);
    if (!draft_->packet.has_messages && datagram_size <= wire::min_datagram) {
        recovery_.sizes.on_witness_sent(); // A second at each timeout would outgrow any window.
    }
    if (planner_) {
        planner_->earn(draft_->manifest.lanes != 0 ? datagram_size : 0);
    }
    last_sent_ = now;
    unanswered_since_ = unanswered_since_.value_or(now);
    reporter_.stats.retransmits += draft_->manifest.replaces ? 1 : 0;
}

bool Sender::has_repair(Time now) {
    if (!planner_) {
        return false;
    }
    return planner_->deadline() <= now && planner_->take_turn(now);
}

bool Sender::write_repair(Time now, wire::Writer& out) {
    const auto frame = encoder_ ? encoder_->encode(window_) : std::nullopt;
    if (frame && !recovery_.pacer.is_pacing(now) && !recovery_.is_capping(now) &&
        wire::write_frame(out, *frame) && planner_->spend(out.size() + wire::checksum_size)) {
        return true;
    }
    planner_->cancel();
    return false;
}

void Sender::finish_repair(Time now, std::size_t datagram_size) {
    const SentPacket packet{.sent = now,
                            .size = static_cast<std::uint16_t>(datagram_size),
                            .state = SentPacket::State::Untracked,
                            .has_messages = true};
    recovery_.on_sent(window_.add(packet, {}));
    ++reporter_.stats.repair_sent;
    reporter_.stats.repair_bytes_sent += datagram_size;
}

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
    detect_losses(now);
    if (sample) {
        steer(now, {window_.at(ack.largest), *sample, ack.arrived});
        if (window_.in_flight() == 0) {
            recovery_.pacer.on_flight_answered(now, *sample, recovery_.rtt.least());
        }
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
        reporter_.emit(event::RateChanged{bits_per_second(recovery_.rate(settings_)),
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

void Sender::detect_losses(Time now) {
    // Records are kept from the floor up, so a peer must not be able to hold it down for long.
    const std::uint64_t most_above_floor = std::uint64_t{64} * window_in_use() + 1024;
    while (detector_.reorder_deadline().at <= now ||
           window_.next_number() - window_.floor() > most_above_floor) {
        declare_lost(now, LossCause::LaterAck);
    }
    if (window_.in_flight() == 0) {
        unanswered_since_.reset(); // The peer answered for all of them.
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

void Sender::on_route_changed(Time now, Duration rtt, bool old_route_failed) {
    while (old_route_failed && window_.in_flight() > 0) {
        declare_lost(now, LossCause::Timeout);
        probe();
    }
    first_on_route_ = window_.next_number();
    recovery_.on_route_changed(settings_, rtt);
    recovery_.loss.forget();
    detector_.on_progress(now);
}

bool Sender::spend_on_copy(Time now, std::size_t size) {
    if (!planner_ || !planner_->guard().allows(now) || draft_->manifest.lanes == 0 ||
        recovery_.is_capping(now) || !planner_->spend(size)) {
        return false;
    }
    recovery_.pacer.on_sent(now, size, std::nullopt, recovery_.rtt.smoothed());
    ++reporter_.stats.repair_sent;
    reporter_.stats.repair_bytes_sent += size;
    ++reporter_.stats.packets_sent;
    reporter_.stats.bytes_sent += size;
    return true;
}

void Sender::abandon_flight() {
    while (window_.in_flight() > 0) {
        window_.mark_lost(window_.floor());
    }
    recovery_.sizes.on_flight_abandoned();
    unanswered_since_.reset();
    probe_owed_ = false;
    detector_.on_heard();
}

Deadline Sender::status_deadline() const {
    // A timeout that long delays have stretched must not let the peer be given up unasked.
    if (const Duration most = settings_.peer_timeout / 3;
        recovery_.rtt.rto() > most && window_.in_flight() > 0 && !probe_owed_) {
        return {last_sent_ + most};
    }
    if (window_.in_flight() > 0 || !awaits_news() || probe_owed_) {
        return {never};
    }
    const Duration wait = backed_off(recovery_.rtt.rto(), idle_probes_);
    return {last_sent_ + wait,
            wait > recovery_.rtt.rto() ? TimerTerm::Backoff : recovery_.rtt.rto_term()};
}

void Sender::fire_timers(Time now, Timers& timers) {
    if (timers.fire(Timer::Reorder, now)) {
        detect_losses(now);
    }
    if (timers.fire(Timer::Retransmit, now) && window_.in_flight() > 0) {
        on_timeout(now);
    }
    if (timers.fire(Timer::Status, now)) {
        idle_probes_ += idle_probes_ < UINT32_MAX ? 1 : 0;
        probe();
    }
    timers.fire(Timer::Pace, now);
    timers.fire(Timer::Repair, now);
}

void Sender::describe(Stats& stats) const {
    const Controller::Rate rate = recovery_.rate(settings_);
    stats.rate = bits_per_second(rate);
    if (rate.bytes_per_second > 0) {
        stats.send_delay =
            from_seconds(static_cast<double>(outbox_.waiting_bytes()) / rate.bytes_per_second);
    }
    stats.limit = gate_.limit();
    stats.window = std::min(recovery_.controller->window(),
                            std::uint64_t{settings_.window} * recovery_.max_datagram());
    stats.max_datagram = recovery_.max_datagram();
}

void Sender::trim(Time now) {
    if (window_.in_flight() == 0 && !has_backlog()) {
        recovery_.trim();
    }
    buffer_sizer_ = {};
    outbox_.set_limit(settings_.send_buffer);
    forget_old_packets(now);
    window_.trim();
    draft_.reset();
    encoder_.reset();
    if (planner_) {
        planner_->trim();
    }
}

} // namespace taut::detail
