#pragma once

#include <memory>

#include "path/congestion/controller.h"
#include "path/loss_meter.h"
#include "path/pacer.h"

namespace taut::detail {

/// What a connection's own packets show of a path, and the limits on sending that follow.
struct Recovery {
    Recovery(const Settings& settings, Duration first_rtt, std::size_t peer_max_datagram);

    /// Tells the controller and the pacer.
    void on_sent(const SentPacket& packet) {
        pacer.on_sent(packet.sent, packet.size, controller->on_sent(packet, rtt), rtt.smoothed());
    }

    /// Packets now take another way, of which nothing is known but a round trip.
    void on_route_changed(const Settings& settings, Duration first_rtt);

    /// The controller's estimate, or `max_rate` if that is less.
    Controller::Rate rate(const Settings& settings) const;

    RttEstimator rtt;
    LossEstimate loss;
    std::unique_ptr<Controller> controller;
    Pacer pacer;
    std::size_t max_datagram;     ///< The path's MTU, as UDP payload.
    std::optional<Time> last_ack; ///< Of anything new.
};

} // namespace taut::detail
