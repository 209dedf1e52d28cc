#pragma once

#include <map>

#include "taut/sim_net.h"

namespace taut::sim {

/// The mappings of one outside IP address (RFC 4787). Endpoints are given by their names.
class NatBox {
public:
    /// Opens or renews the way from `inside` to `target`, and gives its outside port.
    std::uint16_t let_out(const Endpoint& inside, const Nat& nat, const Endpoint& target, Time now);

    /// Whose `port` is, while its mapping lasts.
    std::optional<Endpoint> owner_of(std::uint16_t port, Time now) const;

    /// `port` must have an owner.
    bool lets_in(std::uint16_t port, const Endpoint& source, Time now) const;

    void forget(const Endpoint& inside);

private:
    /// Who is inside and, for a symmetric NAT, where to.
    using Flow = std::pair<Endpoint, Endpoint>;

    struct Mapping {
        Flow flow;
        Time expiry{};
        bool open_to_all = false;
        std::map<Endpoint, Time> open_to = {}; ///< Each until its own expiry.
    };

    std::uint16_t take_port(std::uint16_t first, Time now);
    void release(std::uint16_t port);

    std::map<std::uint16_t, Mapping> mappings_;
    std::map<Flow, std::uint16_t> ports_;
    std::uint16_t last_port_ = 0;
};

} // namespace taut::sim
