#pragma once

#include "routing/parcel_queue.h"
#include "routing/survey.h"
#include "swim/context.h"

namespace taut::routing {

using membership::Entry;

/// Three relays take a search that may visit every pair of members, so larger meshes get one.
inline constexpr std::size_t largest_searched_mesh = 64;

/// Holds routing's own packets, and copies of data, until the node transmits.
class Post {
public:
    explicit Post(membership::Context& mesh) : mesh_(mesh), born_(mesh.now) {}

    /// Microseconds since this life began.
    std::uint64_t clock() const {
        return static_cast<std::uint64_t>((mesh_.now - born_) / std::chrono::microseconds(1));
    }

    /// Likewise, but higher at each call.
    std::uint64_t next_stamp() { return last_stamp_ = std::max(last_stamp_ + 1, clock()); }

    using Content = decltype(wire::RoutingPacket::content);
    void send(const Entry& to, const Way& way, std::uint64_t stamp, Content content);
    void send_copy(Life to, Life relay, ByteSpan packet);

    bool empty() const { return queue_.empty(); }
    Outgoing write_packet(std::span<std::byte> body) { return queue_.pop(body); }

private:
    std::size_t send_through(const Via& via, Life to, ByteSpan packet, bool copy);

    membership::Context& mesh_;
    Time born_;
    std::uint64_t last_stamp_ = 0;
    ParcelQueue queue_{std::size_t{256} * 1024};
};

} // namespace taut::routing
