#include "wire/packet.h"

namespace taut::wire {
namespace {

void write_introduction(Writer& out, const Header& header) {
    const Introduction& introduction = header.introduction;
    out.u64(introduction.life);
    out.u32(introduction.token);
    out.u32(introduction.echo);
    out.u32(introduction.max_message);
    out.u32(introduction.credit);
    out.u16(introduction.max_datagram);
    out.varint(introduction.features);
    out.u64(header.clock.age_us);
    out.varint(header.attachment.size());
    out.bytes(header.attachment);
}

void read_introduction(Reader& in, Header& header) {
    Introduction& introduction = header.introduction;
    introduction.life = in.u64();
    introduction.token = in.u32();
    introduction.echo = in.u32();
    introduction.max_message = in.u32();
    introduction.credit = in.u32();
    introduction.max_datagram = in.u16();
    const std::uint64_t features = in.varint();
    introduction.features = static_cast<std::uint32_t>(features);
    header.clock.age_us = in.u64();
    header.attachment = in.bytes(in.varint());
    in.require(introduction.life != 0 && introduction.token != 0 &&
               introduction.max_datagram >= min_datagram && features <= UINT32_MAX &&
               header.clock.age_us <= max_microseconds);
}

} // namespace

void write_header(Writer& out, const Header& header) {
    out.u8(first_byte(header.type, header.flags));
    out.u32(header.token);
    if (header.has_introduction()) {
        write_introduction(out, header);
    }
    if (header.is_handshake()) {
        out.u64(header.to_life);
        out.u32(header.timestamp);
    }
    if (header.has_frames()) {
        out.varint(header.number);
    }
    if (header.has_number()) {
        out.varint(header.number - header.floor);
    }
}

std::optional<Packet> read_packet(ByteSpan body) {
    Reader in(body);
    std::optional<Packet> packet(std::in_place);
    Header& header = packet->header;
    const std::uint8_t first = in.u8();
    header.type = type_of(first);
    header.flags = flags_of(first);
    in.require(version_of(first) == version && header.type <= PacketType::Opening);
    header.token = in.u32();
    if (header.has_introduction()) {
        read_introduction(in, header);
    }
    if (header.is_handshake()) {
        header.to_life = in.u64();
        header.timestamp = in.u32();
    }
    if (header.has_frames()) {
        header.number = in.varint();
    }
    if (header.has_number()) {
        const std::uint64_t depth = in.varint();
        in.require(depth <= header.number);
        header.floor = header.number - depth;
    }
    // Bytes after a handshake or a Reset are ignored, which leaves room to extend them.
    packet->frames = header.has_frames() ? in.rest() : ByteSpan{};
    if (!in.ok()) {
        packet.reset();
    }
    return packet;
}

} // namespace taut::wire
