#include "wire/gossip_packet.h"

#include "wire/address.h"

namespace taut::membership {
namespace {

constexpr std::uint8_t flag_seen = 1;

constexpr bool has_echo(GossipKind kind) {
    return kind == GossipKind::Ack || kind == GossipKind::RelayAck || kind == GossipKind::Nack;
}

constexpr bool has_target(GossipKind kind) {
    return kind == GossipKind::PingReq || kind == GossipKind::RelayAck || kind == GossipKind::Nack;
}

constexpr bool has_cookie(GossipKind kind) {
    return kind == GossipKind::Challenge || kind == GossipKind::Introduce;
}

constexpr bool may_have_address(GossipKind kind) {
    return kind == GossipKind::Challenge || kind == GossipKind::News;
}

std::uint8_t first_byte_of(const GossipHeader& header) {
    return wire::first_byte(wire::PacketType::Gossip, header.seen ? flag_seen : 0);
}

/// So that a challenge is no larger than the ping that drew it. Only a dial is told its address.
std::size_t padding_of(const GossipHeader& header) {
    if (header.kind != GossipKind::Ping) {
        return 0;
    }
    return 4 + (header.to == 0 ? wire::max_address_size : 0);
}

GossipHeader read_gossip_header(wire::Reader& in) {
    GossipHeader header;
    const std::uint8_t first = in.u8();
    header.kind = static_cast<GossipKind>(in.u8());
    header.to = in.u64();
    header.from = in.u64();
    header.stamp = in.varint();
    header.echo = has_echo(header.kind) ? in.varint() : 0;
    header.target = has_target(header.kind) ? in.u64() : 0;
    header.digest = header.kind == GossipKind::Ack ? in.u32() : 0;
    header.cookie = has_cookie(header.kind) ? in.u32() : 0;
    if (wire::flags_of(first) == flag_seen && may_have_address(header.kind)) {
        header.seen = wire::read_address(in);
    }
    const ByteSpan padding = in.bytes(padding_of(header));
    in.require(std::ranges::all_of(padding, [](std::byte byte) { return byte == std::byte{0}; }));
    in.require(first == first_byte_of(header));
    in.require(header.kind <= GossipKind::Introduce && header.from != 0);
    in.require(header.to != 0 || header.kind == GossipKind::Ping);
    return header;
}

bool read_records(ByteSpan bytes, std::vector<Record>& records) {
    wire::Reader in(bytes);
    while (!in.empty()) {
        records.push_back(read_record(in));
    }
    return in.ok();
}

} // namespace

void write_header(wire::Writer& out, const GossipHeader& header) {
    assert(!header.seen || may_have_address(header.kind));
    out.u8(first_byte_of(header));
    out.u8(static_cast<std::uint8_t>(header.kind));
    out.u64(header.to);
    out.u64(header.from);
    out.varint(header.stamp);
    if (has_echo(header.kind)) {
        out.varint(header.echo);
    }
    if (has_target(header.kind)) {
        out.u64(header.target);
    }
    if (header.kind == GossipKind::Ack) {
        out.u32(header.digest);
    }
    if (has_cookie(header.kind)) {
        out.u32(header.cookie);
    }
    if (header.seen) {
        wire::write_address(out, header.seen);
    }
    std::ranges::fill(out.take(padding_of(header)), std::byte{0});
}

bool read_gossip(ByteSpan body, GossipPacket& packet, std::size_t longest) {
    wire::Reader in(body);
    in.require(body.size() + wire::checksum_size <= longest);
    packet.header = read_gossip_header(in);
    packet.records.clear();
    if (!in.empty()) {
        in.require(read_records(in.rest(), packet.records));
    }
    if (packet.header.kind == GossipKind::Challenge) {
        in.require(packet.records.empty());
    } else if (packet.header.kind == GossipKind::Introduce) {
        in.require(!packet.records.empty() && packet.records.front().life == packet.header.from);
    }
    return in.ok();
}

} // namespace taut::membership
