#include <stdexcept>

#include "pipes/pipe.h"
#include "taut/session.h"
#include "taut/udp.h"

#ifdef TAUT_HAVE_SECURE
#include "taut/secure.h"
#endif

namespace taut::bench {
namespace {

std::unique_ptr<UdpTransport> seal([[maybe_unused]] UdpTransport& udp) {
#ifdef TAUT_HAVE_SECURE
    static const std::vector keys{Key::generate()};
    return std::make_unique<SecureTransport>(udp, keys);
#else
    throw std::runtime_error("this build has no libsodium");
#endif
}

class TautPipe final : public Pipe {
public:
    TautPipe(UdpTransport& transport, const Endpoint& peer, const TautSettings& settings,
             std::unique_ptr<UdpTransport> owned = {})
        : owned_(std::move(owned)), sealed_(settings.sealed ? seal(transport) : nullptr),
          session_(sealed_ ? *sealed_ : transport, peer, settings.config), cls_(settings.cls) {
        session_.on_message([this](const Message& message) { on_message(message.payload); });
    }

    /// A session connects on its first `send`, so its handshake falls in the warm-up.
    bool establish() override { return true; }

    bool send(ByteSpan message) override { return session_.send(cls_, message); }
    bool send_as(Class cls, ByteSpan message, const SendOptions& options) override {
        return session_.send(cls, message, options);
    }
    void step() override { session_.step(); }
    void flush() override { session_.flush(); }
    std::optional<Time> next_deadline() const override { return session_.next_deadline(); }
    Time now() const override { return session_.transport().now(); }
    int fd() const override { return session_.transport().fd(); }

private:
    std::unique_ptr<UdpTransport> owned_;
    std::unique_ptr<UdpTransport> sealed_;
    Session session_;
    Class cls_;
};

std::unique_ptr<UdpTransport> socket_on(const Host& host, const TautSettings& settings) {
    std::unique_ptr<UdpTransport> socket;
    host.enter([&] {
        socket = std::make_unique<RealUdpTransport>(Endpoint(host.ipv4(), 0), settings.socket);
    });
    return socket;
}

} // namespace

std::unique_ptr<Pipe> make_taut_pipe(UdpTransport& transport, const Endpoint& peer,
                                     const TautSettings& settings) {
    return std::make_unique<TautPipe>(transport, peer, settings);
}

PipePair make_taut_pipes(const Host& a, const Host& b, const TautSettings& wanted) {
    TautSettings settings = wanted;
    settings.config.allow_plaintext = true; // The link is the benchmark's own, between namespaces.
    std::unique_ptr<UdpTransport> owner_a = socket_on(a, settings);
    std::unique_ptr<UdpTransport> owner_b = socket_on(b, settings);
    UdpTransport& socket_a = *owner_a;
    UdpTransport& socket_b = *owner_b;
    return {std::make_unique<TautPipe>(socket_a, socket_b.local_endpoint(), settings,
                                       std::move(owner_a)),
            std::make_unique<TautPipe>(socket_b, socket_a.local_endpoint(), settings,
                                       std::move(owner_b))};
}

} // namespace taut::bench
