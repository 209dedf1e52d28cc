#pragma once

#include <memory>
#include <vector>

#include "control_messages.h"
#include "socket_address.h"
#include "udp_socket.h"

namespace taut::detail {

/// Reads datagrams with `recvmmsg`, and takes apart those that the kernel joined (GRO).
class BatchReceiver {
public:
    explicit BatchReceiver(const UdpSocket& socket);

    /// As `UdpTransport::recv`.
    std::size_t recv(std::span<Datagram> batch);

private:
    static constexpr std::size_t slot_count = 16;

    /// Joined reads are large, and more of them at once would only push each other out of cache.
    static constexpr std::size_t slots_when_joined = 2;

    /// Holds any datagram or joined run. The odd cache line keeps the slots in different sets.
    static constexpr std::size_t slot_size = 65536 + 64;

    struct Slot {
        SocketAddress source;
        ControlBuffer control;
        iovec piece;
    };

    /// Datagrams from one peer that lie back to back.
    struct Run {
        Endpoint peer;
        Endpoint local;
        ByteSpan bytes;
        std::size_t segment_size = 0;
        std::optional<std::chrono::sys_time<Duration>> arrived;
    };

    void read_socket(std::size_t wanted);
    void reset_slot(std::size_t index);
    void accept_slot(std::size_t index);

    const UdpSocket& socket_;
    std::unique_ptr<std::byte[]>
        buffer_; ///< Uninitialised: pages cost nothing until they are used.
    std::array<Slot, slot_count> slots_{};
    std::array<mmsghdr, slot_count> headers_{};
    std::vector<Run> runs_;
    std::size_t next_run_ = 0;
    bool joined_ = false;
};

} // namespace taut::detail
