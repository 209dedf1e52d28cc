#pragma once

#include <memory>
#include <system_error>

#include "taut/transport.h"

namespace taut {

struct UdpOptions {
    /// Bytes to ask for each of the socket's two buffers; the kernel spends them only on datagrams
    /// that wait. Without `CAP_NET_ADMIN`, `net.core.rmem_max` and `wmem_max` are the limits.
    std::size_t socket_buffer = std::size_t{16} << 20;

    /// Use GSO and GRO where the kernel has them. Turn it off to see each datagram in a capture.
    bool offload = true;
};

/// A nonblocking UDP socket. Not thread-safe.
///
/// `[::]` serves IPv4 and IPv6 alike; any other address serves its own family. On a wildcard
/// address, `Datagram::local` says which address was reached, and chooses the one to answer from.
class RealUdpTransport final : public UdpTransport {
public:
    /// Binds `local`, where port 0 picks a free port. Throws `std::system_error`.
    explicit RealUdpTransport(Endpoint local, const UdpOptions& options = {});
    ~RealUdpTransport() override;

    std::size_t send(std::span<const Datagram> batch) override;

    /// One read of the socket can bring more datagrams than `batch` holds, and `fd` does not show
    /// those: after a full batch, call again before waiting.
    std::size_t recv(std::span<Datagram> batch) override;

    Time now() const override;
    std::uint64_t random() override;
    std::size_t max_datagram() const override;
    Endpoint local_endpoint() const override;
    int fd() const override;
    Medium medium() const override;

    /// Why the kernel last refused a datagram, such as "Network is unreachable"; empty if it never
    /// has. Such a datagram counts as sent and lost, so look here when a peer times out.
    std::error_code last_send_error() const;

private:
    class Impl;
    std::unique_ptr<Impl> impl_;
};

} // namespace taut
