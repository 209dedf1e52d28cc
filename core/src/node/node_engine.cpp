#include "node/node_engine.h"

namespace taut::detail {

using membership::Entry;

NodeEngine::NodeEngine(Setup setup, NodeConfig config, const Endpoint& bound)
    : Engine(std::move(setup)),
      swim_({.self = {.name = std::move(config.name),
                      .endpoint = config.advertise.value_or(bound),
                      .metadata = std::move(config.metadata),
                      .life = context_.life},
             .config = config.swim,
             .checksum = wire::Checksum(settings().cluster),
             .max_datagram = settings().max_datagram,
             .seed = context_.dice.random(),
             .cookie_key = {context_.dice.random(), context_.dice.random()},
             .now = context_.born}),
      services_(make_services(*this)) {}

SendResult NodeEngine::send(const Entry* member, Class cls, ByteSpan payload,
                            const SendOptions& options, Time expires) {
    if (!running()) {
        return {SendStatus::Closed};
    }
    if (!member || member->member.life == context_.life) {
        return {SendStatus::UnknownMember};
    }
    if (!member->member.live()) {
        return {SendStatus::MemberDown};
    }
    Link& link = link_to(member->member);
    const bool was_idle = link.peer.state() == SessionState::Idle;
    const SendResult result = link.peer.send(cls, payload, options, expires);
    link.awaits_room |= result.status == SendStatus::WouldBlock;
    // A refusal makes no work, or a caller who tries after every step would never sleep.
    if (result) {
        link.owes_greeting |= was_idle;
        links_.touch(link);
    }
    return result;
}

void NodeEngine::send_to_service(wire::Life member, ByteSpan payload) {
    if (const Entry* const entry = swim_.table().find(member); entry && running()) {
        Link& link = link_to(entry->member);
        link.peer.send_reserved(payload);
        links_.touch(link);
    }
}

void NodeEngine::handle_service_message(Time now, wire::Life from, ByteSpan payload) {
    for (const auto& service : services_) {
        service->on_message(now, from, payload);
    }
}

void NodeEngine::leave(Time now) {
    if (!running()) {
        return;
    }
    swim_.begin_draining();
    links_.for_each([&](Link& link) {
        member(link.member.life).live() ? link.peer.close(now) : link.peer.abort();
        links_.touch(link);
    });
}

void NodeEngine::abort() {
    swim_.stop();
    links_.for_each([this](const Link& link) { end_link(link.member.life); });
}

void NodeEngine::wake() {
    links_.for_each([this](Link& link) {
        link.peer.wake();
        links_.touch(link);
    });
}

NodeState NodeEngine::state() const {
    if (running()) {
        return NodeState::Running;
    }
    if (!swim_.presence().ended() || swim_.has_notices() || links_.size() > 0) {
        return NodeState::Leaving;
    }
    return swim_.presence().is(membership::Stage::Yielded) ? NodeState::NameTaken : NodeState::Left;
}

NodeStats NodeEngine::stats() const {
    NodeStats stats = swim_.stats();
    stats.packets_foreign += rejections_.packets_foreign;
    stats.packets_rejected += rejections_.packets_rejected;
    stats.packets_plaintext = rejections_.packets_plaintext;
    stats.packets_other_version = rejections_.packets_other_version;
    stats.connections = links_.size();
    return stats;
}

Stats NodeEngine::stats(Time now, const Entry& entry) const {
    const Link* const link = links_.find(entry.member.life);
    Stats stats = link ? link->peer.stats() : Stats{};
    (link ? *link->path : entry.path).describe(now, stats);
    return stats;
}

const Member& NodeEngine::member(wire::Life life) const {
    const Entry* const entry = swim_.table().find(life);
    return entry ? entry->member : links_.find(life)->member;
}

Engine::Next NodeEngine::on_datagram(Time now, Incoming& incoming) {
    const auto first_byte = std::to_integer<std::uint8_t>(incoming.body.front());
    if (wire::type_of(first_byte) == wire::PacketType::Gossip) {
        swim_.receive(incoming.datagram, now);
        return Next::Nothing;
    }
    if (swim_.has_notices() && can_wait(incoming)) {
        return Next::Notifications; // The application hears of a member before it hears from it.
    }
    const auto packet = wire::read_packet(incoming.body);
    if (!packet) {
        reject(incoming.datagram, RejectReason::Malformed);
        return Next::Nothing;
    }
    Link* const link = link_for(packet->header, incoming.datagram.peer);
    const Next next = route(now, link ? &link->peer : nullptr, *packet, incoming);
    if (link) {
        links_.touch(*link);
    }
    return next;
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

Link& NodeEngine::link_to(const Member& member) {
    if (Link* const found = links_.find(member.life)) {
        return *found;
    }
    assert(running() && member.life != context_.life);
    return links_.add(
        std::make_unique<Link>(context_, recipient_, member, swim_.table().share_path(member)));
}

void NodeEngine::end_link(wire::Life member_life) {
    if (Link* const link = links_.find(member_life)) {
        link->peer.abort();
        links_.touch(*link);
    }
}

void NodeEngine::handle_timeout(Time now) {
    swim_.tick(now);
    for (const auto& service : services_) {
        if (service->deadline() <= now) {
            service->on_timeout(now);
        }
    }
    links_.touch_due(now);
    links_.for_each_ready([now](Link& link) { link.peer.fire_timers(now); });
}

std::optional<Engine::Draft> NodeEngine::write_next(Time now, std::span<std::byte> body) {
    for (;;) {
        // Gossip goes first, so that it never waits behind messages.
        if (const auto gossip = swim_.write_packet(body)) {
            return Draft{gossip->route, gossip->size};
        }
        Link* const link = links_.transmitting();
        if (link == nullptr && !drained()) {
            return std::nullopt;
        }
        if (link == nullptr) {
            swim_.depart(now);
        } else if (std::exchange(link->owes_greeting, false)) {
            swim_.greet(link->member.life, now);
        } else if (std::optional<Draft> draft = write_from(link->peer, now, body)) {
            return draft;
        } else {
            rest(now, *link);
        }
    }
}

/// The link has transmitted all that it can.
void NodeEngine::rest(Time now, Link& link) {
    const wire::Life life = link.member.life;
    // Acked messages do a probe's work, and ignored ones call for a probe.
    const std::optional<Time> ack = link.path->last_ack();
    if (std::exchange(link.reported_ack, ack) != ack && ack) {
        swim_.on_traffic_acked(life, now);
    }
    const unsigned timeouts = link.peer.timeouts();
    if (std::exchange(link.reported_timeouts, timeouts) < timeouts) {
        swim_.on_traffic_unanswered(life, now);
    }
    if (owes_last_writable(link)) {
        links_.rest_until(link, Time::min());
    } else if (link.peer.state() != SessionState::Closed) {
        links_.rest_until(link, earlier(link.peer.next_deadline(), link.expiry));
    } else {
        std::erase(lingering_, life);
        links_.remove(link);
    }
}

bool NodeEngine::has_work() const {
    return swim_.has_notices() || swim_.has_datagrams() || links_.has_work() || drained();
}

Time NodeEngine::deadline() const {
    Time earliest = earlier(swim_.deadline(), links_.deadline());
    for (const auto& service : services_) {
        earliest = earlier(earliest, service->deadline());
    }
    return earliest;
}

} // namespace taut::detail
