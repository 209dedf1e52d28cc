#pragma once

#include "base/never.h"
#include "base/settings.h"

namespace taut::detail {

/// Sizes the send buffer by what the peer's application takes in a round trip. So it is never the
/// limit on a wide path, and stays small on a narrow one or for a reader that has paused.
class BufferSizer {
public:
    /// Gives the new size, about once a round trip.
    std::optional<std::size_t> on_delivered(Time now, std::size_t charge, Duration rtt,
                                            const Settings& settings) {
        delivered_ += charge;
        const Duration elapsed = now - since_;
        if (elapsed < later(rtt, std::chrono::milliseconds(1))) {
            return std::nullopt;
        }
        // At heavy loss a hole holds up several round trips of messages, which then come at once.
        constexpr double round_trips = 8;
        const double wanted = round_trips * static_cast<double>(delivered_) *
                              static_cast<double>(rtt.count()) /
                              static_cast<double>(elapsed.count());
        extra_ = std::max(static_cast<std::uint32_t>(std::min<double>(wanted, 1 << 30)),
                          extra_ - extra_ / 16);
        delivered_ = 0;
        since_ = now;
        return std::min(settings.send_buffer + extra_, settings.most_send_buffer);
    }

private:
    Time since_{};
    std::uint64_t delivered_ = 0;
    std::uint32_t extra_ = 0;
};

} // namespace taut::detail
