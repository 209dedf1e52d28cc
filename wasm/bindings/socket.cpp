#include "actor.h"

namespace taut::wasm {
namespace {

/// Hands a transport's datagrams to JavaScript as they are. They wait until there is a handler.
class Socket final : public Steppable {
public:
    Socket(UdpTransport& transport, Hosts& hosts)
        : transport_(transport), hosts_(hosts), host_(hosts.at(transport.local_endpoint())) {}

    void on_datagram(const val& handler) { handler_ = handler; }

    void send(const Endpoint& to, const val& payload) const {
        // Its own room, since a drop rule may send while it looks at these bytes.
        std::vector<std::byte> room;
        const Datagram datagram{.peer = to, .bytes = copy_in(payload, room)};
        transport_.send({&datagram, 1});
    }

    void step() override {
        Datagram datagram;
        // One at a time, so that a handler that freezes its host is the last to run.
        for (budget_ = most_in_a_step; budget_ > 0 && may_read(); --budget_) {
            if (transport_.recv({&datagram, 1}) == 0) {
                return;
            }
            const auto from = static_cast<double>(hosts_.at(datagram.peer).index);
            call_with_bytes(handler_, datagram.bytes, val::undefined(), {from});
        }
    }

    std::optional<Time> next_deadline() const override {
        return budget_ == 0 ? std::optional(transport_.now()) : std::nullopt;
    }

    UdpTransport& transport() const override { return transport_; }

private:
    static constexpr int most_in_a_step = 16;

    bool may_read() const { return !handler_.isUndefined() && !host_.frozen; }

    UdpTransport& transport_;
    Hosts& hosts_;
    const Host& host_;
    val handler_ = val::undefined();
    int budget_ = most_in_a_step;
};

using SocketActor = Actor<Socket>;

val open_socket(const std::shared_ptr<Network>& network, std::size_t host) {
    return attempt([&] { return std::make_shared<SocketActor>(network, host, network->hosts); });
}

val send_datagram(const SocketActor& socket, std::size_t to, const val& payload) {
    return attempt([&] { socket.view().send(socket.network().hosts[to].address, payload); });
}

void on_datagram(SocketActor& socket, const val& handler) {
    socket.change().on_datagram(handler);
}

} // namespace

EMSCRIPTEN_BINDINGS(socket) {
    emscripten::function("openSocket", &open_socket);
    emscripten::class_<SocketActor>("Socket")
        .smart_ptr<std::shared_ptr<SocketActor>>("SocketPointer")
        .function("send", &send_datagram)
        .function("onMessage", &on_datagram);
}

} // namespace taut::wasm
