#pragma once

#include "textbook/application.h"
#include "textbook/wire.h"

namespace taut::lab::textbook {

/// Go-Back-N takes only the next packet, and answers any other by repeating its last ack.
/// Selective Repeat keeps what falls in its window, and acks each packet by itself.
class Receiver {
public:
    Receiver(Wire& wire, const TextbookConfig& config)
        : wire_(wire), config_(config),
          buffer_(config.selective ? static_cast<std::size_t>(config.window) : 1) {}

    void on_data(const Packet& packet);
    void on_damage();

private:
    std::optional<Tag>& slot(std::uint64_t place) {
        return buffer_[static_cast<std::size_t>(place % buffer_.size())];
    }

    void take(const Packet& packet, std::uint64_t place);
    void refuse(const Packet& packet);
    void send_ack(std::uint32_t sequence, std::optional<Tag> answers);
    void repeat_ack(std::optional<Tag> answers);
    void report_window();

    Wire& wire_;
    const TextbookConfig& config_;
    std::uint64_t base_ = 0;
    std::vector<std::optional<Tag>> buffer_; ///< A ring as long as the window.
    Application application_;
};

} // namespace taut::lab::textbook
