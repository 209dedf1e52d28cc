#include "textbook/stack.h"

#include "textbook/receiver.h"
#include "textbook/sender.h"

namespace taut::lab::textbook {
namespace {

class TextbookStack final : public Stack {
public:
    TextbookStack(Host& host, const Host& peer, const TextbookConfig& config)
        : config_(config), wire_(host, peer, config), sender_(wire_, config),
          receiver_(wire_, config) {}

    bool send(const Host&, Tag tag, const Workload& workload) override {
        return sender_.send(tag, workload.bytes);
    }

    void step() override {
        std::array<Datagram, 8> batch;
        while (const std::size_t count = wire_.host().transport().recv(batch)) {
            for (const Datagram& datagram : std::span(batch).first(count)) {
                receive(datagram.bytes);
            }
        }
        sender_.on_tick();
    }

    void flush() override {}
    std::optional<Time> next_deadline() const override { return sender_.deadline(); }
    Counters counters(const Host&) const override { return sender_.counters(); }

    Pace pace(const Host&) const override {
        return {.window = config_.window * wire_.host().flow()->workload.bytes};
    }

private:
    void receive(ByteSpan bytes) {
        const std::optional<Packet> packet = decode(bytes);
        if (!packet) {
            wire_.trace().rejected("checksum");
            receiver_.on_damage();
        } else if (packet->is_ack) {
            sender_.on_ack(*packet);
        } else {
            receiver_.on_data(*packet);
        }
    }

    const TextbookConfig& config_;
    Wire wire_;
    Sender sender_;
    Receiver receiver_;
};

} // namespace

std::unique_ptr<Stack> make_stack(Host& host, const Host& peer, const TextbookConfig& config) {
    return std::make_unique<TextbookStack>(host, peer, config);
}

} // namespace taut::lab::textbook
