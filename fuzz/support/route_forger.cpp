#include "support/route_forger.h"

#include "wire/crc32c.h"
#include "wire/part_packet.h"

namespace taut::fuzz {
namespace {

wire::Life any_life(Script& script, const Cast& cast) {
    const wire::Life other = cast.others[script.below(cast.others.size())];
    return script.one_in(4) ? script.pick({cast.from, cast.to}) : other;
}

/// Adds up to `most` relays. The decoder refuses a repeated one, so those are left out.
void add_relays(Script& script, const Cast& cast, wire::Via& via, std::size_t most) {
    for (std::size_t left = script.below(most + 1); left > 0; --left) {
        if (const wire::Life life = any_life(script, cast); !via.contains(life)) {
            via.push_back(life);
        }
    }
}

wire::Trail draw_trail(Script& script, const Cast& cast) {
    wire::Trail trail{.origin = script.one_in(2) ? any_life(script, cast) : cast.from};
    add_relays(script, cast, trail.via, wire::max_relays - 1);
    if (trail.origin != cast.from && !trail.via.contains(cast.from)) {
        trail.via.push_back(cast.from);
    }
    return trail;
}

wire::Search draw_search(Script& script, const Cast& cast, std::uint64_t last_id) {
    wire::Search search{.trail = draw_trail(script, cast)};
    search.id = script.near(last_id + 1, wire::max_varint);
    search.depth = static_cast<std::uint8_t>(wire::max_relays - script.below(4));
    search.sought.bits = ~script.near(0, UINT64_MAX) * script.below(2);
    search.onward.bits = ~script.near(0, UINT64_MAX);
    for (std::size_t left = script.below(wire::max_seen_trails + 1); left > 0; --left) {
        search.seen.push_back(draw_trail(script, cast));
    }
    return search;
}

template <typename Packet>
Bytes written(const Packet& packet, std::size_t most) {
    Bytes buffer(most);
    wire::Writer out(buffer);
    wire::write_packet(out, packet);
    return copy_of(out.written());
}

} // namespace

void RouteForger::watch(ByteSpan body) {
    wire::Reader in(body);
    const auto packet = wire::read_routing_packet(wire::read_route_header(in) ? in.rest() : body);
    if (!packet) {
        return;
    }
    Sent& sent = sent_[packet->from];
    sent.stamp = packet->stamp;
    if (const auto* scout = std::get_if<wire::Scout>(&packet->content)) {
        sent.scout = *scout;
        sent.round = packet->stamp;
    } else if (const auto* search = std::get_if<wire::Search>(&packet->content)) {
        sent_[search->trail.origin].search = search->id;
    }
}

Bytes RouteForger::routing_packet(Script& script, const Cast& cast) {
    const Sent& ours = sent_[cast.from];
    const Sent& theirs = sent_[cast.to];
    const std::size_t kind = script.below(4);
    wire::RoutingPacket packet{
        cast.to, cast.from, script.near(ours.stamp + 1, wire::max_varint), {}};
    const auto slot =
        static_cast<std::uint8_t>(script.near(theirs.scout.slot, wire::max_slots - 1));
    const auto tag = static_cast<std::uint32_t>(script.near(theirs.scout.tag, UINT32_MAX));
    if (kind == 0) {
        packet.content = wire::Scout{slot, tag, script.byte(),
                                     script.pick<std::optional<Endpoint>>(
                                         {std::nullopt, Endpoint(0x0a000002, 2), Endpoint()})};
    } else if (kind == 1) {
        packet.content = wire::Report{script.near(theirs.round, wire::max_varint), slot, tag,
                                      static_cast<std::uint8_t>(~script.byte()),
                                      static_cast<std::uint32_t>(script.near(0, UINT32_MAX))};
    } else if (kind == 2) {
        packet.content = draw_search(script, cast, ours.search);
    } else {
        wire::Found found{.id = script.near(theirs.search, wire::max_varint)};
        add_relays(script, cast, found.via, wire::max_relays);
        packet.content = found;
    }
    return written(packet, wire::max_routing_packet);
}

Bytes RouteForger::relayed(Script& script, const Cast& cast, ByteSpan packet) {
    wire::RouteHeader header{.origin = cast.from, .destination = cast.to};
    if (script.one_in(2)) {
        header.destination = any_life(script, cast);
        header.via.push_back(cast.to);
        add_relays(script, cast, header.via, wire::max_relays - 1);
    } else {
        header.via.push_back(any_life(script, cast));
        add_relays(script, cast, header.via, wire::max_relays - 1);
        header.passed = static_cast<std::uint8_t>(header.via.size());
    }
    header.passed = static_cast<std::uint8_t>(script.near(header.passed, header.via.size()));
    header.copy = script.one_in(4);
    Bytes buffer(wire::route_header_size(header.via.size()) + packet.size());
    wire::Writer out(buffer);
    wire::write_header(out, header);
    out.bytes(packet);
    return buffer;
}

std::vector<Bytes> RouteForger::parts(Script& script, ByteSpan packet) {
    const std::size_t count = wire::max_parts - script.below(wire::max_parts);
    const std::uint32_t whole = wire::crc32c(packet);
    std::vector<Bytes> pieces;
    for (std::size_t i = 0; i < count; ++i) {
        const std::size_t begin = packet.size() * i / count;
        const wire::Part part{static_cast<std::uint32_t>(script.near(whole, UINT32_MAX)),
                              static_cast<std::uint8_t>(script.near(i, count - 1)),
                              static_cast<std::uint8_t>(script.near(count, wire::max_parts)),
                              packet.subspan(begin, packet.size() * (i + 1) / count - begin)};
        pieces.push_back(written(part, wire::part_header_size + part.bytes.size()));
    }
    return pieces;
}

} // namespace taut::fuzz
