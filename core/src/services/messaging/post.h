#pragma once

#include "node/node_driver.h"
#include "services/messaging/outlet.h"

namespace taut::detail::messaging {

/// What the publisher, the subscriber, the caller and the server share: an outlet for each member,
/// and the calls that the application is owed.
class Post {
public:
    /// The most calls of handlers that may wait for a driving call.
    static constexpr std::size_t most_news = std::size_t{1} << 20;

    Post(NodeDriver& node, OutletOwner& owner)
        : driver(node), engine(node.engine), depot{engine, node.transport(), owner, node.now()} {}

    const membership::MemberTable& table() const { return engine.swim().table(); }
    wire::Life own_life() const { return table().self().member.life; }
    const Member& member(wire::Life life) const { return engine.member(life); }

    Outlet* find(wire::Life life) {
        const auto found = outlets.find(life);
        return found == outlets.end() ? nullptr : &found->second;
    }

    /// Null unless the member has a link, or can be given one.
    Outlet* open(wire::Life life) {
        if (Outlet* const found = find(life)) {
            return found;
        }
        Link* link = engine.links().find(life);
        if (link == nullptr) {
            const membership::Entry* const entry = table().find(life);
            if (entry == nullptr || !entry->member.live() || !engine.running()) {
                return nullptr;
            }
            link = life == own_life() ? nullptr : &engine.link_to(entry->member);
        }
        return &outlets.try_emplace(life, depot, link).first->second;
    }

    /// Has the member's connection offer the messages that it was told to hold.
    void offer_held_again(wire::Life life) {
        if (Link* const link = engine.links().find(life)) {
            link->peer.wake();
            engine.links().touch(*link);
        }
    }

    bool is_live(wire::Life life) const {
        const membership::Entry* const entry = table().find(life);
        return entry != nullptr && entry->member.live();
    }

    /// Whether a payload leaves room for its header.
    bool fits(ByteSpan payload) const {
        return payload.size() + messaging_overhead <= engine.settings().max_message;
    }

    /// A reply, a request or a word about one, to which the caller adds its limits.
    Parcel parcel_of(const wire::Call& call) {
        wire::Writer out = depot.writer_for(call.payload);
        wire::write_letter(out, call);
        Parcel parcel{.bytes = out.written(), .channel = call.channel};
        parcel.keep_bytes(engine.pool());
        return parcel;
    }

    NodeDriver& driver;
    NodeEngine& engine;
    Depot depot;
    std::map<wire::Life, Outlet> outlets;
    std::deque<std::function<void()>> news;
};

} // namespace taut::detail::messaging
