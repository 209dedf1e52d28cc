#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cstring>

#include "pipes/pipe.h"

namespace taut::bench {
namespace {

constexpr std::size_t write_size = std::size_t{64} << 10;
constexpr std::size_t read_size = std::size_t{256} << 10;

/// `TCP_RTO_MIN_US`, since Linux 6.15; older headers lack the name.
constexpr int rto_min_option = 45;

bool set_tcp_option(int socket, int option, int value) {
    return ::setsockopt(socket, IPPROTO_TCP, option, &value, sizeof value) == 0;
}

/// The kernel refuses a floor under two ticks, so this finds the lowest that it takes.
bool lower_rto_floor(int socket) {
    const auto floors_us = {2'000, 4'000, 8'000, 20'000};
    return std::any_of(floors_us.begin(), floors_us.end(),
                       [&](int floor) { return set_tcp_option(socket, rto_min_option, floor); });
}

void configure_tcp(int socket, const TcpSettings& settings) {
    const std::string algorithm = settings.congestion_control;
    checked(::setsockopt(socket, IPPROTO_TCP, TCP_CONGESTION, algorithm.data(),
                         static_cast<socklen_t>(algorithm.size())),
            "this kernel does not offer " + algorithm);
    checked(set_tcp_option(socket, TCP_NODELAY, 1) ? 0 : -1, "TCP_NODELAY");
    if (settings.tuned) {
        checked(set_tcp_option(socket, TCP_THIN_LINEAR_TIMEOUTS, 1) ? 0 : -1,
                "TCP_THIN_LINEAR_TIMEOUTS");
        checked(lower_rto_floor(socket) ? 0 : -1, "TCP_RTO_MIN_US needs Linux 6.15");
    }
}

class TcpPipe final : public Pipe {
public:
    enum class Role : std::uint8_t { Connecting, Listening, Established };

    TcpPipe(Descriptor socket, Role role, const TcpSettings& settings, std::size_t message_size)
        : socket_(std::move(socket)), role_(role), settings_(settings), message_size_(message_size),
          incoming_(read_size + message_size), outgoing_(write_size + message_size) {}

    bool establish() override {
        pollfd wanted{socket_.get(), role_ == Role::Listening ? short{POLLIN} : short{POLLOUT}, 0};
        if (role_ != Role::Established && ::poll(&wanted, 1, 0) > 0) {
            if (role_ == Role::Listening) {
                socket_ =
                    own(::accept4(fd(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC), "accept");
                configure_tcp(fd(), settings_);
            }
            role_ = Role::Established;
        }
        return role_ == Role::Established;
    }

    bool send(ByteSpan message) override {
        if (queued_ >= write_size) {
            flush();
            refused_ = queued_ > 0;
            if (refused_) {
                return false;
            }
        }
        std::memcpy(&outgoing_[queued_], message.data(), message.size());
        queued_ += message.size();
        return true;
    }

    void flush() override {
        if (written_ < queued_) {
            written_ += moved(::send(fd(), &outgoing_[written_], queued_ - written_, MSG_NOSIGNAL));
        }
        if (written_ == queued_) {
            written_ = queued_ = 0;
        }
    }

    void step() override {
        refused_ = false;
        received_ += moved(::recv(fd(), &incoming_[received_], read_size, 0));
        ByteSpan rest(incoming_.data(), received_);
        for (; rest.size() >= message_size_; rest = rest.subspan(message_size_)) {
            on_message(rest.first(message_size_));
        }
        std::memmove(incoming_.data(), rest.data(), rest.size());
        received_ = rest.size();
    }

    std::optional<Time> next_deadline() const override { return std::nullopt; }
    int fd() const override { return socket_.get(); }
    bool wants_to_write() const override { return queued_ > 0 || refused_; }

private:
    static std::size_t moved(ssize_t result) {
        return result < 0 && errno == EAGAIN ? 0 : static_cast<std::size_t>(checked(result, "TCP"));
    }

    Descriptor socket_;
    Role role_;
    TcpSettings settings_;
    std::size_t message_size_;
    std::vector<std::byte> incoming_;
    std::size_t received_ = 0;
    std::vector<std::byte> outgoing_;
    std::size_t queued_ = 0;
    std::size_t written_ = 0;
    bool refused_ = false; ///< The caller waits for a step, even if a flush has since made room.
};

Descriptor tcp_socket_on(const Host& host, const TcpSettings& settings) {
    Descriptor socket;
    host.enter([&] { socket = bound_socket(SOCK_STREAM, host.ipv4()); });
    configure_tcp(socket.get(), settings);
    // Closing resets, so that no connection lingers and keeps its namespace alive.
    const linger reset{1, 0};
    checked(::setsockopt(socket.get(), SOL_SOCKET, SO_LINGER, &reset, sizeof reset), "SO_LINGER");
    return socket;
}

} // namespace

PipePair make_tcp_pipes(const Host& a, const Host& b, const TcpSettings& settings,
                        std::size_t message_size) {
    Descriptor client = tcp_socket_on(a, settings);
    Descriptor listener = tcp_socket_on(b, settings);
    checked(::listen(listener.get(), 1), "listen");
    const sockaddr_in address = socket_address(b.ipv4(), port_of(listener.get()));
    const int result =
        ::connect(client.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address);
    checked(errno == EINPROGRESS ? 0 : result, "connect");

    using enum TcpPipe::Role;
    return {std::make_unique<TcpPipe>(std::move(client), Connecting, settings, message_size),
            std::make_unique<TcpPipe>(std::move(listener), Listening, settings, message_size)};
}

} // namespace taut::bench
