#include "connection/peer.h"

namespace taut::detail {
namespace {

using namespace std::chrono_literals;

PacketKind handshake_kind(wire::PacketType type) {
    if (type == wire::PacketType::Reset) {
        return PacketKind::Reset;
    }
    return type == wire::PacketType::Hello ? PacketKind::Hello : PacketKind::Welcome;
}

} // namespace

Peer::Peer(Context& context, Recipient& recipient, Path& path, wire::Life expected_life)
    : context_(context), path_(path), reporter_(context.watcher, path.route.remote),
      delivery_(context, recipient, expected_life, reporter_, lifecycle_.intent()),
      outbox_(context), handshake_(context, lifecycle_, expected_life) {}

SendResult Peer::send(Class cls, ByteSpan payload, const SendOptions& options, Time expires) {
    assert(options.ttl.has_value() == (expires != never));
    if (cls > Class::ReliableOrdered || options.channel >= channel_count ||
        (options.ttl && *options.ttl <= 0s)) {
        return {SendStatus::BadOptions};
    }
    if (payload.size() > context_.settings.max_message) {
        return {SendStatus::TooLarge};
    }
    return send_on(wire::Lane(options.channel, cls), payload,
                   {expires, options.key, options.ttl.value_or(0s)});
}

SendResult Peer::send_on(wire::Lane lane, ByteSpan payload, const Limits& limits) {
    const SendResult result = enqueue(lane, payload, limits);
    if (result) {
        ++reporter_.stats.messages_sent;
        reporter_.emit(event::MessageQueued{result.id, lane.cls(), lane.channel(), payload.size()});
    }
    return result;
}

SendResult Peer::send_reserved(Class cls, ByteSpan payload) {
    if (payload.size() > reserved_capacity) {
        return {SendStatus::TooLarge};
    }
    return enqueue(wire::Lane(wire::reserved_channel, cls), payload, {});
}

SendResult Peer::enqueue(wire::Lane lane, ByteSpan payload, const Limits& limits) {
    if (lifecycle_.intent() != Intent::Open) {
        return {SendStatus::Closed};
    }
    if (lifecycle_.peer_is_leaving()) {
        outbox_.buffer().note_refusal(lane.channel(), payload.size());
        return {SendStatus::WouldBlock};
    }
    const SendResult result = limits.expires != never || limits.key
                                  ? outbox_.accept_perishable(lane, payload, limits)
                                  : outbox_.accept(lane, payload);
    stale_timers_ |= result.status == SendStatus::Ok;
    return result;
}

[[gnu::flatten, gnu::noinline]] Peer::Receipt Peer::receive(Time now, const wire::Packet& packet,
                                                            const Datagram& datagram,
                                                            std::vector<wire::Frame>& frames,
                                                            bool can_wait) {
    const wire::Header& header = packet.header;
    if (lifecycle_.intent() > Intent::Closing ||
        (header.has_introduction() && !takes_introduction(header))) {
        return {RejectReason::Stale};
    }
    if (header.has_frames()) {
        const Receipt receipt = on_frames(now, packet, datagram, frames, can_wait);
        if (receipt.refusal || receipt.news_first) {
            return receipt;
        }
    } else if (header.type == wire::PacketType::Hello ||
               header.token == (header.is_handshake() ? handshake_.offered() : peer_token())) {
        if (!handshake_.read_keys(header)) {
            return {RejectReason::Checksum};
        }
        reporter_.emit(
            event::PacketReceived{.kind = handshake_kind(header.type), .bytes = datagram.bytes});
        on_handshake(now, header, datagram.local);
    } else {
        return {RejectReason::Stale};
    }
    ++reporter_.stats.packets_received;
    reporter_.stats.bytes_received += datagram.bytes.size();
    note_traffic(now, datagram.bytes.size());
    stale_timers_ = true;
    return {};
}

bool Peer::is_fresh(const wire::Header& header) const {
    if (!connection_ || header.type == wire::PacketType::Reset) {
        return false;
    }
    if (header.type == wire::PacketType::Welcome) {
        return header.token == handshake_.offered() && is_present(header.introduction);
    }
    return header.token == own_token() && connection_->is_newest(header);
}

bool Peer::takes_introduction(const wire::Header& header) const {
    // Each new connection is one more change to report, and slow handlers may fall behind.
    constexpr std::size_t most_unreported_changes = 256;
    return handshake_.is_for_us(header) && changes_.size() < most_unreported_changes;
}

bool Peer::is_present(const wire::Introduction& introduction) const {
    return introduction.token == peer_token() &&
           introduction.life == connection_->terms().peer.life;
}

[[gnu::noinline]] void Peer::on_handshake(Time now, const wire::Header& header,
                                          const Endpoint& reached) {
    if (header.type == wire::PacketType::Welcome) {
        path_.route.local = reached;
    }
    if (header.type == wire::PacketType::Hello) {
        handshake_.on_hello(now, header, reached, connection_.get());
        const bool confirms =
            connection_ && (header.token == own_token() || is_present(header.introduction));
        if (confirms) {
            connection_->note_unnumbered(header);
        } else {
            lifecycle_.on_welcoming(now);
        }
    } else if (header.type == wire::PacketType::Welcome && is_present(header.introduction)) {
        handshake_.conclude(now, header, false);
        connection_->sender().probe();
        if (lifecycle_.confirm()) {
            changes_.push_back(PeerEvent::Connected);
        }
    } else if (header.type == wire::PacketType::Welcome) {
        connect(now, header);
    } else if (lifecycle_.peer_goodbye_waits()) {
        return; // The peer has finished and gone, and its last messages are still to be handed
                // over.
    } else if (lifecycle_.goodbye_sent()) {
        disconnect();
    } else if (connection_) {
        // A Reset could be a replay, so it only starts a handshake, which finds out the truth.
        lifecycle_.doubt();
        handshake_.dial(now);
    }
}

Peer::Receipt Peer::on_frames(Time now, const wire::Packet& packet, const Datagram& datagram,
                              std::vector<wire::Frame>& frames, bool can_wait) {
    const wire::Header& header = packet.header;
    const bool opens = is_opened_by(header);
    if (!opens && !is_continued_by(header)) {
        return {RejectReason::Stale};
    }
    const auto contents = survey(packet.frames, frames);
    if (!contents) {
        return {RejectReason::Malformed};
    }
    if (opens) {
        connect(now, header);
    }
    // Only a packet that cannot be a replay says which address of ours the peer uses.
    if (header.has_number() && !connection_->receiver().is_duplicate(header.number)) {
        path_.route.local = datagram.local;
    }
    // The application hears of a new life, and gets what it paused on, before newer messages.
    if ((!changes_.empty() || check_held_) && can_wait) {
        return {.news_first = true};
    }
    connection_->receive(now, packet, *contents, datagram, frames);
    check_held_ |= delivery_.is_interrupted();
    accept_goodbye();
    return {};
}

/// It waits for the messages that came before it, which would be lost with the connection.
void Peer::accept_goodbye() {
    if (lifecycle_.peer_goodbye_waits() && !check_held_) {
        lifecycle_.accept_peer_goodbye();
        changes_.push_back(PeerEvent::Closed);
    }
}

[[gnu::noinline]] void Peer::connect(Time now, const wire::Header& answer) {
    const bool restarted = connection_ && !lifecycle_.peer_is_leaving() &&
                           connection_->terms().peer.life != answer.introduction.life;
    disconnect();
    lifecycle_.connect();
    connection_ = std::make_unique<Connection>(context_, handshake_.conclude(now, answer, true),
                                               path_, lifecycle_, outbox_, delivery_, reporter_);
    changes_.push_back(restarted ? PeerEvent::Restarted : PeerEvent::Connected);
}

void Peer::disconnect() {
    outbox_.disconnect();
    connection_.reset();
    if (keys() != nullptr) {
        keys()->disconnect();
    }
    delivery_.on_new_connection();
    lifecycle_.disconnect();
    stale_timers_ = true;
}

bool Peer::is_urgent() const {
    return handshake_.owes_welcome() ||
           (connection_ && connection_->receiver().ack_policy().urgent());
}

/// Takes the next step towards what the application has asked for.
[[gnu::noinline]] void Peer::follow_intent(Time now) {
    assert(lifecycle_.has_connection() == (connection_ != nullptr));
    const Intent intent = lifecycle_.intent();
    if (intent == Intent::Aborting) {
        outbox_.give_up();
    }
    if (connection_ && connection_->finished()) {
        disconnect();
    }
    if (lifecycle_.is_established() && intent < Intent::Aborting) {
        if (intent == Intent::Closing) {
            lifecycle_.want_goodbye();
        }
    } else if (!outbox_.drained()) {
        handshake_.dial(now);
    } else if (intent == Intent::Aborting ||
               (intent == Intent::Closing && !lifecycle_.handshake_delays_close(now))) {
        disconnect();
        assert(outbox_.drained());
        lifecycle_.finish();
    }
}

[[gnu::flatten, gnu::noinline]] std::optional<Written>
Peer::write_packet(Time now, std::span<std::byte> buffer) {
    outbox_.expire(now);
    if (!lifecycle_.is_steady()) {
        follow_intent(now);
    }
    std::optional<Written> written;
    if (handshake_.has_packet(now)) {
        written = handshake_.write_packet(now, buffer, connection_.get());
    } else if (connection_) {
        written = connection_->write_packet(now, buffer, lifecycle_.is_doubted());
    }
    stale_timers_ = written.has_value();
    if (!written) {
        set_timers();
        return std::nullopt;
    }
    ++reporter_.stats.packets_sent;
    reporter_.stats.bytes_sent += written->datagram_size();
    note_traffic(now, written->datagram_size());
    return written;
}

event::PacketSent Peer::describe(PacketKind kind, ByteSpan datagram) const {
    if (kind == PacketKind::Hello || kind == PacketKind::Welcome) {
        return {.kind = kind, .bytes = datagram};
    }
    return connection_->describe(kind, datagram);
}

void Peer::on_route_changed(Time now, Duration rtt, bool old_route_failed) {
    handshake_.hurry(now);
    if (connection_) {
        connection_->sender().on_route_changed(now, rtt, old_route_failed);
        speak_up(now);
    }
    stale_timers_ = true;
}

void Peer::speak_up(Time now) {
    if (connection_ && lifecycle_.intent() < Intent::Aborting) {
        // Until the peer has had an Opening, it could not place a bare ack, nor unseal one.
        connection_->terms().welcomed_at ? connection_->sender().probe()
                                         : connection_->receiver().ack_policy().send_now(now);
        stale_timers_ = true;
    }
}

void Peer::close(Time now) {
    if (lifecycle_.intent() == Intent::Open) {
        lifecycle_.close(now);
        if (lifecycle_.is_doubted()) {
            handshake_.dial(now); // The peer may be back, and sending.
        }
        stale_timers_ = true;
        wake();
    }
}

void Peer::abort() {
    if (lifecycle_.intent() < Intent::Aborting) {
        lifecycle_.abort();
        stale_timers_ = true;
    }
}

SessionState Peer::state() const {
    const bool has_untold_events = !changes_.empty() || outbox_.buffer().outcomes() > 0;
    return lifecycle_.state(!outbox_.drained(), has_untold_events);
}

Stats Peer::stats() const {
    Stats stats = reporter_.stats;
    stats.send_buffered = outbox_.buffer().charged();
    stats.messages_shed = outbox_.buffer().shed();
    if (connection_) {
        stats.packets_in_flight = connection_->sender().window().in_flight();
        connection_->sender().describe(stats);
        stats.receive_buffered = connection_->receiver().inbox().charged();
    }
    return stats;
}

unsigned Peer::timeouts() const {
    if (lifecycle_.dialling_since()) {
        return handshake_.unanswered_hellos();
    }
    return connection_ ? connection_->sender().timeouts() : 0;
}

} // namespace taut::detail
