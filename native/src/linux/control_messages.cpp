#include "control_messages.h"

#include <netinet/in.h>

#include "socket_address.h"
#include "udp_offload.h"

namespace taut::detail {
namespace {

using ancillary::append;
using ancillary::read;

/// Nothing can be sent from a multicast address, and IPv4 has a better report of its own.
bool can_answer_from(const in6_addr& address) {
    return !IN6_IS_ADDR_MULTICAST(&address) && !IN6_IS_ADDR_V4MAPPED(&address);
}

} // namespace

void write_control(const Control& control, ControlBuffer& buffer, msghdr& header) {
    header.msg_control = buffer.bytes.data();
    header.msg_controllen = 0;
    if (control.segment_size) {
        append(header, IPPROTO_UDP, udp_segment, static_cast<std::uint16_t>(*control.segment_size));
    }
    if (control.local && control.local->is_ipv4()) {
        const in_pktinfo source{.ipi_spec_dst = to_in_addr(control.local->address())};
        append(header, IPPROTO_IP, IP_PKTINFO, source);
    } else if (control.local) {
        const in6_pktinfo source{.ipi6_addr = to_in6_addr(control.local->address()),
                                 .ipi6_ifindex = control.local->scope()};
        append(header, IPPROTO_IPV6, IPV6_PKTINFO, source);
    }
}

Control read_control(msghdr& header) {
    Control control;
    for (cmsghdr* at = CMSG_FIRSTHDR(&header); at != nullptr; at = CMSG_NXTHDR(&header, at)) {
        if (const auto size = read<int>(*at, IPPROTO_UDP, udp_gro); size && *size > 0) {
            control.segment_size = *size;
        }
        if (const auto stamp = read<timespec>(*at, SOL_SOCKET, SCM_TIMESTAMPNS)) {
            control.arrived = std::chrono::sys_time<Duration>(
                std::chrono::seconds(stamp->tv_sec) + std::chrono::nanoseconds(stamp->tv_nsec));
        }
        if (const auto info = read<in_pktinfo>(*at, IPPROTO_IP, IP_PKTINFO)) {
            // Unlike `ipi_addr`, this is an address of ours even when a broadcast was received.
            control.local = Endpoint::from_address(to_address(info->ipi_spec_dst), 0);
        }
        if (const auto info = read<in6_pktinfo>(*at, IPPROTO_IPV6, IPV6_PKTINFO);
            info && can_answer_from(info->ipi6_addr)) {
            // Naming the interface would override the routes, so only an address that needs it
            // does.
            const unsigned scope = IN6_IS_ADDR_LINKLOCAL(&info->ipi6_addr) ? info->ipi6_ifindex : 0;
            control.local = Endpoint::from_address(to_address(info->ipi6_addr), 0, scope);
        }
    }
    return control;
}

} // namespace taut::detail
