#pragma once

#include "base/settings.h"
#include "routing/parcel_queue.h"
#include "swim/context.h"
#include "wire/route_header.h"

namespace taut::routing {

/// Forwards other members' datagrams, one out for one in. It knows nothing of their connections.
class Relay {
public:
    Relay(const RelayConfig& config, const detail::Settings& settings, membership::Context& mesh,
          const detail::Uplink::Share& uplink);

    /// Takes a relayed packet whose next hop is this node, from a member.
    void forward(Time now, wire::RouteHeader header, ByteSpan packet);

    /// Probes have had to wait for a cap, or would have to.
    bool is_behind(Time now) const;
    /// What does not wait for the node's own cap has got far ahead of it.
    bool is_over_total_cap(Time now) const;

    bool has_work() const { return !capped_ && !empty(); }
    std::optional<Outgoing> write_packet(Time now, std::span<std::byte> body);

    Time deadline() const { return capped_ ? next_at_ : detail::never; }
    void tick(Time now) { capped_ = capped_ && now < next_at_; }

private:
    bool empty() const { return control_.empty() && data_.empty(); }
    ParcelQueue& queue_for(ByteSpan packet);

    RelayConfig config_;
    const detail::Settings& settings_;
    membership::Context& mesh_;
    const detail::Uplink::Share& uplink_;
    ParcelQueue control_; ///< Probes and scouts, or a full relay would look like a dead member.
    ParcelQueue data_;
    std::ptrdiff_t probes_ahead_ = 0; ///< In bytes, while both queues hold something.
    Time no_probe_waited_{};          ///< The last time that one came and found none.
    Time next_at_ = Time::min();      ///< When the cap allows the next packet.
    bool capped_ = false;
};

} // namespace taut::routing
