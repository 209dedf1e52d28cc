#include "udp_socket.h"

#include <netinet/in.h>

#include <algorithm>
#include <climits>

#include "socket_address.h"
#include "udp_offload.h"

namespace taut::detail {
namespace {

int set_option(int fd, int level, int name, int value) {
    return setsockopt(fd, level, name, &value, sizeof value);
}

/// The forced form passes the system's limit but needs privilege; the plain one is capped silently.
void grow_buffer(int fd, int forced_name, int plain_name, std::size_t bytes) {
    const int value = static_cast<int>(std::min<std::size_t>(bytes, INT_MAX / 2));
    if (set_option(fd, SOL_SOCKET, forced_name, value) < 0) {
        set_option(fd, SOL_SOCKET, plain_name, value);
    }
}

void serve_every_address(int fd, int family, std::string_view failure) {
    checked(set_option(fd, IPPROTO_IP, IP_PKTINFO, 1), failure);
    if (family == AF_INET6) {
        checked(set_option(fd, IPPROTO_IPV6, IPV6_V6ONLY, 0), failure);
        checked(set_option(fd, IPPROTO_IPV6, IPV6_RECVPKTINFO, 1), failure);
    }
}

/// The protocol finds the path's size itself, and a fragmented probe would mislead it.
void forbid_fragments(int fd, int family, std::string_view failure) {
    checked(set_option(fd, IPPROTO_IP, IP_MTU_DISCOVER, IP_PMTUDISC_PROBE), failure);
    if (family == AF_INET6) {
        checked(set_option(fd, IPPROTO_IPV6, IPV6_MTU_DISCOVER, IPV6_PMTUDISC_PROBE), failure);
    }
}

} // namespace

UdpSocket open_udp_socket(const Endpoint& local, const UdpOptions& options) {
    const std::string failure = "cannot bind " + local.to_string();
    const int family = local.is_ipv4() ? AF_INET : AF_INET6;
    Descriptor descriptor(
        checked(socket(family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0), failure));
    const int fd = descriptor.get();

    set_option(fd, SOL_SOCKET, SO_TIMESTAMPNS, 1);
    grow_buffer(fd, SO_RCVBUFFORCE, SO_RCVBUF, options.socket_buffer);
    grow_buffer(fd, SO_SNDBUFFORCE, SO_SNDBUF, options.socket_buffer);
    if (local.is_wildcard()) {
        serve_every_address(fd, family, failure);
    }
    forbid_fragments(fd, family, failure);
    // A kernel without GSO would ignore the request in a send, and make one huge datagram.
    const bool can_segment = options.offload && set_option(fd, IPPROTO_UDP, udp_segment, 0) == 0;
    if (options.offload) {
        set_option(fd, IPPROTO_UDP, udp_gro, 1);
    }

    SocketAddress address(local, family);
    socklen_t length = address.size();
    checked(bind(fd, address.data(), length), failure);
    checked(getsockname(fd, address.data(), &length), failure);
    return {std::move(descriptor), family, address.endpoint(), can_segment};
}

} // namespace taut::detail
