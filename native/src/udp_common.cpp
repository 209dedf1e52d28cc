// What `RealUdpTransport` does alike on every back end.

#include "taut/udp.h"

#include <unistd.h>
#if __has_include(<sys/random.h>)
#include <sys/random.h> // Where macOS has `getentropy`.
#endif

#include "clock.h"
#include "udp_socket.h"

namespace taut {

Time RealUdpTransport::now() const {
    return detail::monotonic_now();
}

std::uint64_t RealUdpTransport::random() {
    // No generator of our own: its state would repeat after a fork.
    std::uint64_t bits = 0;
    detail::checked(getentropy(&bits, sizeof bits), "cannot get random bytes");
    return bits;
}

std::size_t RealUdpTransport::max_datagram() const {
    return detail::max_udp_payload;
}

Medium RealUdpTransport::medium() const {
    return Medium::Open;
}

} // namespace taut
