#include "node/node_engine.h"

namespace taut::detail {

using membership::Entry;

NodeEngine::NodeEngine(Setup setup, NodeConfig config, const Endpoint& bound)
    : Engine(std::move(setup)),
      swim_({.self = {.name = std::move(config.name),
                      .endpoint = config.advertise.value_or(bound),
                      .metadata = std::move(config.metadata),
                      .life = context_.life,
                      .relays = config.relay.enabled},
             .config = config.swim,
             .checksum = wire::Checksum(settings().cluster),
             .max_datagram = settings().max_datagram,
             .seed = context_.dice.random(),
             .cookie_key = {context_.dice.random(), context_.dice.random()},
             .now = context_.born,
             .overhead = settings().transport_overhead + settings().envelope_extra,
             .advertised = config.advertise.has_value(),
             .guard = guard()}),
      uplink_(settings(), config.max_total_rate),
      relay_(config.relay, settings(), swim_.context(), relay_share_),
      router_(swim_, settings(), context_.dice, relay_), services_(make_services(*this)) {}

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
        link.share.set_busy(true);
        links_.touch(link);
    }
    return result;
}

void NodeEngine::send_to_service(wire::Life member, ByteSpan payload) {
    if (const Entry* const entry = swim_.table().find(member); entry && running()) {
        Link& link = link_to(entry->member);
        link.peer.send_reserved(Class::ReliableUnordered, payload);
        links_.touch(link);
    }
}

void NodeEngine::handle_service_message(wire::Life from, const Message& message,
                                        const UdpTransport& clock) {
    const ByteSpan payload = message.payload;
    const bool reserved = message.channel == wire::reserved_channel;
    if (reserved && message.cls != Class::ReliableOrdered) {
        for (const auto& service : services_) {
            service->on_message(clock.now(), from, payload);
        }
    } else if (messaging_) {
        reserved ? messaging_->on_message(clock.now(), from, payload)
                 : messaging_->deliver(from, message);
    } else if (reserved) {
        links_.find(from)->unread.add(payload);
    } else if (message.cls != Class::Unreliable) {
        std::array<std::byte, 1 + wire::unserved_quote_size> answer{};
        wire::Writer out(answer);
        out.u8(static_cast<std::uint8_t>(wire::ControlKind::Unserved));
        out.bytes(payload.first(std::min(payload.size(), out.room())));
        links_.find(from)->peer.send_reserved(Class::ReliableOrdered, out.written());
    }
}

void NodeEngine::on_settings_changed(const CapChange& cap) {
    links_.for_each([&](Link& link) {
        link.path->on_cap_changed(cap);
        link.peer.on_settings_changed();
        links_.touch(link);
    });
}

void NodeEngine::set_max_total_rate(Time now, std::optional<std::uint64_t> rate) {
    uplink_.set_cap(now, rate);
    wake(); // Acks may have been waiting for the old one.
}

void NodeEngine::leave(Time now) {
    if (!running()) {
        return;
    }
    swim_.begin_draining();
    links_.for_each([&](Link& link) {
        if (!member(link.member.life).live()) {
            link.peer.abort();
        } else if (!link.is_fed) {
            link.peer.close(now);
        }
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
    if (!swim_.presence().ended() || swim_.has_notices() || links_.size() > 0 ||
        (messaging_ && messaging_->has_work())) {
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
    if (messaging_) {
        messaging_->describe(entry.member.life, stats);
    }
    stats.relays = static_cast<std::uint8_t>(router_.via(entry.member.life).size());
    return stats;
}

MemberRoute NodeEngine::route_to(const Entry& entry) const {
    const auto names_of = [this](std::span<const wire::Life> lives) {
        std::vector<std::string> names;
        for (const wire::Life life : lives) {
            if (const Entry* const relay = swim_.table().find(life)) {
                names.push_back(relay->member.name);
            }
        }
        return names;
    };
    const wire::Via via = router_.via(entry.member.life);
    return {names_of(via.lives()), names_of(router_.copy_relays(entry.member.life))};
}

const Member& NodeEngine::member(wire::Life life) const {
    const Entry* const entry = swim_.table().find(life);
    return entry ? entry->member : links_.find(life)->member;
}

Link& NodeEngine::link_to(const Member& member) {
    if (Link* const found = links_.find(member.life)) {
        return *found;
    }
    assert(running() && member.life != context_.life);
    Link& link = links_.add(std::make_unique<Link>(context_, recipient_, member,
                                                   swim_.table().share_path(member), uplink_));
    if (KeyExchange* const keys = link.peer.keys()) {
        keys->expect_member(member.name);
    }
    return link;
}

void NodeEngine::end_link(wire::Life member_life) {
    if (Link* const link = links_.find(member_life)) {
        link->peer.abort();
        links_.touch(*link);
    }
}

void NodeEngine::handle_timeout(Time now) {
    swim_.tick(now);
    router_.read_signs();
    router_.tick(now);
    relay_.tick(now);
    uplink_.tick(now);
    apply_route_changes(now);
    for (const auto& service : services_) {
        if (service->deadline() <= now) {
            service->on_timeout(now);
        }
    }
    if (messaging_) {
        messaging_->on_timeout(now);
    }
    links_.touch_due(now);
    links_.for_each_ready([&](Link& link) {
        if (link.lull.fire(now)) {
            link.peer.speak_up(now);
            swim_.whereabouts().call_gateway();
        }
        link.peer.fire_timers(now);
    });
}

void NodeEngine::apply_route_changes(Time now) {
    while (const auto change = router_.take_change()) {
        if (Link* const link = links_.find(change->member)) {
            link->peer.on_route_changed(now, change->rtt, change->old_route_failed);
            link->path->set_route_overhead(settings(), link->path->route_overhead());
            links_.touch(*link);
        }
    }
}

bool NodeEngine::has_work() const {
    return swim_.has_notices() || swim_.has_datagrams() || links_.has_work() || drained() ||
           router_.has_work() || (relay_.has_work() && !relay_share_.is_waiting()) ||
           uplink_.has_work() || (messaging_ && messaging_->has_work());
}

Time NodeEngine::deadline() const {
    Time earliest = earlier(swim_.deadline(), links_.deadline());
    earliest = earlier(earliest, earlier(router_.deadline(), relay_.deadline()));
    earliest = earlier(earliest, uplink_.next_turn());
    for (const auto& service : services_) {
        earliest = earlier(earliest, service->deadline());
    }
    return messaging_ ? earlier(earliest, messaging_->deadline()) : earliest;
}

} // namespace taut::detail
