#include "tcp/stack.h"

#include "tcp/connection.h"

namespace taut::lab::tcp {
namespace {

constexpr std::uint16_t first_client_port = 32'768;
constexpr std::uint16_t client_ports = 28'000;

/// A host's TCP, which has one connection at a time.
class TcpStack final : public Stack {
public:
    TcpStack(Host& host, const Host& peer, const TcpConfig& config,
             std::shared_ptr<Streams> streams)
        : host_(host), peer_(peer), config_(config), streams_(std::move(streams)),
          is_client_(host.name() == sender_name), trace_(host, peer) {}

    bool send(const Host&, Tag tag, const Workload&) override {
        if (!connection_ && is_client_) {
            const auto port = first_client_port + (streams_->client_port + 1) % client_ports;
            *streams_ = {static_cast<std::uint16_t>(port), std::make_shared<Contents>(),
                         std::make_shared<Contents>()};
            open();
        }
        return connection_ && connection_->write(tag);
    }

    void step() override {
        std::array<Datagram, 8> batch;
        while (const std::size_t count = host_.transport().recv(batch)) {
            for (const Datagram& datagram : std::span(batch).first(count)) {
                receive(datagram.bytes);
            }
        }
        if (connection_) {
            connection_->on_tick();
            connection_->flush();
        }
    }

    void flush() override {
        if (connection_) {
            connection_->flush();
        }
    }

    std::optional<Time> next_deadline() const override {
        return connection_ ? connection_->deadline() : std::nullopt;
    }

    Counters counters(const Host&) const override { return counters_; }

    Pace pace(const Host&) const override {
        return connection_ ? connection_->sender().pace() : Pace{};
    }

    bool is_backlogged(const Host&) const override {
        return connection_ && connection_->sender().is_backlogged();
    }

private:
    void open() { connection_.emplace(host_, peer_, config_, *streams_, counters_); }

    void receive(ByteSpan bytes) {
        const auto segment = connection_ ? connection_->decode(bytes) : decode(bytes, 0, 0);
        if (!segment) {
            trace_.rejected("checksum");
            return;
        }
        const std::uint16_t port = is_client_ ? segment->destination_port : segment->source_port;
        const bool known = connection_ && connection_->client_port() == port;
        if (known && segment->rst) {
            trace_.received("reset", std::nullopt, false);
            trace_.changed("restarted");
            connection_.reset();
        } else if (known) {
            streams_->established = streams_->established || is_client_;
            connection_->on_segment(*segment);
        } else if (!is_client_ && segment->syn && port == streams_->client_port &&
                   !streams_->established) {
            open();
            connection_->on_segment(*segment);
        } else {
            trace_.rejected("stale");
            refuse(*segment);
        }
    }

    void refuse(const Segment& segment) const {
        if (segment.rst) {
            return;
        }
        std::vector<std::byte> bytes;
        encode({segment.destination_port, segment.source_port, false, true}, bytes);
        const Datagram datagram{peer_.address(), bytes};
        host_.transport().send({&datagram, 1});
    }

    Host& host_;
    const Host& peer_;
    const TcpConfig& config_;
    std::shared_ptr<Streams> streams_;
    bool is_client_;
    PeerTrace trace_;
    Counters counters_;
    std::optional<Connection> connection_;
};

} // namespace

std::unique_ptr<Stack> make_stack(Host& host, const Host& peer, const TcpConfig& config,
                                  std::shared_ptr<Streams> streams) {
    return std::make_unique<TcpStack>(host, peer, config, std::move(streams));
}

} // namespace taut::lab::tcp
