#pragma once

#include <vector>

#include "hosts.h"

namespace taut::wasm {

/// A `SimNet`, and the sessions, nodes and sockets that it steps as its clock moves.
struct Network {
    Network(std::uint64_t seed, const Impairments& link)
        : net(seed, link), hosts(net, seed), random(seed) {}
    Network(const Network&) = delete;
    Network& operator=(const Network&) = delete;

    SimNet net;
    Hosts hosts;
    detail::Random random;          ///< For the user's code.
    std::vector<std::byte> payload; ///< Room for a message on its way into `send`.
};

} // namespace taut::wasm
