#pragma once

#include "base/timers.h"
#include "path/rtt.h"
#include "path/send_window.h"

namespace taut::detail {

/// How long a patient packet's ack may wait for the next packet.
inline constexpr Duration stream_ack_delay = std::chrono::microseconds(2500);

/// Decides when the oldest packet in flight counts as lost: by time once a later one is acked
/// (RFC 8985), and otherwise by the retransmission timeout. It sends nothing.
class LossDetector {
public:
    LossDetector(const SendWindow& window, const RttEstimator& rtt) : window_(window), rtt_(rtt) {}

    /// When a later packet's ack condemns the oldest; `never` without such an ack.
    Deadline reorder_deadline() const;

    /// When silence does; `never` while `reorder_deadline` applies or nothing is in flight.
    Deadline timeout_deadline() const;

    /// How many of the oldest packets this timeout may take with it.
    std::size_t on_timeout(Time now);

    /// `packet` was acked after a later one: the path reorders, so allow for as much from now on.
    void on_reordered(Time now, const SentPacket& packet);

    /// An RTT sample exceeded the timeout. Once is a hiccup; a second soon after is the path's way.
    void on_delay_spike(Time now, Duration sample);

    void forget_reordering() { lateness_ = earlier_lateness_ = {}; }

    void on_progress(Time now);

    /// The peer is there, so a backed-off timer would only add delay.
    void on_heard() { timeouts_ = std::min(timeouts_, linear_attempts); }

    /// Since the last ack of anything new.
    unsigned timeouts() const { return timeouts_; }

private:
    Duration reordering_allowance() const;
    Duration stagger() const;
    Duration period() const;
    void allow_for(Duration round_trip);
    Time last_witness_sent() const;

    const SendWindow& window_;
    const RttEstimator& rtt_;
    unsigned timeouts_ = 0;
    Time last_timeout_{};

    /// The worst lateness in this period and the one before, so that old evidence lapses.
    Duration lateness_{};
    Duration earlier_lateness_{};
    Time period_start_{};
    Time last_spike_at_{};
    Duration last_spike_{};
};

} // namespace taut::detail
