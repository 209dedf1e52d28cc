#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "taut/sim_net.h"

namespace taut::test {

inline constexpr Endpoint alice{1, 1};
inline constexpr Endpoint bob{2, 2};
inline constexpr Endpoint carol{3, 3};

/// Sends `size` bytes, each equal to `fill`.
inline void send_bytes(SimNet& net, Endpoint from, Endpoint to, std::size_t size = 1,
                       int fill = 0) {
    const std::vector<std::byte> bytes(size, static_cast<std::byte>(fill));
    const std::array batch{Datagram{to, bytes}};
    net.endpoint(from).send(batch);
}

/// Reads all that waits at `address`, and gives the first byte of each.
inline std::vector<int> read_all(SimNet& net, Endpoint address) {
    std::vector<int> fills;
    std::array<Datagram, 8> batch;
    while (const std::size_t count = net.endpoint(address).recv(batch)) {
        for (const Datagram& datagram : std::span(batch).first(count)) {
            fills.push_back(static_cast<int>(datagram.bytes[0]));
        }
    }
    return fills;
}

/// A network with three endpoints, and all that its tap has reported.
struct TappedNet {
    explicit TappedNet(const Impairments& impairments, std::uint64_t seed = 1)
        : net(seed, impairments) {
        for (const Endpoint& address : {alice, bob, carol}) {
            net.endpoint(address);
        }
        net.tap([this](DatagramEvent event) {
            event.bytes = {};
            events.push_back(event);
        });
    }

    /// Alice sends Bob `count` datagrams, `gap` apart.
    void stream(int count, Duration gap) {
        for (int i = 0; i < count; ++i) {
            send_bytes(net, alice, bob);
            net.advance(gap);
            net.clear_receive_queue(bob);
        }
    }

    std::vector<DatagramEvent> with(Fate fate) const {
        std::vector<DatagramEvent> found = events;
        std::erase_if(found, [&](const DatagramEvent& event) { return event.fate != fate; });
        return found;
    }

    SimNet net;
    std::vector<DatagramEvent> events;
};

} // namespace taut::test
