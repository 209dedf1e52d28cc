#include "path/recovery.h"

#include "path/congestion/adaptive.h"
#include "path/congestion/fixed.h"

namespace taut::detail {

Recovery::Recovery(const Settings& settings, Duration first_rtt, std::size_t peer_max_datagram,
                   Uplink::Share* share)
    : rtt(first_rtt, settings.rto_floor), pacer(settings), uplink(share),
      sizes(std::min(settings.max_datagram, peer_max_datagram), settings.transport_overhead),
      longest_agreed(static_cast<std::uint16_t>(sizes.size())) {
    restart_controller(settings, first_rtt);
}

void Recovery::restart_controller(const Settings& settings, Duration first_rtt) {
    pacer.forget_pace();
    if (settings.congestion == Congestion::Fixed) {
        controller = std::make_unique<Fixed>(settings.window);
        return;
    }
    controller = Adaptive::asleep({first_rtt, max_datagram(), uplink != nullptr});
    asleep = true;
}

void Recovery::on_ack_sent(Time now, std::size_t bytes) {
    pacer.on_ack_sent(now, bytes);
    if (uplink != nullptr) {
        uplink->on_ack_sent(now, bytes);
    }
}

void Recovery::trim() {
    if (std::unique_ptr<Controller> smaller = controller->fall_asleep()) {
        controller = std::move(smaller);
        asleep = true;
    }
}

[[gnu::noinline]] void Recovery::wake_up() {
    if (std::unique_ptr<Controller> whole = controller->wake_up()) {
        controller = std::move(whole);
    }
    asleep = false;
}

void Recovery::on_route_changed(const Settings& settings, Duration first_rtt) {
    rtt = RttEstimator(first_rtt, settings.rto_floor);
    restart_controller(settings, first_rtt);
    wake_up(); // For the acks of what is in flight.
}

void Recovery::set_route_overhead(const Settings& settings, std::size_t bytes) {
    const SizeSearch fresh(longest_agreed - bytes, settings.transport_overhead + bytes);
    const SizeSearch before = std::exchange(sizes, fresh);
    sizes.start_from(before);
}

void Recovery::on_size_fell(const Settings& settings) {
    restart_controller(settings, rtt.smoothed());
    wake_up();
}

Controller::Rate Recovery::rate(const Settings& settings) const {
    const Controller::Rate estimate = controller->rate(rtt, max_datagram());
    const std::uint64_t total = uplink != nullptr ? uplink->most_rate() : UINT64_MAX;
    const std::uint64_t bits = std::min(total, settings.max_rate.value_or(UINT64_MAX));
    const double cap = static_cast<double>(bits) / 8;
    const bool is_capped =
        bits != UINT64_MAX && (!estimate.is_limit || cap < estimate.bytes_per_second);
    return is_capped ? Controller::Rate{cap, true} : estimate;
}

} // namespace taut::detail
