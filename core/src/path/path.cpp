#include "path/path.h"

#include <cmath>

namespace taut::detail {
namespace {

/// A connection with no ack this recent has figures older than the probes'.
constexpr Duration idle_after = std::chrono::seconds(2);

} // namespace

Recovery& Path::begin_recovery(const Settings& settings, Duration first_rtt,
                               std::size_t peer_max_datagram) {
    assert(!recovery_);
    recovery_ = std::make_unique<Recovery>(settings, first_rtt, peer_max_datagram, uplink);
    if (route_overhead_ > 0) {
        recovery_->set_route_overhead(settings, route_overhead_);
    }
    return *recovery_;
}

void Path::set_route_overhead(const Settings& settings, std::size_t bytes) {
    route_overhead_ = static_cast<std::uint8_t>(bytes);
    if (recovery_) {
        recovery_->set_route_overhead(settings, bytes);
    }
}

void Path::describe(Time now, Stats& stats) const {
    if (recovery_) {
        stats.srtt = recovery_->rtt.smoothed();
        stats.rttvar = recovery_->rtt.variation();
        stats.min_rtt = recovery_->rtt.least();
        stats.rto = recovery_->rtt.rto();
        stats.loss = recovery_->loss.rate();
    }
    const std::optional<Time> acked = last_ack();
    if (probe_rtt_ && (!acked || now - *acked > idle_after)) {
        stats.srtt = *probe_rtt_;
        stats.loss = 1 - std::sqrt(1 - unanswered_probes_); // A ping can be lost either way.
    }
}

} // namespace taut::detail
