#pragma once

#include "services/messaging/flow.h"

namespace taut::detail::messaging {

/// What may be queued for one member, by its topics or by its calls.
///
/// Beyond the limit for all there is as much again for flows with little waiting, so that backlogs
/// do not shut them out.
class Room {
public:
    /// A topic has the buffer of one channel, and all together those of every channel.
    static Room for_topics(const Settings& settings) {
        return {least_for_each(settings), channel_count};
    }

    /// Nothing tells a caller when to try again, and a server cannot, so a burst has to fit.
    static Room for_calls(const Settings& settings) {
        const std::size_t grown = std::min(settings.most_send_buffer, std::size_t{16} << 20);
        return {std::max(least_for_each(settings), grown), 2};
    }

    bool admits(const ParcelQueue& queue, std::size_t charge) const {
        if (queue.empty() || queue.charged() + charge <= little()) {
            return has_reserve();
        }
        return queue.charged() + charge <= for_each_ && charged < for_all_;
    }

    /// A fresh value must not be refused for the room that a stale one takes.
    bool admits_replacement(const ParcelQueue& queue, std::size_t charge) const {
        return queue.charged() <= 2 * for_each_ + charge && has_reserve();
    }

    bool has_reserve() const { return charged < 2 * for_all_; }
    std::size_t little() const { return static_cast<std::size_t>(for_each_ / 16); }

    std::uint64_t charged = 0;

private:
    Room(std::uint64_t for_each, std::uint64_t flows)
        : for_each_(for_each), for_all_(flows * for_each) {}

    /// However small the buffer is, a few short messages must fit.
    static std::size_t least_for_each(const Settings& settings) {
        return std::max(settings.send_buffer, std::size_t{16} << 10);
    }

    std::uint64_t for_each_;
    std::uint64_t for_all_;
};

} // namespace taut::detail::messaging
