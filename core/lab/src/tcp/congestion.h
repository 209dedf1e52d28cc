#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "taut/types.h"

namespace taut::lab::tcp {

enum class Phase : std::uint8_t {
    Open,
    Recovery, ///< Later acks showed a loss.
    Loss,     ///< The retransmission timer fired.
};

struct DeliveryRate {
    double per_second = 0; ///< Segments, whatever their size.
    bool app_limited = false;
    std::uint64_t delivered_before = 0; ///< The total when the sample began.
};

/// What one ack tells a congestion controller. Counts are of segments.
struct AckSignal {
    Time now{};
    Phase phase = Phase::Open;
    bool advanced = false; ///< The cumulative ack moved.
    std::uint64_t delivered = 0;
    std::uint64_t delivered_total = 0;
    std::uint64_t lost = 0;
    std::uint64_t in_flight = 0;
    Duration min_rtt{};
    std::optional<Duration> rtt;
    std::optional<DeliveryRate> rate;
};

/// What the sender has out, as it sends or finds the window full.
struct Flight {
    std::uint64_t acknowledged = 0;   ///< An offset.
    std::uint64_t sent = 0;           ///< An offset.
    std::uint64_t unacknowledged = 0; ///< Segments.
    bool fills_window = false;
};

class Congestion {
public:
    virtual ~Congestion() = default;

    /// In segments, whatever their size.
    std::uint64_t window() const { return window_; }

    /// In bytes a second, if segments are paced.
    virtual std::optional<double> pacing_rate() const { return std::nullopt; }
    virtual bool in_initial_slow_start() const = 0;

    /// What the window is doing, as a `rate` event's `reason`.
    virtual std::string_view state(Phase phase) const = 0;

    virtual void on_ack(const AckSignal& ack) = 0;
    virtual void on_handshake(Duration /*rtt*/, Time /*now*/) {}
    virtual void on_flight(const Flight& /*flight*/) {}

    /// `restarts` says that nothing was in flight.
    virtual void on_send(Time now, bool restarts, bool app_limited) = 0;

    /// A new episode of loss begins. `on_recovered` ends it, or `on_undo` if nothing was lost.
    virtual void on_loss() = 0;
    virtual void on_recovered(Phase /*phase*/) {}
    virtual void on_undo() = 0;

    /// The reordering timer, not an ack, has begun a recovery.
    virtual void on_overdue(std::uint64_t /*in_flight*/) {}
    virtual void on_timeout(std::uint64_t in_flight) = 0;

protected:
    static constexpr std::uint64_t initial_window = 10; // RFC 6928.

    std::uint64_t window_ = initial_window;
};

inline double in_seconds(Duration duration) {
    return std::chrono::duration<double>(duration).count();
}

/// RFC 9438, with proportional rate reduction (RFC 9937).
std::unique_ptr<Congestion> make_cubic();

/// RFC 5681, with the same recovery as CUBIC's.
std::unique_ptr<Congestion> make_reno();

/// Version 1, which Linux ships: draft-cardwell-iccrg-bbr-congestion-control-00.
std::unique_ptr<Congestion> make_bbr();

} // namespace taut::lab::tcp
