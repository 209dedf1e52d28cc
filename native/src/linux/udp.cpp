#include "taut/udp.h"

#include "batch_receiver.h"
#include "batch_sender.h"
#include "clock.h"

namespace taut {

class RealUdpTransport::Impl {
public:
    explicit Impl(detail::UdpSocket bound) : socket(std::move(bound)) {}

    detail::UdpSocket socket;
    detail::BatchSender sender{socket};
    detail::BatchReceiver receiver{socket};
};

RealUdpTransport::RealUdpTransport(Endpoint local, const UdpOptions& options)
    : impl_(std::make_unique<Impl>(detail::open_udp_socket(local, options))) {}

RealUdpTransport::~RealUdpTransport() = default;

std::size_t RealUdpTransport::send(std::span<const Datagram> batch) {
    return impl_->sender.send(batch);
}

std::size_t RealUdpTransport::recv(std::span<Datagram> batch) {
    return impl_->receiver.recv(batch);
}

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

Endpoint RealUdpTransport::local_endpoint() const {
    return impl_->socket.local;
}

int RealUdpTransport::fd() const {
    return impl_->socket.descriptor.get();
}

Medium RealUdpTransport::medium() const {
    return Medium::Open;
}

std::error_code RealUdpTransport::last_send_error() const {
    return impl_->sender.last_error();
}

} // namespace taut
