#include "path/uplink.h"

#include <algorithm>

#include "path/cap_change.h"

namespace taut::detail {
namespace {

using namespace std::chrono_literals;

/// With fewer, their own controllers share the uplink well enough.
constexpr std::size_t least_crowd = 3;

/// Kept for connections that send little, and for commands beside bulk data.
constexpr std::uint32_t overdraft = 2 * 1232;

/// As in `Pacer`: what the cap lets go at once, and how much of a late wake-up is made good.
constexpr Duration cap_burst = 1ms;
constexpr Duration cap_catch_up = 10ms;

/// A path that has become longer is taken as it is after one or two of these.
constexpr Duration rtt_period = 60s;

/// Gossip that exceeds the cap must not silence messages for long after it has ended.
constexpr Duration most_debt = 1s;
/// However much gossip there is, what waits for a turn gets this part of the cap.
constexpr int least_share_of_turns = 4;

} // namespace

void Uplink::set_cap(Time now, std::optional<std::uint64_t> cap) {
    const CapChange change{now, std::exchange(cap_, cap), cap};
    free_at_ = change.moved(free_at_);
    turn_due_at_ = change.moved(turn_due_at_);
    acks_free_at_ = change.moved(acks_free_at_);
}

bool Uplink::is_crowded() const {
    return busy_ >= least_crowd && settings_.congestion == Congestion::Adaptive;
}

Time Uplink::opens_at() const {
    return later(cap_opens_at(), is_crowded() ? window_.opens_at() : Time::min());
}

bool Uplink::allows_overdraft(Time now) const {
    return (!cap_ || free_at_ <= now + time_at_cap(overdraft)) &&
           (!is_crowded() || window_.has_room(overdraft));
}

/// How far a share may get ahead of the others, so that a wide uplink keeps its batches.
std::uint64_t Uplink::quantum() const {
    const std::uint64_t by_window = is_crowded() ? window_.size() / busy_ : UINT32_MAX;
    return std::min<std::uint64_t>(by_window, cap_.value_or(UINT64_MAX) / 8 / (1s / cap_burst));
}

Duration Uplink::time_at_cap(std::size_t size) const {
    const std::uint64_t bits = 8 * std::uint64_t{size + settings_.transport_overhead};
    return Duration(static_cast<std::int64_t>(bits * 1'000'000'000 / cap_.value_or(UINT64_MAX)));
}

void Uplink::spend(Time now, std::size_t size) {
    if (std::exchange(is_charged_, false)) {
        turn_due_at_ = later(turn_due_at_, now + least_share_of_turns * time_at_cap(size));
    }
    const bool is_late = has_turn_ || !waiting_.empty();
    if (free_at_ < now + most_debt + time_at_cap(2 * overdraft)) {
        free_at_ = later(free_at_, now - (is_late ? cap_catch_up : cap_burst)) + time_at_cap(size);
    }
}

std::optional<std::uint64_t> Uplink::give_turn(Time now) {
    has_turn_.reset();
    tick(now);
    if (is_due_) {
        const auto [had, owner] = waiting_.extract(waiting_.begin()).value();
        clock_ = std::max(clock_, had);
        has_turn_ = owner;
    }
    return has_turn_;
}

Uplink::Share::~Share() {
    set_busy(false);
    rest();
}

void Uplink::Share::set_busy(bool busy) {
    loaded_ = loaded_ && busy;
    if (std::exchange(busy_, busy) != busy) {
        busy ? ++uplink_.busy_ : --uplink_.busy_;
    }
}

Uplink::Share::Leave Uplink::Share::ask_in_force(Time now) {
    const std::uint64_t lead = had_ - std::min(had_, uplink_.clock_);
    const bool has_turn = uplink_.has_turn_ == owner_;
    if ((has_turn && lead == 0) || (lead <= uplink_.quantum() && uplink_.opens_at() <= now)) {
        return Leave::Any;
    }
    const bool may_overdraw = lead < overdraft && uplink_.allows_overdraft(now);
    if (may_overdraw && !waits_ && lead == 0) {
        return Leave::Any;
    }
    stop_waiting();
    waits_ = true;
    place_ = uplink_.clock_ + lead;
    uplink_.waiting_.emplace(place_, owner_);
    return may_overdraw ? Leave::Express : Leave::None;
}

void Uplink::Share::stop_waiting() {
    if (waits_) {
        uplink_.waiting_.erase({place_, owner_});
    }
}

void Uplink::Share::rest() {
    stop_waiting();
    waits_ = false;
}

std::uint64_t Uplink::Share::most_rate() const {
    if (!uplink_.cap_) {
        return UINT64_MAX;
    }
    const std::size_t others = uplink_.waiting_.size() - uplink_.waiting_.count({place_, owner_});
    return *uplink_.cap_ / (others + 1);
}

void Uplink::Share::charge(std::size_t size) {
    uplink_.is_charged_ = true;
    if (uplink_.is_in_force()) {
        had_ = std::max(had_, uplink_.clock_) + size;
    }
}

std::uint32_t Uplink::Share::on_sent(const SentPacket& packet) {
    charge(packet.size);
    const std::uint32_t position =
        uplink_.window_.on_sent(packet.sent, packet.has_messages ? packet.cost() : 0);
    unanswered_ = unanswered_.value_or(Sent{position, packet.sent});
    return position;
}

bool Uplink::Share::is_held_up(Time now) const {
    return unanswered_ && uplink_.is_crowded() &&
           uplink_.window_.may_hold(now, unanswered_->position, unanswered_->at);
}

void Uplink::Share::on_acked(Time now, const SentPacket& packet, Duration rtt) {
    unanswered_.reset();
    loaded_ = true;
    if (period_ends_ <= now) {
        least_rtt_ = std::exchange(next_least_rtt_, never);
    }
    if (next_least_rtt_ == never) {
        period_ends_ = now + rtt_period;
    }
    least_rtt_ = earlier(least_rtt_, rtt);
    next_least_rtt_ = earlier(next_least_rtt_, rtt);
    const std::uint32_t cost = packet.has_messages ? packet.cost() : 0;
    uplink_.window_.on_sample(
        now, {owner_, packet.uplink_position, cost, packet.flight, rtt, least_rtt_});
}

void Uplink::Share::on_ack_sent(Time now, std::size_t size) {
    if (uplink_.cap_) {
        const Duration cost = uplink_.time_at_cap(size) * (uplink_.waiting_.empty() ? 1 : 2);
        next_ack_ = uplink_.acks_free_at_ = later(uplink_.acks_free_at_, now - cap_burst) + cost;
    }
}

} // namespace taut::detail
