#include "socket_address.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace taut::detail {

SocketAddress::SocketAddress(const sockaddr& address, socklen_t length) {
    std::memcpy(&storage_, &address, std::min(length, capacity));
}

SocketAddress::SocketAddress(const Endpoint& endpoint, int family) {
    if (family == AF_INET && endpoint.is_ipv4()) {
        storage_.v4 = {.sin_family = AF_INET,
                       .sin_port = htons(endpoint.port()),
                       .sin_addr = to_in_addr(endpoint.address())};
    } else {
        storage_.v6 = {.sin6_family = AF_INET6,
                       .sin6_port = htons(endpoint.port()),
                       .sin6_addr = to_in6_addr(endpoint.address()),
                       .sin6_scope_id = endpoint.scope()};
    }
}

Endpoint SocketAddress::endpoint() const {
    if (storage_.any.sa_family == AF_INET) {
        return {ntohl(storage_.v4.sin_addr.s_addr), ntohs(storage_.v4.sin_port)};
    }
    return Endpoint::from_address(to_address(storage_.v6.sin6_addr), ntohs(storage_.v6.sin6_port),
                                  storage_.v6.sin6_scope_id);
}

socklen_t SocketAddress::size() const {
    return storage_.any.sa_family == AF_INET ? sizeof(sockaddr_in) : sizeof(sockaddr_in6);
}

Endpoint::Address to_address(const in_addr& address) {
    return Endpoint(ntohl(address.s_addr), 0).address();
}

Endpoint::Address to_address(const in6_addr& address) {
    return std::bit_cast<Endpoint::Address>(address);
}

in_addr to_in_addr(const Endpoint::Address& address) {
    in_addr result{};
    std::memcpy(&result, address.data() + address.size() - sizeof result, sizeof result);
    return result;
}

in6_addr to_in6_addr(const Endpoint::Address& address) {
    return std::bit_cast<in6_addr>(address);
}

} // namespace taut::detail
