#include "routing/post.h"

#include "swim/proofs.h"

namespace taut::routing {

void Post::send(const Entry& to, const Way& way, std::uint64_t stamp, Content content) {
    std::array<std::byte, wire::max_routing_packet + detail::Notary::seal_overhead> buffer{};
    wire::Writer packet(buffer);
    wire::write_packet(packet, {to.member.life, mesh_.self().life, stamp, std::move(content)});
    if (mesh_.notary != nullptr) {
        const std::size_t sealed =
            mesh_.notary->seal(buffer, packet.size(), wire::routing_names_size,
                               membership::signer_of(to.member), false);
        packet.take(sealed - packet.size());
    }
    std::size_t size = 0;
    if (way.via.empty()) {
        const detail::Route route = way.address ? detail::Route{*way.address} : to.direct_route();
        const std::span<std::byte> room = queue_.push(route, packet.size());
        size = room.size();
        wire::Writer(room).bytes(packet.written().first(size));
    } else {
        size = send_through(way.via, to.member.life, packet.written(), false);
    }
    if (size > 0) {
        ++mesh_.stats.routing_sent;
        mesh_.stats.routing_bytes_sent += size + wire::checksum_size;
    }
}

void Post::send_copy(Life to, Life relay, ByteSpan packet) {
    send_through(Via(relay), to, packet, true);
}

/// Gives the size of what was queued, or zero.
std::size_t Post::send_through(const Via& via, Life to, ByteSpan packet, bool copy) {
    const Entry* const first = mesh_.table.find(via.front());
    if (first == nullptr) {
        return 0;
    }
    const std::span<std::byte> room =
        queue_.push(first->direct_route(), wire::route_header_size(via.size()) + packet.size());
    if (!room.empty()) {
        wire::Writer out(room);
        wire::write_header(out, wire::RouteHeader{mesh_.self().life, to, via, 0, copy});
        out.bytes(packet);
    }
    return room.size();
}

} // namespace taut::routing
