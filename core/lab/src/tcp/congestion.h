#pragma once

#include <memory>
#include <optional>

#include "taut/types.h"

namespace taut::lab::tcp {

enum class Phase : std::uint8_t {
    Open,
    Recovery, ///< Later acks showed a loss.
    Loss,     ///< The retransmission timer fired.
};

struct DeliveryRate {
    double per_second = 0; ///< Segments.
    bool app_limited = false;
};

/// What one ack tells a congestion controller. Counts are of segments.
struct AckSignal {
    Time now{};
    Phase phase = Phase::Open;
    std::uint64_t delivered = 0;
    std::uint64_t lost = 0;
    std::uint64_t in_flight = 0;
    bool window_limited = false;
    bool round_ended = false;
    Duration min_rtt{};
    std::optional<DeliveryRate> rate;
};

class Congestion {
public:
    virtual ~Congestion() = default;

    std::uint64_t window() const { return static_cast<std::uint64_t>(window_); }

    virtual void on_ack(const AckSignal& ack) = 0;
    virtual void on_send() {}

    /// A new episode of loss begins. `on_recovered` ends it.
    virtual void on_loss() = 0;
    virtual void on_recovered(Phase phase) = 0;
    void on_timeout(std::uint64_t in_flight) { window_ = static_cast<double>(in_flight + 1); }

    virtual bool in_initial_slow_start() const = 0;

protected:
    double window_ = 10; // RFC 6928.
};

/// RFC 9438, with proportional rate reduction (RFC 6937).
std::unique_ptr<Congestion> make_cubic();

/// BBR's window, a multiple of the measured rate times the RTT, without its pacing.
std::unique_ptr<Congestion> make_bbr();

} // namespace taut::lab::tcp
