#pragma once

#include "descriptor.h"
#include "taut/udp.h"

namespace taut::detail {

/// 65,535 less the IPv4 and UDP headers. It also bounds the sum of one GSO call's datagrams.
inline constexpr std::size_t max_udp_payload = 65507;

struct UdpSocket {
    Descriptor descriptor;
    int family = 0;
    Endpoint local;
    bool can_segment = false; ///< GSO is wanted, and the kernel knows of it.
};

UdpSocket open_udp_socket(const Endpoint& local, const UdpOptions& options);

} // namespace taut::detail
