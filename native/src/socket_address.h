#pragma once

#include <netinet/in.h>
#include <sys/socket.h>

#include "taut/endpoint.h"

namespace taut::detail {

/// An `Endpoint` as the socket calls read and write it.
class SocketAddress {
public:
    SocketAddress() = default;
    SocketAddress(const sockaddr& address, socklen_t length);

    /// `family` is the socket's. An IPv6 socket names an IPv4 peer by its mapped address; an IPv4
    /// socket cannot name an IPv6 peer, and the kernel will say so.
    SocketAddress(const Endpoint& endpoint, int family);

    Endpoint endpoint() const;

    sockaddr* data() { return &storage_.any; }
    socklen_t size() const;
    static constexpr socklen_t capacity = sizeof(sockaddr_in6);

private:
    union {
        sockaddr_in6 v6;
        sockaddr_in v4;
        sockaddr any;
    } storage_{};
};

Endpoint::Address to_address(const in_addr& address);
Endpoint::Address to_address(const in6_addr& address);
in_addr to_in_addr(const Endpoint::Address& address);
in6_addr to_in6_addr(const Endpoint::Address& address);

} // namespace taut::detail
