#pragma once

#include <map>
#include <optional>

#include "taut/endpoint.h"

namespace taut::detail {

/// Which local address each peer last reached. A wildcard socket has to answer from that one: the
/// kernel would choose by its routes, and the peer would ignore a stranger.
///
/// Entries live in two generations. When the young one fills, the old one is dropped, so a peer is
/// forgotten only after `generation_size` others have been heard since it was last heard or sent
/// to.
class ReplyAddresses {
public:
    static constexpr std::size_t generation_size = 4096;

    void remember(const Endpoint& peer, const Endpoint& local);
    std::optional<Endpoint> find(const Endpoint& peer);
    void forget(const Endpoint& peer);
    std::size_t size() const { return young_.size() + old_.size(); }

private:
    std::map<Endpoint, Endpoint> young_;
    std::map<Endpoint, Endpoint> old_;
};

} // namespace taut::detail
