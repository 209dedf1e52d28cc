#pragma once

#include <vector>

#include "control_messages.h"
#include "socket_address.h"
#include "udp_socket.h"

namespace taut::detail {

/// Sends datagrams with `sendmmsg`. A run of one size to one peer goes as a single message that is
/// split late (GSO), so that it crosses the network stack once.
class BatchSender {
public:
    explicit BatchSender(const UdpSocket& socket) : socket_(socket) {}

    /// As `UdpTransport::send`.
    std::size_t send(std::span<const Datagram> batch);

    std::error_code last_error() const { return last_error_; }

private:
    /// Most datagrams in one system call, and the most that older kernels take in one message.
    static constexpr std::size_t call_limit = 64;

    struct Run {
        std::span<const Datagram> datagrams;
        bool names_source = false;
        SocketAddress destination;
        ControlBuffer control;
    };

    std::size_t prepare(std::span<const Datagram> batch, std::size_t plain);
    void describe(Run& run, iovec* pieces, msghdr& header);

    const UdpSocket& socket_;
    std::vector<Run> runs_;
    std::vector<mmsghdr> headers_;
    std::vector<iovec> pieces_;
    Endpoint stale_source_; ///< Refused in this batch, so the kernel chooses in its place.
    std::error_code last_error_;
};

} // namespace taut::detail
