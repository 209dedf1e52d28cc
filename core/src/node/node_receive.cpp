#include "node/node_engine.h"
#include "swim/proofs.h"

namespace taut::detail {

using membership::Entry;

Engine::Next NodeEngine::on_datagram(Time now, Incoming& incoming) {
    const auto type = [&] { return wire::type_of(wire::first_of(incoming.body)); };
    if (type() == wire::PacketType::Relayed && !unwrap(now, incoming)) {
        return Next::Nothing;
    }
    if (type() < wire::PacketType::Gossip) {
        return on_connection_packet(now, incoming);
    }
    if (type() != wire::PacketType::Routing) {
        swim_.receive(incoming.body, {incoming.datagram, incoming.origin, incoming.back}, now);
        router_.read_signs();
        return Next::Nothing;
    }
    const std::optional<ByteSpan> whole = authenticate_routing(incoming.body);
    if (!whole) {
        reject(incoming.datagram, RejectReason::Stale);
        return Next::Nothing;
    }
    const auto packet = wire::read_routing_packet(*whole);
    if (!packet || (incoming.origin != 0 && packet->from != incoming.origin)) {
        reject(incoming.datagram, RejectReason::Malformed);
    } else if (!router_.receive(now, *packet, incoming.datagram.peer, incoming.back)) {
        reject(incoming.datagram, RejectReason::Stale);
    }
    return Next::Nothing;
}

/// Under identities, only what the member that it names has sealed is read.
std::optional<ByteSpan> NodeEngine::authenticate_routing(ByteSpan body) {
    Notary* const notary = swim_.context().notary;
    if (notary == nullptr) {
        return body;
    }
    wire::Reader names(body);
    names.bytes(wire::routing_names_size - 2 * sizeof(wire::Life));
    if (names.u64() != context_.life) {
        return std::nullopt; // Sealed for an earlier life, which is no sign of forgery.
    }
    const Entry* const sender = swim_.table().find(names.u64());
    const std::optional<ByteSpan> whole =
        sender ? notary->authenticate(body, membership::signer_of(sender->member)) : std::nullopt;
    const bool is_alike = whole && whole->size() >= wire::routing_names_size &&
                          std::ranges::equal(whole->first(wire::routing_names_size),
                                             body.first(wire::routing_names_size));
    return is_alike ? whole : std::nullopt;
}

/// Forwards a relayed packet or, if it is for this node, makes it look as if its origin had sent it
/// directly. True in that case.
bool NodeEngine::unwrap(Time now, Incoming& incoming) {
    Datagram& datagram = incoming.datagram;
    wire::Reader in(incoming.body);
    const std::optional<wire::RouteHeader> header = wire::read_route_header(in);
    if (!header) {
        reject(datagram, RejectReason::Malformed);
        return false;
    }
    Entry* const sender = swim_.context().table.find(header->last_hop());
    const Entry* const origin = swim_.table().find(header->origin);
    if (header->next_hop() != context_.life || sender == nullptr || swim_.presence().ended() ||
        sender->member.state == MemberState::Left) {
        reject(datagram, RejectReason::Stale);
        return false;
    }
    if (!router_.check_source(now, *sender, datagram.peer)) {
        reject(datagram, RejectReason::Stranger);
        return false;
    }
    sender->heard_directly = now;
    if (!header->has_arrived()) {
        relay_.forward(now, *header, in.rest());
        return false;
    }
    if (origin == nullptr) {
        reject(datagram, RejectReason::Stale);
        return false;
    }
    datagram.peer = origin->member.endpoint;
    datagram.local = origin->path.route.local;
    incoming.body = in.rest();
    incoming.origin = header->origin;
    incoming.back = header->via.reversed();
    holds_copy_ = header->copy;
    return true;
}

Engine::Next NodeEngine::on_connection_packet(Time now, Incoming& incoming) {
    if (swim_.has_notices() && can_wait(incoming)) {
        return Next::Notifications; // The application hears of a member before it hears from it.
    }
    auto packet = read_packet(incoming);
    if (!packet) {
        reject(incoming.datagram, RejectReason::Malformed);
        return Next::Nothing;
    }
    packet->header.is_copy = incoming.origin != 0 && holds_copy_;
    Link* const link = answering_ = link_for(packet->header, incoming.datagram.peer);
    if (link == nullptr) {
        return route(now, nullptr, *packet, incoming);
    }
    if (!unseal(link->peer, *packet, incoming)) {
        return Next::Nothing;
    }
    const Stats& counters = link->peer.counters();
    const auto fresh_packets = [&] {
        return counters.packets_received - counters.packets_duplicate;
    };
    const std::uint64_t before = fresh_packets();
    const Next next = route(now, &link->peer, *packet, incoming);
    if (fresh_packets() != before) {
        on_accepted(now, *link, packet->header, incoming);
    }
    links_.touch(*link);
    return next;
}

void NodeEngine::on_accepted(Time now, Link& link, const wire::Header& header,
                             const Incoming& incoming) {
    const wire::Life life = link.member.life;
    if (header.has_number()) {
        link.lull.on_packet(now);
    }
    if (header.is_copy) {
        router_.on_copy_was_new(life);
    } else if (incoming.origin != 0) {
        router_.on_relayed_traffic(now, life, incoming.back);
    } else if (incoming.datagram.peer != link.peer.address()) {
        if (const Entry* const entry = swim_.table().find(life)) {
            router_.check_source(now, *entry, incoming.datagram.peer);
        }
    }
}

/// Only a member gets a link, so handshakes from strangers cost nothing. A sender that we have not
/// heard of repeats its Hello, and meanwhile introduces itself: see `Swim::greet`.
Link* NodeEngine::link_for(const wire::Header& header, const Endpoint& source) {
    if (!header.has_introduction()) {
        return links_.find(header, source);
    }
    const wire::Life own = context_.life;
    const wire::Life sender = header.introduction.life;
    const Entry* const entry = swim_.table().find(sender);
    const bool welcome = entry && sender != own && entry->member.state != MemberState::Left;
    if (header.type == wire::PacketType::Hello && header.to_life == own && welcome && running()) {
        return &link_to(entry->member);
    }
    return links_.find(sender);
}

} // namespace taut::detail
