#include "node/engine.h"

namespace taut::detail {

[[gnu::noinline]] std::size_t Engine::finish_guarded(Time now, std::span<std::byte> buffer,
                                                     const Draft& draft) {
    if (context_.watcher.observed() && draft.kind) {
        report_sent(draft, protector_.add_checksum(buffer, draft.size));
    }
    if (draft.author == nullptr || draft.kind == PacketKind::Hello ||
        draft.kind == PacketKind::Welcome) {
        return protector_.enclose(buffer, draft.size);
    }
    const std::size_t offset = draft.route_header_size;
    const std::size_t size =
        Protector::seal_packet(*draft.author->keys(), buffer.subspan(offset), draft.size - offset);
    if (draft.copied) {
        send_copies(now, buffer.subspan(offset, size)); // The same bytes, so the nonce is safe.
    }
    return offset == 0 ? size : protector_.enclose(buffer, offset + size);
}

[[gnu::noinline]] std::optional<wire::Packet> Engine::read_guarded(Incoming& incoming) {
    const ByteSpan body = incoming.body;
    if (is_sealed_packet(body)) {
        // Limits and counters take a packet at its unsealed size.
        incoming.datagram.bytes = body.first(body.size() - seal_size + wire::checksum_size);
        return guard()->is_marked(body) ? protector_.read_sealed(body) : std::nullopt;
    }
    std::optional<wire::Packet> packet = wire::read_packet(body);
    if (packet && packet->header.has_frames()) {
        guard()->note_unsealed_packet();
        packet.reset();
    }
    return packet;
}

[[gnu::noinline]] bool Engine::unseal_guarded(const Peer& peer, const wire::Packet& packet,
                                              Incoming& incoming) {
    const wire::Header& header = packet.header;
    const bool opens = peer.is_opened_by(header);
    if (!header.has_frames() || (!opens && !peer.is_continued_by(header))) {
        return true;
    }
    const std::optional<ByteSpan> opened = protector_.open_packet(
        *peer.keys(), incoming.body, packet, opens, context_.watcher.observed());
    if (!opened || (opens && header.introduction.max_datagram < least_sealed_datagram)) {
        reject(incoming.datagram, RejectReason::Checksum);
        return false;
    }
    incoming.datagram.bytes = *opened;
    return true;
}

} // namespace taut::detail
