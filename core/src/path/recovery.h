#pragma once

#include <memory>

#include "path/congestion/controller.h"
#include "path/loss_meter.h"
#include "path/pacer.h"
#include "path/size_search.h"
#include "path/uplink.h"

namespace taut::detail {

/// What a connection's own packets show of a path, and the limits on sending that follow.
struct Recovery {
    Recovery(const Settings& settings, Duration first_rtt, std::size_t peer_max_datagram,
             Uplink::Share* share);

    /// Tells the controller, the pacer and the uplink.
    void on_sent(SentPacket& packet) {
        if (uplink != nullptr) {
            packet.uplink_position = uplink->on_sent(packet);
        }
        if (asleep) {
            wake_up();
        }
        pacer.on_sent(packet.sent, packet.size, controller->on_sent(packet, rtt), rtt.smoothed());
    }

    /// When the caps next let a packet go for its ack alone.
    Time next_ack() const {
        return uplink != nullptr ? later(pacer.next_ack(), uplink->next_ack()) : pacer.next_ack();
    }
    void on_ack_sent(Time now, std::size_t bytes);

    bool is_capping(Time now) const {
        return pacer.is_capping(now) || (uplink != nullptr && uplink->is_capping(now));
    }

    /// Nothing is in flight, and nothing has been for a while.
    void trim();
    void wake_up();

    /// Packets now take another way, of which nothing is known but a round trip.
    void on_route_changed(const Settings& settings, Duration first_rtt);

    /// What the route's header takes of each datagram. A larger size is tried again.
    void set_route_overhead(const Settings& settings, std::size_t bytes);

    /// What the controller has learnt from a black hole is not about congestion.
    void on_size_fell(const Settings& settings);

    /// The longest packet to send.
    std::size_t max_datagram() const { return sizes.size(); }

    /// The controller's estimate, or what a cap leaves if that is less.
    Controller::Rate rate(const Settings& settings) const;

    RttEstimator rtt;
    LossEstimate loss;
    std::unique_ptr<Controller> controller;
    Pacer pacer;
    Uplink::Share* uplink = nullptr; ///< Only in a node.
    SizeSearch sizes;
    std::uint16_t longest_agreed; ///< With the peer, route header included.
    bool asleep = false;
    std::optional<Time> last_ack; ///< Of anything new.

private:
    void restart_controller(const Settings& settings, Duration first_rtt);
};

} // namespace taut::detail
