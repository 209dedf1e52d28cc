#include "wire/routing_packet.h"

#include "base/random.h"
#include "wire/address.h"

namespace taut::wire {
namespace {

void write_trail(Writer& out, const Trail& trail) {
    out.u64(trail.origin);
    write_via(out, trail.via);
}

Trail read_trail(Reader& in) {
    Trail trail;
    trail.origin = in.u64();
    trail.via = read_via(in);
    in.require(!trail.via.contains(trail.origin));
    return trail;
}

void write_content(Writer& out, const Scout& scout) {
    out.u8(scout.slot);
    out.u32(scout.tag);
    out.u8(scout.urgent);
    write_address(out, scout.inside);
}

void read_content(Reader& in, Scout& scout) {
    scout.slot = in.u8();
    scout.tag = in.u32();
    scout.urgent = in.u8();
    scout.inside = read_address(in);
    in.require(scout.slot < max_slots);
}

void write_content(Writer& out, const Report& report) {
    out.varint(report.round);
    out.u8(report.slot);
    out.u32(report.tag);
    out.u8(report.arrived);
    out.u32(report.rescued);
}

void read_content(Reader& in, Report& report) {
    report.round = in.varint();
    report.slot = in.u8();
    report.tag = in.u32();
    report.arrived = in.u8();
    report.rescued = in.u32();
    in.require(report.slot < max_slots);
}

void write_content(Writer& out, const Search& search) {
    write_trail(out, search.trail);
    out.varint(search.id);
    out.u8(search.depth);
    out.u64(search.sought.bits);
    out.u64(search.onward.bits);
    for (const Trail& trail : search.seen) {
        write_trail(out, trail);
    }
}

void read_content(Reader& in, Search& search) {
    search.trail = read_trail(in);
    search.id = in.varint();
    search.depth = in.u8();
    search.sought.bits = in.u64();
    search.onward.bits = in.u64();
    while (!in.empty() && search.seen.size() < max_seen_trails) {
        search.seen.push_back(read_trail(in));
    }
    in.require(search.depth <= max_relays && search.trail.via.size() <= search.depth);
}

void write_content(Writer& out, const Found& found) {
    out.varint(found.id);
    write_via(out, found.via);
}

void read_content(Reader& in, Found& found) {
    found.id = in.varint();
    found.via = read_via(in);
}

} // namespace

std::uint64_t LifeFilter::bit(Life life, std::uint64_t salt) {
    return std::uint64_t{1} << (detail::scramble(life + salt) % 64);
}

void write_packet(Writer& out, const RoutingPacket& packet) {
    out.u8(first_byte(PacketType::Routing));
    out.u8(static_cast<std::uint8_t>(packet.content.index()));
    out.u64(packet.to);
    out.u64(packet.from);
    out.varint(packet.stamp);
    std::visit([&](const auto& content) { write_content(out, content); }, packet.content);
}

std::optional<RoutingPacket> read_routing_packet(ByteSpan body) {
    Reader in(body);
    RoutingPacket packet;
    in.require(in.u8() == first_byte(PacketType::Routing));
    const std::uint8_t kind = in.u8();
    packet.to = in.u64();
    packet.from = in.u64();
    packet.stamp = in.varint();
    switch (kind) {
    case 0:
        read_content(in, packet.content.emplace<Scout>());
        break;
    case 1:
        read_content(in, packet.content.emplace<Report>());
        break;
    case 2:
        read_content(in, packet.content.emplace<Search>());
        break;
    case 3:
        read_content(in, packet.content.emplace<Found>());
        break;
    default:
        return std::nullopt;
    }
    return in.ok() && in.empty() ? std::optional(std::move(packet)) : std::nullopt;
}

} // namespace taut::wire
