#include "node/node_engine.h"

namespace taut::detail {

/// Gossip and scouts go first, so that they never wait behind messages. What this node relays for
/// others goes last.
std::optional<Engine::Draft> NodeEngine::write_next(Time now, std::span<std::byte> body) {
    if (messaging_) {
        messaging_->before_transmit(now);
    }
    for (;;) {
        if (std::optional<Draft> gossip = write_gossip(body)) {
            return gossip;
        }
        if (router_.has_work()) {
            router_.read_signs();
            apply_route_changes(now);
            if (!router_.post().empty()) {
                const routing::Outgoing packet = router_.post().write_packet(body);
                return Draft{packet.route, packet.size};
            }
        }
        Link* const link = next_to_transmit(now);
        if (link == nullptr && !drained()) {
            if (std::optional<Draft> relayed = write_relayed(now, body);
                relayed || uplink_.next_turn() > now) {
                return relayed;
            }
            continue;
        }
        if (link == nullptr) {
            swim_.depart(now);
        } else if (std::exchange(link->owes_greeting, false)) {
            swim_.greet(link->member.life, now);
        } else if (std::optional<Draft> draft = write_link(now, *link, body)) {
            return draft;
        } else if (!feed(now, *link)) {
            rest(now, *link);
        }
    }
}

/// Has `write` put a packet after the header for that route, if there is one.
template <typename Write>
std::optional<Engine::Draft> NodeEngine::write_through(const wire::Via& via, wire::Life to,
                                                       std::span<std::byte> body, Write write) {
    const membership::Entry* const first = via.empty() ? nullptr : swim_.table().find(via.front());
    if (first == nullptr) {
        return write(body);
    }
    wire::Writer out(body);
    wire::write_header(out, wire::RouteHeader{context_.life, to, via});
    std::optional<Draft> draft = write(body.subspan(out.size()));
    if (draft) {
        draft->route = first->direct_route();
        draft->size += out.size();
        draft->route_header_size = static_cast<std::uint8_t>(out.size());
    }
    return draft;
}

std::optional<Engine::Draft> NodeEngine::write_gossip(std::span<std::byte> body) {
    const auto packet = swim_.next_packet();
    if (!packet) {
        return std::nullopt;
    }
    const wire::Via via =
        packet->member != 0 ? router_.via(packet->member, packet->back) : wire::Via{};
    return write_through(via, packet->member, body, [&](std::span<std::byte> room) {
        swim_.take_packet(room);
        return std::optional(Draft{packet->route, packet->size});
    });
}

std::optional<Engine::Draft> NodeEngine::write_link(Time now, Link& link,
                                                    std::span<std::byte> body) {
    feed(now, link);
    const wire::Life life = link.member.life;
    const wire::Via via = router_.via(life);
    const bool copies =
        settings().redundancy > 0 && via.empty() && !router_.copy_relays(life).empty();
    std::size_t overhead = wire::route_header_size(copies ? 1 : via.size());
    if (overhead > 0 && guard() != nullptr) {
        overhead += seal_size + settings().envelope_extra; // A relay gets it inside an envelope.
    }
    if (link.path->route_overhead() != overhead) {
        link.path->set_route_overhead(settings(), overhead);
    }
    std::optional<Draft> draft = write_through(via, life, body, [&](std::span<std::byte> room) {
        return write_from(link.peer, now, room);
    });
    if (copies && draft && draft->kind == PacketKind::Data) {
        draft->copied = true;
        copying_ = &link;
    }
    return draft;
}

std::optional<Engine::Draft> NodeEngine::write_relayed(Time now, std::span<std::byte> body) {
    if (relay_.has_work() && relay_share_.ask(now) != Uplink::Share::Leave::Any) {
        return std::nullopt;
    }
    const std::optional<routing::Outgoing> packet =
        relay_.has_work() ? relay_.write_packet(now, body) : std::nullopt;
    if (!packet) {
        relay_share_.rest();
        return std::nullopt;
    }
    relay_share_.charge(packet->size);
    return Draft{packet->route, packet->size};
}

void NodeEngine::send_copies(Time now, ByteSpan packet) {
    Link& link = *copying_;
    const std::size_t size = wire::route_header_size(1) + packet.size() + wire::checksum_size;
    for (const wire::Life relay : router_.copy_relays(link.member.life)) {
        if (link.peer.spend_on_copy(now, size)) {
            router_.post().send_copy(link.member.life, relay, packet);
        }
    }
}

std::optional<Engine::Draft> NodeEngine::write_answer(Time now, Incoming& incoming,
                                                      std::span<std::byte> body) {
    if (!owes_reset(incoming)) {
        return owes_urgent(incoming) ? write_link(now, *answering_, body) : std::nullopt;
    }
    const wire::Life to =
        incoming.origin != 0 ? incoming.origin : router_.relayed_member_at(incoming.datagram.peer);
    return write_through(router_.via(to, incoming.back), to, body, [&](std::span<std::byte> room) {
        return Engine::write_answer(now, incoming, room);
    });
}

/// Says whether that gave the peer something to do.
bool NodeEngine::feed(Time now, Link& link) {
    if (!link.is_fed) {
        return false;
    }
    const bool fed = messaging_->feed(now, link);
    if (link.is_fed || !draining()) {
        return fed;
    }
    link.peer.close(now);
    return true;
}

/// Those that have had input, and then those that wait for the uplink.
Link* NodeEngine::next_to_transmit(Time now) {
    if (links_.transmitting() == nullptr) {
        const std::optional<wire::Life> life = uplink_.give_turn(now);
        if (Link* const link = life ? links_.find(*life) : nullptr) {
            links_.touch(*link);
        }
    }
    return links_.transmitting();
}

/// The link has transmitted all that it can.
void NodeEngine::rest(Time now, Link& link) {
    const wire::Life life = link.member.life;
    link.share.set_busy(link.peer.has_messages());
    // Acked messages do a probe's work, and ignored ones call for a probe.
    const std::optional<Time> ack = link.path->last_ack();
    if (std::exchange(link.reported_ack, ack) != ack && ack) {
        swim_.on_traffic_acked(life, now);
    }
    const unsigned timeouts = link.share.is_held_up(now) ? 0 : link.peer.timeouts();
    const bool timed_out = std::exchange(link.reported_timeouts, timeouts) < timeouts;
    if (timed_out) {
        swim_.on_traffic_unanswered(life, now);
    }
    const bool is_silent =
        timed_out && !router_.awaits_welcome(now, life, link.peer.dialling_since());
    router_.on_traffic(now, life, *link.path, is_silent ? timeouts : 0);
    if (owes_last_writable(link)) {
        links_.rest_until(link, Time::min());
    } else if (link.peer.state() != SessionState::Closed) {
        links_.rest_until(
            link, earlier(link.peer.next_deadline(), earlier(link.expiry, link.lull.deadline())));
    } else {
        if (messaging_) {
            messaging_->on_link_ended(link);
        }
        std::erase(lingering_, life);
        links_.remove(link);
    }
}

} // namespace taut::detail
