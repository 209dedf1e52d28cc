#include "routing/router.h"

namespace taut::routing {
namespace {

using namespace std::chrono_literals;
using membership::Sign;

/// How often a route with relays, while in use, is compared with the direct way.
constexpr Duration check_interval = 1s;

/// The least time between surveys that the member, or a stray datagram, can set off.
constexpr Duration least_rest = 200ms;

constexpr double light_loss = 0.005;
constexpr double poor_loss = 0.1;
constexpr Duration poor_rtt = 80ms;
constexpr Duration false_alarms_count_for = 30s;
constexpr Duration longest_handshake = 1s; // A longer round trip by pings may date from a pause.

} // namespace

Via Router::via(Life member, const Via& back) const {
    const Track* const track = find(member);
    const bool knows_better = track != nullptr && (!track->via.empty() || track->direct_works);
    return knows_better ? track->via : back;
}

Life Router::relayed_member_at(const Endpoint& source) const {
    if (relayed_ == 0) {
        return 0;
    }
    for (const auto& [life, track] : tracks_) {
        const Entry* const entry = track.via.empty() ? nullptr : mesh_.table.find(life);
        if (entry != nullptr && (entry->member.endpoint == source || track.alias == source)) {
            return life;
        }
    }
    return 0;
}

void Router::take_signs() {
    for (const Sign& sign : std::exchange(mesh_.signs, {})) {
        const Entry* const member = mesh_.table.find(sign.member);
        if (member != nullptr && member != &mesh_.table.self()) {
            on_sign(*member, sign);
        }
    }
}

void Router::on_sign(const Entry& member, const Sign& sign) {
    switch (sign.kind) {
    case Sign::Kind::PingMissed:
        return on_ping_missed(member, sign.misses, sign.was_alive);
    case Sign::Kind::ProbeAnswered:
        return on_probe_answered(member, sign.helper);
    case Sign::Kind::OtherSource:
        return on_other_source(member, sign.address);
    case Sign::Kind::AddressClaimed:
        return on_address_claimed(member, sign.address);
    }
}

void Router::on_other_source(const Entry& member, const Endpoint& source) {
    Track& track = tracks_[member.member.life];
    // It is no mere alias unless the address that the member is known by has been seen to work.
    if (!track.direct_works) {
        track.alias.reset();
    }
    // An old survey may have given up on that address, at a time when it did not work.
    const Inquiry* const old = track.inquiry.get();
    if (old != nullptr && old->survey.rounds() > 3 && !old->survey.any_answered() &&
        old->began <= mesh_.now - check_interval) {
        end_inquiry(member.member.life, track);
        if (Inquiry* const fresh = inquire(member)) {
            fresh->rescue_after = 1;
            fresh->may_search = true;
        }
    }
    check_source(mesh_.now, member, source);
    track.alias = source;
}

void Router::on_ping_missed(const Entry& member, unsigned misses, bool was_alive) {
    const bool expected = relayed_ > 0 || member.member.gateway != 0;
    const unsigned doubt =
        (expected ? 0 : 1) + (pings_are_lossy() && !likely_needs_relay(member) ? 1 : 0);
    // Whoever accused a member has looked for it. If all did, each crash would cost a flood.
    const bool accuses_unsought =
        was_alive && misses == mesh_.config.probe_attempts && misses <= 1 + doubt;
    if (member.member.state != MemberState::Alive && !expected && !accuses_unsought) {
        return;
    }
    if (misses >= std::min(1 + doubt, mesh_.config.probe_attempts)) {
        rescue(member, 1 + doubt, true);
    }
}

/// Then a few that are missed say little about any one link.
bool Router::pings_are_lossy() const {
    return last_false_alarm_ > mesh_.now - 2 * false_alarms_count_for;
}

/// The member's route is the direct way only for want of another: nothing sent on it has been
/// answered since it was taken, or since a search gave up on it.
bool Router::direct_way_is_unproven(const Entry& member) const {
    const std::optional<Time> answered = member.path.last_answer;
    const Track* const track = find(member.member.life);
    if (track == nullptr) {
        return !answered;
    }
    return track->via.empty() && !track->direct_works &&
           (answered < track->changed || answered < track->given_up);
}

/// One of the two ends has said that it is hard to reach, so silence needs no other explanation.
bool Router::likely_needs_relay(const Entry& member) const {
    return (member.member.gateway != 0 || mesh_.self().gateway != 0) &&
           direct_way_is_unproven(member);
}

/// `helper` is zero if the member answered for itself.
void Router::on_probe_answered(const Entry& member, Life helper) {
    delays_.note_ping(member);
    if (helper == 0 && find(member.member.life) == nullptr) {
        return;
    }
    Track& track = tracks_[member.member.life];
    track.indirect_answers = helper != 0 ? track.indirect_answers + 1 : 0;
    if (helper == 0 && track.via.empty() && track.reminders > 0) {
        --track.reminders;
        swim_.tell_address(member.member.life);
    }
    if (helper != 0 && track.hint.empty()) {
        track.hint = Via(helper);
    }
    if (track.indirect_answers >= (pings_are_lossy() ? 4U : 2U)) {
        rescue(member, 2, true);
    } else if (!track.via.empty() && track.idle_check.allows(mesh_.now)) {
        track.idle_check.wait(mesh_.now);
        check(member);
    }
}

void Router::on_address_claimed(const Entry& member, const Endpoint& address) {
    Track& track = tracks_[member.member.life];
    if (!track.via.empty()) {
        return swim_.move(member.member.life, address); // The old one is not in use anyway.
    }
    track.new_address = address;
    track.new_address_is_claimed = true;
    inquire(member);
}

bool Router::check_source(Time now, const Entry& member, const Endpoint& source) {
    if (source == member.member.endpoint) {
        return true;
    }
    mesh_.now = now;
    Track& track = tracks_[member.member.life];
    if (source == track.alias) {
        return true;
    }
    const bool is_news = std::exchange(track.new_address, source) != source;
    track.new_address_is_claimed = false;
    if (track.inquiry && is_news && track.inquiry->rescue_after && !track.inquiry->hurried) {
        // A search that has found nothing has slowed down, and this is the answer to it.
        track.inquiry->hurried = true;
        track.inquiry->round_length = {};
        deadline_ = track.inquiry->round_ends = now;
    } else if (track.last_inquiry <= now - least_rest) {
        inquire(member);
    }
    return false;
}

void Router::on_member_changed(Time now, const Member& member) {
    mesh_.now = now;
    swim_.whereabouts().on_member_changed(member);
    if (member.state == MemberState::Alive) {
        return;
    }
    for (auto& [life, track] : tracks_) {
        track.second_path.drop(member.life);
        const Entry* const entry = mesh_.table.find(life);
        if (entry == nullptr || track.via.empty()) {
            continue;
        }
        if (member.live()) {
            if (track.via.contains(member.life) && entry->path.recovery() != nullptr) {
                rescue(*entry, 2, false); // A side that sends only acks has no other warning.
            }
        } else if (track.via.contains(member.life) || life == member.life) {
            end_inquiry(life, track);
            set_route(*entry, track, {.reason = RouteReason::Withdrawn});
            if (entry->member.live()) {
                rescue(*entry, 1, true);
            }
        }
    }
}

void Router::on_forgotten(Time now, Life member) {
    mesh_.now = now;
    searcher_.forget(member);
    if (const auto found = tracks_.find(member); found != tracks_.end()) {
        relayed_ -= found->second.via.empty() ? 0 : 1;
        end_inquiry(member, found->second);
        tracks_.erase(found);
    }
    on_member_changed(now, {.state = MemberState::Dead, .life = member});
}

void Router::on_traffic(Time now, Life member, const detail::Path& path, unsigned timeouts) {
    const detail::Recovery* const recovery = path.recovery();
    const double loss = recovery != nullptr ? recovery->loss.rate() : 0.0;
    if (recovery != nullptr) {
        delays_.note_queue(*recovery);
    }
    const bool is_near = recovery == nullptr || recovery->rtt.least() < poor_rtt;
    if (tracks_.empty() && ((timeouts == 0 && loss <= 0.0 && is_near) || mesh_.table.size() < 3)) {
        return;
    }
    const Entry* const entry = mesh_.table.find(member);
    if (entry == nullptr) {
        return;
    }
    mesh_.now = now;
    if (timeouts > 0) {
        on_silence(*entry, timeouts, loss);
    }
    if (recovery == nullptr || path.last_ack() < now - check_interval) {
        return;
    }
    if (recovery->loss.bursty() || find(member) != nullptr) {
        Track& track = tracks_[member];
        track.second_path.on_loss(now, recovery->loss);
        if (wants_copies(track)) {
            inquire(*entry);
        }
    }
    if (is_poor(*entry, *recovery)) {
        review(*entry, loss >= poor_loss ? Inquiry::rounds_to_see_loss : 1);
    }
    if (!via(member).empty() || !copy_relays(member).empty()) {
        check(*entry);
    }
}

bool Router::awaits_welcome(Time now, Life member, std::optional<Time> dialling_since) const {
    const Entry* const entry = mesh_.table.find(member);
    return entry != nullptr && !likely_needs_relay(*entry) &&
           dialling_since > now - std::min(2 * swim_.round_trip(*entry), longest_handshake);
}

/// One of the two directions goes through relays, so the other deserves a look.
void Router::on_relayed_traffic(Time now, Life member, const Via& back) {
    if (const Entry* const entry = mesh_.table.find(member)) {
        mesh_.now = now;
        Track& track = tracks_[member];
        if (direct_way_is_unproven(*entry) && is_usable(back, member)) {
            // Nothing speaks for the direct way, and the member has had to leave it.
            end_inquiry(member, track);
            const Duration rtt = delays_.idle_round_trip(*entry) * (1 + std::ssize(back.lives()));
            set_route(*entry, track, {{back}, rtt, RouteReason::Silence});
        }
        if (std::exchange(track.back, back) == track.via && back != track.via &&
            !track.via.empty()) {
            // The member has left the relays that this node still uses.
            track.hint = back;
            rescue(*entry, 1, false);
            if (track.inquiry && !track.inquiry->survey.has_tried({back})) {
                deadline_ = track.inquiry->round_ends = now;
            }
        }
        if (track.inquiry && track.inquiry->rescue_after && !track.inquiry->tells_member) {
            // The member's silence was no fade, and its data will stall until acks get back.
            track.inquiry->rescue_after = 1;
        }
        review(*entry, 1);
        if (!via(member).empty()) {
            check(*entry);
        }
    }
}

/// Where loss is common, or comes in fades, silence has to last longer to mean anything.
void Router::on_silence(const Entry& member, unsigned timeouts, double loss) {
    const Track* track = find(member.member.life);
    const bool cried_wolf =
        track != nullptr && track->last_false_alarm > mesh_.now - false_alarms_count_for;
    const bool fades = track != nullptr && track->second_path.sees_fades();
    const unsigned doubt = fades || loss >= poor_loss ? 1 : 0;
    const unsigned missed = timeouts + (track != nullptr ? track->indirect_answers : 0);
    if (missed > doubt + (loss > light_loss ? 1 : 0) + (cried_wolf ? track->false_alarms : 0)) {
        const bool is_new = track == nullptr || !track->inquiry;
        rescue(member, 1 + doubt, true);
        track = find(member.member.life);
        if (Inquiry* const inquiry = track != nullptr ? track->inquiry.get() : nullptr) {
            inquiry->holds_messages = true;
            if (is_new && missed == 1) {
                allow_for_jitter(member, *inquiry);
            }
        }
    }
}

/// An ack that is a little late makes a timeout too, and must not cost a healthy mesh any scouts.
void Router::allow_for_jitter(const Entry& member, Inquiry& inquiry) {
    inquiry.round_ends = mesh_.now + delays_.idle_round_trip(member) / 2;
    inquiry.awaits_ack = true;
    note_deadline();
}

bool Router::wants_copies(const Track& track) const {
    return settings_.redundancy > 0 && track.via.empty() &&
           track.second_path.wants_relays(mesh_.now);
}

bool Router::is_poor(const Entry& member, const detail::Recovery& recovery) const {
    // A relay is no quicker than the way to it, so only a member that is unusually far is in doubt.
    const Duration rtt = recovery.rtt.least();
    return recovery.loss.rate() >= poor_loss || !via(member.member.life).empty() ||
           (rtt >= poor_rtt && rtt > 3 * swim_.shortest_round_trip());
}

/// Nothing is heard from the member, or it hears nothing: takes the first way that works.
void Router::rescue(const Entry& member, unsigned after, bool tells_member) {
    if (mesh_.table.size() < 3 && find(member.member.life) == nullptr) {
        return;
    }
    if ((tells_member || delays_.sees_queue()) &&
        member.path.last_ack() >
            mesh_.now - delays_.answer_time(member, find(member.member.life))) {
        return;
    }
    Track& track = tracks_[member.member.life];
    if (delays_.queue_explains_silence(member, track)) {
        return;
    }
    const bool may_search = track.search.allows(mesh_.now);
    const bool has_lead =
        !track.hint.empty() || track.alias || member.member.gateway != 0 || track.new_address;
    const bool rested = track.last_inquiry <= mesh_.now - least_rest;
    if (!track.inquiry &&
        (!(may_search || has_lead) || !(rested || (tells_member && may_search)))) {
        return;
    }
    Inquiry* const inquiry = inquire(member);
    if (inquiry == nullptr) {
        return;
    }
    if (!inquiry->rescue_after && inquiry->survey.silent_rounds() == 0) {
        deadline_ = inquiry->round_ends = mesh_.now;
        inquiry->least_rounds = std::max(inquiry->least_rounds, inquiry->survey.rounds() + 1);
    } else if (const Duration usual = usual_round(member, inquiry->survey);
               inquiry->round_length > 2 * usual + least_rest && !delays_.sees_queue()) {
        // It began behind a queue that has gone.
        inquiry->round_length = usual;
        inquiry->round_ends = std::max(mesh_.now, inquiry->round_began + usual);
        note_deadline();
    }
    after = likely_needs_relay(member) ? 1 : after;
    inquiry->rescue_after = std::min(inquiry->rescue_after.value_or(after), after);
    inquiry->tells_member |= tells_member;
    inquiry->may_search = may_search;
}

/// The route works, but another may be better.
void Router::review(const Entry& member, unsigned least_rounds) {
    if (!tracks_[member.member.life].review.allows(mesh_.now)) {
        return;
    }
    if (Inquiry* const inquiry = inquire(member)) {
        inquiry->thorough = true;
        inquiry->least_rounds = std::max(inquiry->least_rounds, least_rounds);
    }
}

/// Tries only the route in use and the direct way.
void Router::check(const Entry& member) {
    const Track& track = tracks_[member.member.life];
    // A route that has only just been left may have had no more than a long fade.
    const bool is_new = track.changed > mesh_.now - check_interval;
    if (track.last_inquiry <= mesh_.now - (is_new ? least_rest : check_interval)) {
        inquire(member);
    }
}

} // namespace taut::routing
