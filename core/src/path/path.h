#pragma once

#include "path/recovery.h"
#include "path/route.h"
#include "taut/stats.h"

namespace taut::detail {

/// One route to a peer, and all that is known of it. Membership and the connection to a member
/// share one.
class Path {
public:
    explicit Path(const Route& way) : route(way) {}

    Route route;

    /// While a node has a connection on it.
    Uplink::Share* uplink = nullptr;

    /// The peer has answered a probe at this address, and has not died since.
    bool validated = false;

    /// What a route header takes, or would take, of each of the connection's datagrams.
    std::size_t route_overhead() const { return route_overhead_; }

    /// A datagram size that had fallen is tried again.
    void set_route_overhead(const Settings& settings, std::size_t bytes);

    /// When the peer last answered a probe or a message.
    std::optional<Time> last_answer;

    void on_probe_round_trip(Duration sample) {
        probe_rtt_ = (probe_rtt_.value_or(sample) + sample) / 2;
    }
    void on_probe_ended(bool answered) {
        unanswered_probes_ += ((answered ? 0.0 : 1.0) - unanswered_probes_) / 16;
    }
    void restart_probe_rtt(Duration sample) {
        probe_rtt_ = sample;
        unanswered_probes_ = 0.0;
    }
    std::optional<Duration> probe_rtt() const { return probe_rtt_; }

    /// Most members are only ever probed, so this part lasts as long as a connection does.
    Recovery& begin_recovery(const Settings& settings, Duration first_rtt,
                             std::size_t peer_max_datagram);
    void end_recovery() { recovery_.reset(); }

    void on_cap_changed(const CapChange& change) {
        if (recovery_) {
            recovery_->pacer.on_cap_changed(change);
        }
    }
    const Recovery* recovery() const { return recovery_.get(); }

    std::optional<Time> last_ack() const { return recovery_ ? recovery_->last_ack : std::nullopt; }

    /// Fills in the RTT and the loss: the connection's while it is busy, and else the probes'.
    void describe(Time now, Stats& stats) const;

private:
    std::uint8_t route_overhead_ = 0;
    std::optional<Duration> probe_rtt_;
    double unanswered_probes_ = 0.0; ///< Their recent share.
    std::unique_ptr<Recovery> recovery_;
};

} // namespace taut::detail
