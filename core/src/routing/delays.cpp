#include "routing/delays.h"

namespace taut::routing {
namespace {

using namespace std::chrono_literals;

constexpr Duration lateness_counts_for = 120s;
constexpr Duration long_queue = 60ms;
constexpr Duration queue_counts_for = 1s;

bool shows_queue(const detail::Recovery& recovery) {
    return recovery.rtt.latest() > 2 * recovery.rtt.least() + long_queue;
}

} // namespace

void Delays::note_queue(const detail::Recovery& recovery) {
    if (!recovery.last_ack || *recovery.last_ack < last_evidence_) {
        return;
    }
    const Time acked = last_evidence_ = *recovery.last_ack;
    const Duration rtt = recovery.rtt.latest();
    if (!shows_queue(recovery)) {
        // It has gone, or else is on one link alone, whose next ack will show it again.
        queue_seen_until_ = std::min(queue_seen_until_, acked + queue_counts_for);
        return;
    }
    if (rtt >= queued_rtt_ || acked > queued_rtt_seen_ + queue_counts_for + queued_rtt_) {
        queued_rtt_ = rtt;
        queued_rtt_seen_ = acked;
    }
    queue_seen_until_ = std::max(queue_seen_until_, acked + queue_counts_for + rtt);
}

void Delays::note_ping(const Entry& member) {
    if (member.ping_answered == mesh_.now && late_ping(member) == Duration{}) {
        last_evidence_ = mesh_.now;
        queue_seen_until_ = std::min(queue_seen_until_, mesh_.now + queue_counts_for);
    }
}

void Delays::note_cap() {
    if (relay_.is_over_total_cap(mesh_.now)) {
        over_cap_until_ = mesh_.now + queue_counts_for;
    }
}

bool Delays::is_backlogged(const Entry& member) const {
    const Duration backlog = swim_.backlog();
    const detail::Recovery* const recovery = member.path.recovery();
    const bool acks_are_prompt = recovery != nullptr &&
                                 recovery->last_ack > mesh_.now - queue_counts_for &&
                                 !shows_queue(*recovery) && recovery->rtt.latest() < backlog / 2;
    return backlog > Duration{} && !acks_are_prompt;
}

bool Delays::is_prompt(Duration rtt) const {
    return !is_short_of_room() && rtt < 2 * long_queue + 8 * swim_.shortest_round_trip();
}

Duration Delays::idle_round_trip(const Entry& member) const {
    const Duration quickest = member.quickest_ping.value_or(swim_.shortest_round_trip());
    // Its only ping may have been answered after a pause.
    const Duration most = queue_counts_for + 8 * swim_.shortest_round_trip();
    return std::min({swim_.round_trip(member), 2 * quickest + long_queue, most});
}

Duration Delays::loaded_round_trip(const Entry& member) const {
    const detail::Recovery* const recovery = member.path.recovery();
    if (recovery == nullptr || !recovery->last_ack) {
        return {};
    }
    const Duration rtt = std::min(recovery->rtt.smoothed(), 2 * recovery->rtt.latest());
    const bool has_drained = member.path.uplink == nullptr || !member.path.uplink->is_loaded();
    const bool is_old = mesh_.now > *recovery->last_ack + queue_counts_for + 2 * rtt;
    return has_drained || is_old ? std::min(rtt, idle_round_trip(member)) : rtt;
}

Duration Delays::late_ping(const Entry& member) const {
    const Duration took = std::min(member.ping_took, queue_counts_for);
    const bool is_late = took > 2 * member.quickest_ping.value_or(took) + long_queue &&
                         member.ping_answered > mesh_.now - queue_counts_for;
    return is_late ? took : Duration{};
}

bool Delays::has_been_late(const Track& track) const {
    return track.was_late > mesh_.now - lateness_counts_for;
}

Duration Delays::answer_time(const Entry& member, const Track* track) const {
    const Duration usual = loaded_round_trip(member);
    // A member that has been paused answers late too, but its usual round trip shows no queue.
    const bool was_late = track != nullptr && has_been_late(*track);
    return std::max({usual * 3 / 2, sees_queue() ? queued_rtt_ * 3 / 2 : Duration{},
                     was_late ? std::min(2 * track->lateness, 8 * usual) : Duration{}});
}

bool Delays::queue_explains_silence(const Entry& member, Track& track) const {
    if (!sees_queue() && late_ping(member) == Duration{}) {
        return false;
    }
    const Duration wait = std::max(answer_time(member, &track), late_ping(member));
    if (member.path.last_answer >= track.doubted ||
        track.doubted < mesh_.now - 2 * wait - queue_counts_for) {
        track.doubted = mesh_.now;
    }
    return track.doubted > mesh_.now - wait;
}

} // namespace taut::routing
