#include "crypto/protector.h"

#include <cstring>

#include "wire/packet.h"

namespace taut::detail {

static_assert(least_max_datagram == wire::min_datagram);

bool looks_unsealed(ByteSpan datagram) {
    if (datagram.size() <= wire::checksum_size) {
        return false;
    }
    const std::uint8_t first = wire::first_of(datagram);
    return wire::version_of(first) == wire::version &&
           wire::type_of(first) <= wire::PacketType::Check;
}

bool is_sealed_packet(ByteSpan packet) {
    if (packet.size() <= seal_size || (packet.front() & sealed_flag) != sealed_flag) {
        return false;
    }
    const auto first = std::to_integer<std::uint8_t>(packet.front() & ~sealed_flag);
    return wire::version_of(first) == wire::version &&
           wire::Header{.type = wire::type_of(first), .introduction = {}}.has_frames();
}

std::span<std::byte> Protector::scratch(Use use) {
    // A member's gossip may be longer than this side's own datagrams.
    constexpr std::size_t usual_datagram = 1200;
    const std::size_t size = std::max(longest_finished(), usual_datagram);
    scratch_.resize(3 * size);
    return std::span(scratch_).subspan(static_cast<std::size_t>(use) * size, size);
}

std::size_t Protector::seal_packet(KeyExchange& keys, std::span<std::byte> buffer,
                                   std::size_t size) {
    const std::optional<wire::Packet> packet = wire::read_packet(buffer.first(size));
    assert(packet && packet->header.has_frames());
    buffer.front() |= sealed_flag;
    keys.seal({size - packet->frames.size(), packet->header.number, !packet->header.has_number()},
              buffer.first(size + seal_size));
    return size + seal_size;
}

std::size_t Protector::enclose(std::span<std::byte> buffer, std::size_t body_size) {
    const ByteSpan datagram = add_checksum(buffer, body_size);
    if (!makes_envelopes_) {
        return datagram.size();
    }
    const std::span<std::byte> contents = scratch(Use::Contents).first(datagram.size());
    std::memcpy(contents.data(), datagram.data(), contents.size());
    const std::size_t size = contents.size() + guard_->envelope_overhead();
    guard_->seal_envelope(contents, buffer.first(size));
    return size;
}

[[gnu::noinline]] Protector::Opened Protector::open_guarded(Time now, const Datagram& datagram) {
    guard_->begin_datagram(now, datagram.peer);
    const std::span<std::byte> room = scratch(Use::OpenedEnvelope);
    ByteSpan readable = datagram.bytes;
    if (readable.size() > room.size()) {
        return {};
    }
    if (makes_envelopes_ && !is_sealed_packet(readable)) {
        readable = guard_->open_envelope(readable, room);
    }
    return {readable, is_sealed_packet(readable) ? readable : checksum_.verify(readable)};
}

std::optional<wire::Packet> Protector::read_sealed(ByteSpan sealed) {
    const std::span<std::byte> body = scratch(Use::OpenedPacket).first(sealed.size() - seal_size);
    // The frames are decrypted into place later. Only an Opening's header has no bound on its size.
    const bool is_opening = wire::type_of(wire::first_of(sealed)) == wire::PacketType::Opening;
    std::memcpy(body.data(), sealed.data(),
                is_opening ? body.size() : std::min(body.size(), wire::max_header_size));
    body.front() &= ~sealed_flag;
    return wire::read_packet(body);
}

std::optional<ByteSpan> Protector::open_packet(KeyExchange& keys, ByteSpan sealed,
                                               const wire::Packet& packet, bool begins_connection,
                                               bool for_observer) {
    const wire::Header& header = packet.header;
    const std::span<std::byte> room = scratch(Use::OpenedPacket);
    const std::size_t size = sealed.size() - seal_size;
    const KeyExchange::Packet layout{
        size - packet.frames.size(),
        header.number,
        !header.has_number(),
        header.attachment,
        {header.introduction.life, header.introduction.token, header.token},
        begins_connection};
    if (!keys.open(layout, sealed, room.subspan(layout.header_size, packet.frames.size()))) {
        return std::nullopt;
    }
    return for_observer ? add_checksum(room, size) : room.first(size + wire::checksum_size);
}

} // namespace taut::detail
