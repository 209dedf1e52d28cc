#pragma once

#include "base/never.h"
#include "path/congestion/controller.h"
#include "wire/frames.h"

namespace taut::detail {

/// Packets that leave together spread out at the link's own rate, whoever else is using the link.
class TrainMeter {
public:
    /// How many to send together for a measurement.
    static constexpr std::uint8_t packets = 6;

    void on_acked(const SentPacket& packet) {
        if (packet.sent == sent_) {
            bytes_ += packet.cost();
            ++count_;
        }
    }

    /// Gives the link's bytes per second, once enough of one train has arrived.
    std::optional<double> on_echo(const Echo& echo, Duration jitter) {
        using namespace std::chrono_literals;
        if (echo.packet.sent != sent_) {
            sent_ = echo.packet.sent;
            first_rtt_ = echo.rtt;
            first_arrived_ = echo.arrived;
            bytes_ = count_ = 0;
        }

        // Acks may have been bunched on their way back, but ticks wrap.
        const Duration by_ticks =
            static_cast<std::uint16_t>(echo.arrived - first_arrived_) * wire::arrival_tick;
        const Duration span = echo.rtt - first_rtt_ > 3s ? echo.rtt - first_rtt_ : by_ticks;
        // Two packets are enough on a slow link, whose queue may hold no more.
        if (count_ == 0 || (count_ < packets / 2 && span < 15ms + earlier(4 * jitter, 45ms))) {
            return std::nullopt;
        }
        return bytes_ /
               in_seconds(later(span + earlier(2 * jitter, 5ms + span / 4), wire::arrival_tick));
    }

private:
    Time sent_ = never;
    Duration first_rtt_{};
    std::uint32_t bytes_ = 0; ///< Since the first, as is the next.
    std::uint32_t count_ = 0;
    std::uint16_t first_arrived_ = 0;
};

} // namespace taut::detail
