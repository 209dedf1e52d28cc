#include <algorithm>
#include <stdexcept>

#include "pipes/pipe.h"

#ifdef TAUT_HAVE_ENET
#include <enet/enet.h>

namespace taut::bench {
namespace {

using namespace std::chrono_literals;

/// ENet takes any number of messages, and slows down when many wait behind its 64 KiB window.
/// These bounds keep the window full and gave its best throughput.
constexpr std::size_t max_unacked_messages = 2048;
constexpr std::size_t max_unacked_bytes = std::size_t{128} << 10;

class EnetPipe final : public Pipe {
public:
    explicit EnetPipe(const Host& where) {
        const ENetAddress address{htonl(where.ipv4()), 0};
        where.enter([&] { host_ = enet_host_create(&address, 1, 1, 0, 0); });
        if (host_ == nullptr) {
            throw std::runtime_error("enet_host_create failed");
        }
        enlarge_buffers(host_->socket);
    }
    ~EnetPipe() override { enet_host_destroy(host_); }

    void connect_to(const EnetPipe& other) {
        enet_host_connect(host_, &other.host_->address, 1, 0);
    }

    bool establish() override {
        step();
        return peer_ != nullptr;
    }

    bool send(ByteSpan message) override {
        if (unacked_ >= max_unacked_messages || unacked_ * message.size() >= max_unacked_bytes) {
            return false;
        }
        ENetPacket* packet =
            enet_packet_create(message.data(), message.size(), ENET_PACKET_FLAG_RELIABLE);
        packet->userData = this;
        packet->freeCallback = [](ENetPacket* acked) {
            --static_cast<EnetPipe*>(acked->userData)->unacked_;
        };
        ++unacked_;
        if (enet_peer_send(peer_, 0, packet) < 0) {
            enet_packet_destroy(packet); // ENet has given up on the peer.
            return false;
        }
        return true;
    }

    void step() override {
        ENetEvent event;
        while (enet_host_service(host_, &event, 0) > 0) {
            if (event.type == ENET_EVENT_TYPE_CONNECT) {
                adopt(event.peer);
            } else if (event.type == ENET_EVENT_TYPE_RECEIVE) {
                on_message(std::as_bytes(std::span(event.packet->data, event.packet->dataLength)));
                enet_packet_destroy(event.packet);
            }
        }
    }

    void flush() override { enet_host_flush(host_); }

    /// ENet's clock counts milliseconds, so it is stepped on each one once a resend is near. Its
    /// only other timer, for pings, is coarse.
    std::optional<Time> next_deadline() const override {
        std::chrono::milliseconds wait = 50ms;
        if (peer_ != nullptr && !enet_list_empty(&peer_->sentReliableCommands)) {
            const auto left = static_cast<std::int32_t>(peer_->nextTimeout - host_->serviceTime);
            wait = std::clamp(left * 1ms - 2ms, 1ms, wait);
        }
        return std::chrono::floor<std::chrono::milliseconds>(now()) + wait;
    }

    int fd() const override { return host_->socket; }

private:
    void adopt(ENetPeer* peer) {
        peer_ = peer;
        // Without these, ENet narrows its window when the RTT rises, and hangs up in heavy loss.
        enet_peer_throttle_configure(peer, ENET_PEER_PACKET_THROTTLE_INTERVAL,
                                     ENET_PEER_PACKET_THROTTLE_SCALE, 0);
        const enet_uint32 ten_minutes_ms = 600'000;
        enet_peer_timeout(peer, ENET_PEER_TIMEOUT_LIMIT, ten_minutes_ms, ten_minutes_ms);
    }

    ENetHost* host_ = nullptr;
    ENetPeer* peer_ = nullptr;
    std::size_t unacked_ = 0;
};

} // namespace

PipePair make_enet_pipes(const Host& a, const Host& b) {
    static const int initialized = enet_initialize();
    checked(initialized, "enet_initialize");
    auto client = std::make_unique<EnetPipe>(a);
    auto server = std::make_unique<EnetPipe>(b);
    client->connect_to(*server);
    return {std::move(client), std::move(server)};
}

} // namespace taut::bench

#else

taut::bench::PipePair taut::bench::make_enet_pipes(const Host&, const Host&) {
    throw std::runtime_error("built without ENet (Debian's libenet-dev)");
}

#endif
