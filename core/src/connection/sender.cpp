#include "connection/sender.h"

namespace taut::detail {
namespace {

using namespace std::chrono_literals;

/// Room for a repair packet's header to be longer than that of the packets it covers.
constexpr std::size_t header_growth = 2;

constexpr std::size_t patience_size = 2;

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
    draft_->manifest.rate =
        rate.is_limit ? std::optional(rate.bits_per_second() / 8) : std::nullopt;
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
    if (const auto lost = draft_->manifest.replaces; lost && window_.knows(*lost)) {
        draft_->packet.losses =
            static_cast<std::uint8_t>(std::min(window_.at(*lost).losses + 1, 255));
    }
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
        detect_losses(now, recovery_.rtt.latest());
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
    stats.rate = rate.bits_per_second();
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
