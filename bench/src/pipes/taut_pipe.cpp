#include "pipes/pipe.h"
#include "taut/session.h"
#include "taut/udp.h"

namespace taut::bench {
namespace {

class TautPipe final : public Pipe {
public:
    TautPipe(UdpTransport& transport, const Endpoint& peer, const TautSettings& settings,
             std::unique_ptr<UdpTransport> owned = nullptr)
        : owned_(std::move(owned)), session_(transport, peer, settings.config), cls_(settings.cls) {
        session_.on_message([this](const Message& message) { on_message(message.payload); });
    }

    /// A session connects on its first `send`, so its handshake falls in the warm-up.
    bool establish() override { return true; }

    bool send(ByteSpan message) override { return session_.send(cls_, message); }
    void step() override { session_.step(); }
    void flush() override { session_.flush(); }
    std::optional<Time> next_deadline() const override { return session_.next_deadline(); }
    Time now() const override { return session_.transport().now(); }
    int fd() const override { return session_.transport().fd(); }

private:
    std::unique_ptr<UdpTransport> owned_;
    Session session_;
    Class cls_;
};

std::unique_ptr<UdpTransport> udp_socket_on(const Host& host) {
    std::unique_ptr<UdpTransport> socket;
    host.enter([&] { socket = std::make_unique<RealUdpTransport>(Endpoint(host.ipv4(), 0)); });
    return socket;
}

} // namespace

std::unique_ptr<Pipe> make_taut_pipe(UdpTransport& transport, const Endpoint& peer,
                                     const TautSettings& settings) {
    return std::make_unique<TautPipe>(transport, peer, settings);
}

PipePair make_taut_pipes(const Host& a, const Host& b, const TautSettings& settings) {
    auto owner_a = udp_socket_on(a);
    auto owner_b = udp_socket_on(b);
    UdpTransport& socket_a = *owner_a;
    UdpTransport& socket_b = *owner_b;
    return {std::make_unique<TautPipe>(socket_a, socket_b.local_endpoint(), settings,
                                       std::move(owner_a)),
            std::make_unique<TautPipe>(socket_b, socket_a.local_endpoint(), settings,
                                       std::move(owner_b))};
}

} // namespace taut::bench
