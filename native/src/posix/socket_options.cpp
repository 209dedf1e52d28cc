#include "socket_options.h"

#include <sys/time.h>

#include "descriptor.h"
#include "socket_address.h"

namespace taut::detail {
namespace {

#ifdef __linux__
/// An IPv6 socket takes IPv4's options and reports for its IPv4 datagrams.
constexpr bool mixes_families = true;
#else
constexpr bool mixes_families = false;
#endif

int enable(int fd, int level, int name, int value = 1) {
    return setsockopt(fd, level, name, &value, sizeof value);
}

#if defined(__linux__) || defined(__APPLE__)

constexpr int report_ipv4_address = IP_PKTINFO;

void name_ipv4_source(msghdr& header, in_addr address) {
    ancillary::append(header, IPPROTO_IP, IP_PKTINFO, in_pktinfo{.ipi_spec_dst = address});
}

std::optional<in_addr> ipv4_address_in(cmsghdr& message) {
    const auto info = ancillary::read<in_pktinfo>(message, IPPROTO_IP, IP_PKTINFO);
    if (!info) {
        return std::nullopt;
    }
    return info->ipi_spec_dst.s_addr != 0 ? info->ipi_spec_dst : info->ipi_addr;
}

#else

constexpr int report_ipv4_address = IP_RECVDSTADDR;

void name_ipv4_source(msghdr& header, in_addr address) {
    ancillary::append(header, IPPROTO_IP, IP_SENDSRCADDR, address);
}

std::optional<in_addr> ipv4_address_in(cmsghdr& message) {
    return ancillary::read<in_addr>(message, IPPROTO_IP, IP_RECVDSTADDR);
}

#endif

} // namespace

void ask_for_local_addresses(int fd, int family, std::string_view failure) {
    if (family == AF_INET || mixes_families) {
        checked(enable(fd, IPPROTO_IP, report_ipv4_address), failure);
    }
    if (family == AF_INET6) {
        enable(fd, IPPROTO_IPV6, IPV6_V6ONLY, 0); // OpenBSD refuses, and serves IPv6 alone.
        checked(enable(fd, IPPROTO_IPV6, IPV6_RECVPKTINFO), failure);
    }
}

void forbid_fragments(int fd, int family) {
#if defined(IP_DONTFRAG)
    enable(fd, IPPROTO_IP, IP_DONTFRAG);
#elif defined(IP_PMTUDISC_PROBE)
    enable(fd, IPPROTO_IP, IP_MTU_DISCOVER, IP_PMTUDISC_PROBE);
#endif
    if (family == AF_INET6) {
        enable(fd, IPPROTO_IPV6, IPV6_DONTFRAG);
    }
}

void name_source(msghdr& header, int family, const Endpoint& local) {
    if (local.is_ipv4() && (family == AF_INET || mixes_families)) {
        name_ipv4_source(header, to_in_addr(local.address()));
    } else {
        const in6_pktinfo source{.ipi6_addr = to_in6_addr(local.address()),
                                 .ipi6_ifindex = local.scope()};
        ancillary::append(header, IPPROTO_IPV6, IPV6_PKTINFO, source);
    }
}

Arrival read_arrival(msghdr& header) {
    Arrival arrival;
    for (cmsghdr* at = CMSG_FIRSTHDR(&header); at != nullptr; at = CMSG_NXTHDR(&header, at)) {
        if (const auto stamp = ancillary::read<timeval>(*at, SOL_SOCKET, SCM_TIMESTAMP)) {
            arrival.time = std::chrono::sys_time<Duration>(
                std::chrono::seconds(stamp->tv_sec) + std::chrono::microseconds(stamp->tv_usec));
        }
        if (const std::optional<in_addr> address = ipv4_address_in(*at)) {
            arrival.local = Endpoint::from_address(to_address(*address), 0);
        }
        const auto info = ancillary::read<in6_pktinfo>(*at, IPPROTO_IPV6, IPV6_PKTINFO);
        if (info && !IN6_IS_ADDR_MULTICAST(&info->ipi6_addr) &&
            !(mixes_families && IN6_IS_ADDR_V4MAPPED(&info->ipi6_addr))) {
            const unsigned scope = IN6_IS_ADDR_LINKLOCAL(&info->ipi6_addr) ? info->ipi6_ifindex : 0;
            arrival.local = Endpoint::from_address(to_address(info->ipi6_addr), 0, scope);
        }
    }
    return arrival;
}

bool forges_ipv4(const Endpoint& peer, int family, const Arrival& arrival) {
    return mixes_families && family == AF_INET6 && peer.is_ipv4() &&
           !(arrival.local && arrival.local->is_ipv4());
}

} // namespace taut::detail
