#pragma once

#include "base/never.h"
#include "path/congestion/controller.h"

namespace taut::detail {

/// Leaves `Config::window_pkts` the only limit, whatever becomes of the packets.
class Fixed final : public Controller {
public:
    explicit Fixed(std::size_t packets) : packets_(static_cast<std::int64_t>(packets)) {}

    std::uint64_t window() const override { return UINT64_MAX; }

    std::optional<Pace> on_sent(const SentPacket& /*packet*/, const RttEstimator& rtt) override {
        if (packets_ <= burst_packets) {
            return std::nullopt;
        }
        // A quarter faster than a window per round trip, so that the window stays the limit.
        const Duration cost = 4 * rtt.smoothed() / (5 * packets_);
        return Pace{cost, burst_packets * cost};
    }

    Rate rate(const RttEstimator& rtt, std::size_t max_datagram) const override {
        const double bytes = static_cast<double>(packets_) * static_cast<double>(max_datagram);
        return {bytes / in_seconds(later(rtt.smoothed(), std::chrono::microseconds(1))), true};
    }

private:
    std::int64_t packets_;
};

} // namespace taut::detail
