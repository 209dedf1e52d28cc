#include "connection/gate.h"

namespace taut::detail {
namespace {

/// Packets beyond `window_pkts` for the reserved channel, which never waits behind the user's data.
constexpr std::size_t reserved_packets = 4;

constexpr std::uint64_t reserved_lanes =
    wire::Lane(wire::reserved_channel, Class::ReliableUnordered).bit() |
    wire::Lane(wire::reserved_channel, Class::ReliableOrdered).bit();

} // namespace

std::uint64_t Gate::lanes_within_ceiling() const {
    const std::size_t size = settings_.window;
    if (window_.in_flight() >= size) {
        return window_.in_flight() < size + reserved_packets ? reserved_lanes : 0;
    }
    if (outbox_.background_lanes() == 0) {
        return all_lanes;
    }
    const std::size_t kept_for_top = size > 1 ? (size + 7) / 8 : 0;
    const bool background_full = window_.background_in_flight() >= size - kept_for_top;
    return background_full ? ~outbox_.background_lanes() : all_lanes;
}

/// On a slow link the next turn is far off, and a command beside bulk data should not wait for it.
std::uint64_t Gate::express_lanes() const {
    const bool has_credit = has_allowance() || overdraft_ < recovery_.controller->window() / 8;
    if (settings_.congestion == Congestion::Fixed || !has_credit) {
        return 0;
    }
    const bool behind_background = window_.background_in_flight() > 0 && !top_is_bulk_;
    return outbox_.light_lanes() | (behind_background ? ~outbox_.background_lanes() : 0);
}

std::uint64_t Gate::open_lanes(Time now) {
    const std::uint64_t lanes = lanes_open_on_path(now);
    if (recovery_.uplink == nullptr) {
        return lanes;
    }
    if (lanes == 0) {
        recovery_.uplink->rest();
        return 0;
    }
    const Uplink::Share::Leave leave = recovery_.uplink->ask(now);
    if (leave == Uplink::Share::Leave::Any) {
        return lanes;
    }
    recovery_.pacer.rest(); // The uplink says when its turn has come.
    const std::uint64_t express =
        leave == Uplink::Share::Leave::Express ? lanes & express_lanes() : 0;
    return outbox_.can_write(express) ? express : 0;
}

std::uint64_t Gate::lanes_open_on_path(Time now) {
    Controller& controller = *recovery_.controller;
    Pacer& pacer = recovery_.pacer;
    std::uint64_t lanes = outbox_.has_active_lanes() ? lanes_within_ceiling() : 0;
    if (lanes == 0 || !outbox_.can_write(lanes)) {
        controller.on_nothing_to_send();
        pacer.rest();
        return 0;
    }
    const bool has_room = window_.flight_cost() < controller.window();
    top_is_bulk_ = top_is_bulk_ && has_top_backlog();
    express_ = !has_room || pacer.is_pacing(now);
    if (!express_) {
        return pacer.cap_allows(now) ? lanes : 0;
    }
    controller.on_held_back();
    controller.on_lateness(pacer.lateness());
    if (lanes &= express_lanes(); lanes != 0 && outbox_.can_write(lanes)) {
        return pacer.cap_allows(now) ? lanes : 0;
    }
    top_is_bulk_ = has_top_backlog();
    has_room ? pacer.hold() : pacer.rest();
    return 0;
}

/// A window of less than a packet would be used up by commands alone, so they have a small one of
/// their own. The controller still sees the queue that they make.
bool Gate::has_allowance() const {
    return window_.exempt_cost() < 2 * recovery_.max_datagram();
}

bool Gate::has_top_backlog() const {
    return outbox_.background_lanes() != 0 && outbox_.can_write(~outbox_.background_lanes());
}

bool Gate::on_sent(std::size_t size) {
    overdraft_ = express_ ? overdraft_ + static_cast<std::uint32_t>(size) : 0;
    return express_ && has_allowance();
}

Limit Gate::limit() const {
    if (!outbox_.can_write(all_lanes)) {
        return outbox_.blocked_by_credit() ? Limit::Receiver : Limit::Application;
    }
    if (!outbox_.can_write(lanes_within_ceiling())) {
        return Limit::Window;
    }
    if (window_.flight_cost() >= recovery_.controller->window()) {
        return Limit::Network;
    }
    const Uplink::Share* const uplink = recovery_.uplink;
    if (uplink != nullptr && uplink->is_waiting()) {
        return uplink->waits_for_cap() ? Limit::MaxRate : Limit::Network;
    }
    if (recovery_.pacer.waits_for_cap()) {
        return Limit::MaxRate;
    }
    return settings_.congestion == Congestion::Fixed ? Limit::Window : Limit::Network;
}

} // namespace taut::detail
