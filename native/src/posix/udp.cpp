// `RealUdpTransport` with one system call for each datagram.

#include "taut/udp.h"

#include <sys/uio.h>

#include <algorithm>
#include <climits>

#include "nonblocking.h"
#include "socket_address.h"
#include "socket_options.h"
#include "udp_socket.h"

namespace taut {
namespace detail {
namespace {

constexpr std::size_t longest_read = 65'536;

/// Some systems refuse what is over their limit, where others cap it.
void grow_buffer(int fd, int name, std::size_t bytes) {
    for (int value = static_cast<int>(std::min<std::size_t>(bytes, INT_MAX / 2));
         value > 0 && setsockopt(fd, SOL_SOCKET, name, &value, sizeof value) < 0; value /= 2) {
    }
}

/// Gives zero, or the error.
int send_one(const UdpSocket& socket, const Datagram& datagram, bool names_source) {
    SocketAddress destination(datagram.peer, socket.family);
    iovec piece{const_cast<std::byte*>(datagram.bytes.data()), datagram.bytes.size()};
    ancillary::Buffer control;
    msghdr header{};
    header.msg_name = destination.data();
    header.msg_namelen = destination.size();
    header.msg_iov = &piece;
    header.msg_iovlen = 1;
    if (names_source) {
        header.msg_control = control.bytes.data();
        name_source(header, socket.family, datagram.local);
    }
    return sendmsg(socket.descriptor.get(), &header, 0) < 0 ? errno : 0;
}

/// Empty if there is none.
std::optional<Datagram> receive_one(const UdpSocket& socket, std::span<std::byte> room) {
    SocketAddress source;
    iovec piece{room.data(), room.size()};
    ancillary::Buffer control;
    msghdr header{};
    header.msg_name = source.data();
    header.msg_namelen = SocketAddress::capacity;
    header.msg_iov = &piece;
    header.msg_iovlen = 1;
    header.msg_control = control.bytes.data();
    header.msg_controllen = sizeof control.bytes;
    for (;;) {
        msghdr filled = header;
        // An error is reported once and costs no datagram, so it can pass for an empty socket.
        const auto size = recvmsg(socket.descriptor.get(), &filled, 0);
        if (size < 0) {
            return std::nullopt;
        }
        const Arrival arrival = read_arrival(filled);
        const std::chrono::sys_time<Duration> now = std::chrono::system_clock::now();
        if ((filled.msg_flags & MSG_TRUNC) == 0 &&
            !forges_ipv4(source.endpoint(), socket.family, arrival)) {
            return Datagram{source.endpoint(), room.first(static_cast<std::size_t>(size)),
                            arrival.local.value_or(Endpoint{}),
                            std::max<Duration>(now - arrival.time.value_or(now), {})};
        }
    }
}

} // namespace

UdpSocket open_udp_socket(const Endpoint& local, const UdpOptions& options) {
    const std::string failure = "cannot bind " + local.to_string();
    const int family = local.is_ipv4() ? AF_INET : AF_INET6;
    Descriptor descriptor(checked(socket(family, SOCK_DGRAM, 0), failure));
    make_nonblocking(descriptor, failure);
    const int fd = descriptor.get();

    const int on = 1;
    setsockopt(fd, SOL_SOCKET, SO_TIMESTAMP, &on, sizeof on);
    grow_buffer(fd, SO_RCVBUF, options.socket_buffer);
    grow_buffer(fd, SO_SNDBUF, options.socket_buffer);
    if (local.is_wildcard()) {
        ask_for_local_addresses(fd, family, failure);
    }
    forbid_fragments(fd, family);

    SocketAddress address(local, family);
    socklen_t length = address.size();
    checked(bind(fd, address.data(), length), failure);
    checked(getsockname(fd, address.data(), &length), failure);
    return {std::move(descriptor), family, address.endpoint()};
}

} // namespace detail

class RealUdpTransport::Impl {
public:
    explicit Impl(detail::UdpSocket bound) : socket(std::move(bound)) {}

    detail::UdpSocket socket;
    std::error_code last_error;

    /// A batch lies back to back, and ends when the longest datagram might not fit.
    std::array<std::byte, 3 * detail::longest_read> received;
};

RealUdpTransport::RealUdpTransport(Endpoint local, const UdpOptions& options)
    : impl_(std::make_unique<Impl>(detail::open_udp_socket(local, options))) {}

RealUdpTransport::~RealUdpTransport() = default;

std::size_t RealUdpTransport::send(std::span<const Datagram> batch) {
    std::size_t taken = 0;
    for (const Datagram& datagram : batch) {
        const bool names_source = impl_->socket.local.is_wildcard() &&
                                  !datagram.local.is_wildcard() &&
                                  datagram.local.is_ipv4() == datagram.peer.is_ipv4();
        int error = detail::send_one(impl_->socket, datagram, names_source);
        if (error != 0 && error != EAGAIN && names_source) {
            error = detail::send_one(impl_->socket, datagram, false); // The address may have gone.
        }
        if (error == EAGAIN) {
            break;
        }
        if (error != 0) {
            impl_->last_error = std::error_code(error, std::generic_category());
        }
        ++taken;
    }
    return taken;
}

std::size_t RealUdpTransport::recv(std::span<Datagram> batch) {
    std::span<std::byte> room = impl_->received;
    std::size_t count = 0;
    while (count < batch.size() && room.size() >= detail::longest_read) {
        const std::optional<Datagram> datagram = detail::receive_one(impl_->socket, room);
        if (!datagram) {
            break;
        }
        batch[count++] = *datagram;
        room = room.subspan(datagram->bytes.size());
    }
    return count;
}

Endpoint RealUdpTransport::local_endpoint() const {
    return impl_->socket.local;
}

int RealUdpTransport::fd() const {
    return impl_->socket.descriptor.get();
}

std::error_code RealUdpTransport::last_send_error() const {
    return impl_->last_error;
}

} // namespace taut
