#pragma once

#include "engine/host.h"

namespace taut::lab {

/// The whole way of a datagram that goes through relays.
struct Journey {
    const Host* origin = nullptr;
    const Host* target = nullptr;
    std::vector<std::string_view> via;
    bool is_first_hop = false;
    bool is_last_hop = false;
};

/// Reads what only the wire can tell about a mesh's datagrams, since relays report nothing.
class Hops {
public:
    void add_life(std::uint64_t life, const Host& host) { hosts_[life] = &host; }

    /// Nothing for a datagram that goes directly.
    std::optional<Journey> journey_of(ByteSpan datagram) const;

    /// The part of a datagram that is the same on every hop.
    ByteSpan packet_in(ByteSpan datagram) const;

    /// For one of taut's that its sender has not described.
    std::string_view kind_of(ByteSpan datagram) const;

private:
    std::map<std::uint64_t, const Host*> hosts_; ///< By life. Empty outside the mesh.
};

} // namespace taut::lab
