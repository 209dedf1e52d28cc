#include "node/engine.h"

namespace taut::detail {

Engine::Engine(Setup setup)
    : context_(std::move(setup.settings), setup.now, setup.dice, setup.watcher,
               setup.sealing.cipher),
      recipient_(setup.recipient),
      protector_(context_.settings.cluster, guard(), setup.sealing.direct,
                 context_.settings.max_datagram) {}

[[gnu::flatten]] Engine::Next Engine::handle_datagram(Time now, const Datagram& datagram,
                                                      Incoming& incoming) {
    const Protector::Opened opened = protector_.open(now, datagram);
    incoming.datagram = {datagram.peer, opened.readable, datagram.local, datagram.waited};
    if (!opened.body || !settings().perimeter.includes(datagram.peer)) {
        reject(incoming.datagram, opened.body ? RejectReason::Plaintext : RejectReason::Checksum);
        return Next::Nothing;
    }
    if (wire::version_of(wire::first_of(*opened.body)) != wire::version &&
        (guard() == nullptr || !is_sealed_packet(*opened.body))) {
        reject(incoming.datagram, RejectReason::Version);
        return Next::Nothing;
    }
    incoming.body = *opened.body;
    return on_datagram(now, incoming);
}

Engine::Next Engine::resume_datagram(Time now, Incoming& incoming) {
    assert(incoming.waits_left_ > 0);
    --incoming.waits_left_;
    return on_datagram(now, incoming);
}

Engine::Next Engine::route(Time now, Peer* peer, const wire::Packet& packet, Incoming& incoming) {
    const Datagram& datagram = incoming.datagram;
    Peer::Receipt receipt{.refusal = RejectReason::Stale};
    if (datagram.bytes.size() > settings().max_datagram) {
        receipt.refusal = RejectReason::Malformed;
    } else if (peer != nullptr) {
        receipt = peer->receive(now, packet, datagram, frames_, can_wait(incoming));
    }
    if (receipt.news_first) {
        return Next::Notifications;
    }
    if (receipt.refusal) {
        reject(datagram, *receipt.refusal);
        if (receipt.refusal == RejectReason::Stale && packet.header.has_number()) {
            incoming.token_to_reset_ = packet.header.token;
        }
    } else if (peer->is_urgent()) {
        incoming.urgent_ = peer;
    }
    return incoming.token_to_reset_ || incoming.urgent_ != nullptr ? Next::Answer : Next::Nothing;
}

void Engine::reject(const Datagram& datagram, RejectReason reason) {
    count_rejected(reason);
    if (context_.watcher.observed()) {
        context_.watcher.report(datagram.peer, event::PacketRejected{reason, datagram.bytes});
    }
}

/// Every datagram that leaves, of whatever kind, passes through here.
template <typename Write>
std::optional<Engine::Transmit> Engine::finish_next(Time now, std::span<std::byte> buffer,
                                                    Write write) {
    while (const std::optional<Draft> draft = write(protector_.room_for_body(buffer))) {
        // Gossip can name members that the user never did.
        if (!settings().perimeter.includes(draft->route.remote)) {
            continue;
        }
        if (guard() != nullptr) {
            const std::size_t size = finish_guarded(now, buffer, *draft);
            // `transport_overhead` has a seal in it already.
            on_transmit(now, size - std::min(size, seal_size - wire::checksum_size));
            return Transmit{draft->route, size};
        }
        if (draft->copied) {
            send_copies(now, buffer.first(draft->size));
        }
        const ByteSpan datagram = protector_.add_checksum(buffer, draft->size);
        if (context_.watcher.observed() && draft->kind) {
            report_sent(*draft, datagram);
        }
        on_transmit(now, datagram.size());
        return Transmit{draft->route, datagram.size()};
    }
    return std::nullopt;
}

[[gnu::flatten]] std::optional<Engine::Transmit>
Engine::poll_transmit(Time now, std::span<std::byte> buffer) {
    return finish_next(now, buffer,
                       [&](std::span<std::byte> body) { return write_next(now, body); });
}

std::optional<Engine::Transmit> Engine::poll_answer(Time now, Incoming& incoming,
                                                    std::span<std::byte> buffer) {
    return finish_next(
        now, buffer, [&](std::span<std::byte> body) { return write_answer(now, incoming, body); });
}

std::optional<Engine::Draft> Engine::write_answer(Time now, Incoming& incoming,
                                                  std::span<std::byte> body) {
    if (const auto token = std::exchange(incoming.token_to_reset_, std::nullopt)) {
        wire::Writer out(body);
        wire::write_header(out, {.type = wire::PacketType::Reset, .token = *token});
        return Draft{Route::back_from(incoming.datagram), out.size(), PacketKind::Reset};
    }
    return incoming.urgent_ != nullptr ? write_from(*incoming.urgent_, now, body) : std::nullopt;
}

std::optional<Engine::Draft> Engine::write_from(Peer& peer, Time now, std::span<std::byte> body) {
    const Route route = peer.next_route();
    if (const std::optional<Written> written = peer.write_packet(now, body)) {
        return Draft{route, written->size, written->kind, &peer};
    }
    return std::nullopt;
}

Notification Engine::notification_of(const News& news, const Member* member) {
    if (const auto* outcomes = std::get_if<Outcomes>(&news)) {
        return *outcomes;
    }
    if (const auto* change = std::get_if<PeerEvent>(&news)) {
        return PeerChanged{member, *change};
    }
    return Writable{member};
}

void Engine::set_max_rate(Time now, std::optional<std::uint64_t> rate) {
    const CapChange change{now, settings().max_rate, rate};
    context_.settings.set_max_rate(rate);
    on_settings_changed(change);
}

void Engine::set_priority(Time now, unsigned channel, unsigned priority) {
    context_.settings.set_priority(channel, priority);
    on_settings_changed({now, settings().max_rate, settings().max_rate});
}

void Engine::report_sent(const Draft& draft, ByteSpan readable) {
    if (draft.author != nullptr) {
        context_.watcher.report(draft.author->address(),
                                draft.author->describe(*draft.kind, readable));
    } else {
        context_.watcher.report(draft.route.remote,
                                event::PacketSent{.kind = *draft.kind, .bytes = readable});
    }
}

void Engine::trim() {
    context_.wants_trim = false;
    context_.pool.trim();
    protector_.trim();
    frames_ = std::vector<wire::Frame>();
}

} // namespace taut::detail
