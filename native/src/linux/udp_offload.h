#pragma once

namespace taut::detail {

// The socket options UDP_SEGMENT and UDP_GRO of udp(7). Their numbers are the kernel's and never
// change, but an older C library, such as glibc 2.28, lacks the names.
inline constexpr int udp_segment = 103;
inline constexpr int udp_gro = 104;

} // namespace taut::detail
