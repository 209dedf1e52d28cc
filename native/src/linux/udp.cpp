#include "taut/udp.h"

#include "batch_receiver.h"
#include "batch_sender.h"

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

Endpoint RealUdpTransport::local_endpoint() const {
    return impl_->socket.local;
}

int RealUdpTransport::fd() const {
    return impl_->socket.descriptor.get();
}

std::error_code RealUdpTransport::last_send_error() const {
    return impl_->sender.last_error();
}

} // namespace taut
