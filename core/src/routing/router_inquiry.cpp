#include "routing/router.h"

namespace taut::routing {
namespace {

using namespace std::chrono_literals;

/// Bounds the burst when half of a large mesh vanishes at once.
constexpr std::size_t most_inquiries = 32;

constexpr Duration shortest_round = 25ms;
constexpr Duration longest_stretch = 200ms;
constexpr Duration most_added_delay = 500ms; // That a new route is assumed to have.

/// Rounds in which no way answers, before the member counts as out of reach.
constexpr unsigned rounds_of_search = 7;

/// Silent rounds that condemn a route when nothing else has cast doubt on it.
constexpr unsigned rounds_of_silence = 3;

/// An address that has not answered gets no more scouts than this.
constexpr int scouts_to_a_new_address = 3;

constexpr std::size_t relays_tried_at_once = 4;
constexpr std::size_t relays_measured = 2;
constexpr unsigned most_false_alarms = 2;
constexpr unsigned address_reminders = 3;

/// Loss takes longer to see than silence does, so it takes longer to be sure that it has ended.
constexpr unsigned patience_after_loss = 32;

/// A route that is left again this soon after a return was not really working.
constexpr Duration relapse_within = 30s;

/// Long rounds would make a member wait minutes for its direct way.
unsigned rounds_of_patience(const Track& track) {
    constexpr Duration long_enough = 12s;
    const auto in_that_time = long_enough / std::max(track.inquiry->round_length, shortest_round);
    return std::min(track.patience,
                    std::max(2 * Track::least_patience, static_cast<unsigned>(in_that_time)));
}

} // namespace

Inquiry* Router::inquire(const Entry& member) {
    Track& track = tracks_[member.member.life];
    if (!track.inquiry && inquiries_.size() < most_inquiries &&
        member.member.state != MemberState::Left && !mesh_.presence.ended()) {
        const detail::Recovery* const recovery = member.path.recovery();
        const auto rtt = recovery != nullptr ? std::optional(recovery->rtt.least()) : std::nullopt;
        track.inquiry = std::make_unique<Inquiry>(
            Inquiry{Survey({track.via}, draw_tag(), rtt), mesh_.now, mesh_.now, mesh_.now});
        inquiries_.push_back(member.member.life);
        deadline_ = mesh_.now;
    } else if (track.inquiry) {
        track.inquiry->awaits_ack = false; // There is another reason for it.
    }
    return track.inquiry.get();
}

void Router::end_inquiry(Life member, Track& track) {
    if (track.inquiry) {
        track.inquiry.reset();
        track.last_inquiry = mesh_.now;
        std::erase(inquiries_, member);
        note_deadline();
    }
}

void Router::note_deadline() {
    deadline_ = detail::never;
    for (const Life life : inquiries_) {
        deadline_ = detail::earlier(deadline_, tracks_.at(life).inquiry->round_ends);
    }
}

void Router::tick(Time now) {
    if (deadline_ > now) {
        return;
    }
    mesh_.now = now;
    std::vector<Life> sought;
    bool search_due = false;
    for (const Life life : std::vector(inquiries_)) {
        Track& track = tracks_.at(life);
        const Entry* const member = mesh_.table.find(life);
        const bool due = track.inquiry->round_ends <= now;
        if (member == nullptr || mesh_.presence.ended()) {
            end_inquiry(life, track);
        } else if (due) {
            end_round(*member, track);
        }
        const Inquiry* const inquiry = track.inquiry.get();
        if (inquiry != nullptr && inquiry->may_search && inquiry->survey.silent_rounds() > 1 &&
            !inquiry->survey.rescuer()) {
            sought.push_back(life);
            search_due |= inquiry->round_began == now;
        }
    }
    // A round has been allowed. If its scouts could use up the allowance, no search would ever go.
    if (search_due && searcher_.mesh_is_small()) {
        const std::uint64_t sent_before = mesh_.stats.routing_bytes_sent;
        searcher_.search(sought);
        allowance_.spend(mesh_.stats.routing_bytes_sent - sent_before);
    }
    note_deadline();
}

bool Router::is_usable(const Via& via, Life member) const {
    const auto can_relay = [&](Life life) {
        const Entry* const relay = mesh_.table.find(life);
        return relay != nullptr && life != member && relay != &mesh_.table.self() &&
               relay->member.live() && relay->member.relays;
    };
    return std::ranges::all_of(via.lives(), can_relay) &&
           (via.size() <= 1 || searcher_.mesh_is_small());
}

void Router::add_candidates(const Entry& member, Track& track) {
    Inquiry& inquiry = *track.inquiry;
    Survey& survey = inquiry.survey;
    const auto add = [&](const Way& way) {
        if (is_usable(way.via, member.member.life) && way.address != member.member.endpoint) {
            survey.add(way, draw_tag());
        }
    };
    add({});
    add({.address = track.new_address});
    if (!inquiry.rescue_after && !inquiry.thorough && !wants_copies(track) &&
        survey.silent_rounds() < 2) {
        return;
    }
    add({.address = track.alias});
    add({.address = track.inside});
    if (const Life gateway = member.member.gateway; gateway != 0) {
        Via through = via(gateway);
        if (through.size() < wire::max_relays) {
            through.push_back(gateway);
            add({through});
        }
        const Entry* const far = mesh_.table.find(gateway);
        const Life own = mesh_.self().gateway;
        if (far != nullptr && own != 0 && own != gateway && direct_way_is_unproven(*far)) {
            Via both(own);
            both.push_back(gateway);
            add({both});
        }
    }
    add({track.hint});
    add({last_found_});
    const auto is_relayed = [](const Survey::Candidate& one) { return !one.way.via.empty(); };
    const bool has_tried_relays =
        survey.rounds() > 0 &&
        std::ranges::any_of(std::span(survey.candidates()).subspan(1), is_relayed);
    // A small mesh is searched instead.
    if (!has_tried_relays || (inquiry.may_search && !searcher_.mesh_is_small() &&
                              survey.silent_rounds() > 0 && !survey.rescuer())) {
        survey.retire_silent();
        add_relays(member, survey);
    }
}

/// The neighbour that was heard last, which may be the only one left, and others at random.
void Router::add_relays(const Entry& member, Survey& survey) {
    std::vector<const Entry*> neighbours;
    for (const Entry* entry : mesh_.table.live()) {
        const Member& relay = entry->member;
        if (entry != &member && relay.state == MemberState::Alive && relay.relays &&
            via(relay.life).empty()) {
            neighbours.push_back(entry);
        }
    }
    for (std::size_t added = 0; added < relays_tried_at_once && !neighbours.empty(); ++added) {
        const auto chosen =
            added == 0 ? std::ranges::max_element(neighbours, {}, &Entry::heard_directly)
                       : neighbours.begin() +
                             static_cast<std::ptrdiff_t>(dice_.random() % neighbours.size());
        survey.add({Via((*chosen)->member.life)}, draw_tag());
        neighbours.erase(chosen);
    }
}

/// Another way may take twice as long as the present one, or longer if one has been seen to.
Duration Router::usual_round(const Entry& member, const Survey& survey) const {
    const Duration usual = std::max({shortest_round, delays_.idle_round_trip(member) * 9 / 4,
                                     delays_.answer_time(member, find(member.member.life))});
    return std::clamp(survey.slowest_rtt() * 5 / 4, usual, 2 * usual + longest_stretch);
}

/// Neither searches for members that are gone nor the hope of a better way may keep a node from a
/// member that it hears, or that its messages wait for.
Allowance::Need Router::need_of(const Entry& member, const Track& track) const {
    const Inquiry& inquiry = *track.inquiry;
    if (!inquiry.rescue_after) {
        const bool is_in_doubt = track.new_address || inquiry.survey.silent_rounds() > 0;
        return is_in_doubt ? Allowance::Need::Usual : Allowance::Need::Optional;
    }
    if (track.via.empty() || member.heard_directly < inquiry.began) {
        return Allowance::Need::Usual;
    }
    if (!delays_.is_short_of_room()) {
        return Allowance::Need::Promising;
    }
    return inquiry.holds_messages ? Allowance::Need::Pressing : Allowance::Need::Usual;
}

void Router::begin_round(const Entry& member, Track& track) {
    Inquiry& inquiry = *track.inquiry;
    Survey& survey = inquiry.survey;
    const Allowance::Need need = need_of(member, track);
    if (!allowance_.allows(mesh_.now, mesh_.cluster_size(), need) ||
        delays_.is_backlogged(member)) {
        inquiry.round_ends = mesh_.now + 2 * Allowance::tick;
        return;
    }
    const std::uint64_t sent_before = mesh_.stats.routing_bytes_sent;
    if (survey.rounds() >= rounds_of_silence && survey.silent_rounds() == 0) {
        survey.keep_best(relays_measured);
    }
    add_candidates(member, track);
    const std::uint64_t stamp = post_.next_stamp();
    survey.begin_round(stamp);
    const bool is_deaf = inquiry.tells_member && member.path.last_ack() < inquiry.round_began;
    const auto urgent = static_cast<std::uint8_t>(is_deaf ? inquiry.rescue_after.value_or(0) : 0);
    for (const Survey::Candidate& candidate : survey.candidates()) {
        const bool given_up = candidate.way.address && candidate.arrived == 0 &&
                              std::popcount(candidate.sent) > scouts_to_a_new_address;
        if (candidate.active && !given_up) {
            post_.send(
                member, candidate.way, stamp,
                wire::Scout{candidate.slot, candidate.tag, urgent, swim_.whereabouts().inside()});
        }
    }
    allowance_.spend(mesh_.stats.routing_bytes_sent - sent_before);
    // While no way answers, they may take any longer.
    const bool waits_longer = survey.rounds() > 2 && !survey.any_answered();
    // Behind a queue they may only be late, and quicker rounds would add to it.
    const Duration stretched = delays_.sees_queue()
                                   ? inquiry.round_length * 3 / 2
                                   : std::min(inquiry.round_length * 3 / 2, longest_stretch);
    inquiry.round_length =
        std::max(usual_round(member, survey), waits_longer ? stretched : Duration{});
    inquiry.round_began = mesh_.now;
    inquiry.round_ends = mesh_.now + inquiry.round_length;
}

void Router::end_round(const Entry& member, Track& track) {
    Inquiry& inquiry = *track.inquiry;
    const Survey& survey = inquiry.survey;
    if (survey.rounds() == 0) {
        const bool is_needless = inquiry.awaits_ack && member.path.last_ack() >= inquiry.began;
        return is_needless ? end_inquiry(member.member.life, track) : begin_round(member, track);
    }
    if (try_rescue(member, track)) {
        return;
    }
    if (const auto better = survey.improvement(rounds_of_patience(track))) {
        return adopt(member, track, *better);
    }
    if (inquiry.rescue_after && survey.may_lose_less() && track.review.allows(mesh_.now)) {
        inquiry.thorough = true;
        inquiry.least_rounds = std::max(inquiry.least_rounds, Inquiry::rounds_to_see_loss);
    }
    if (survey.rounds() < Survey::most_rounds && goes_on(track)) {
        begin_round(member, track);
    } else {
        conclude(member, track);
    }
}

bool Router::goes_on(const Track& track) const {
    const Inquiry& inquiry = *track.inquiry;
    const Survey& survey = inquiry.survey;
    if (const unsigned silent = survey.silent_rounds(); silent > 0) {
        if (track.new_address && !survey.has_tried({.address = track.new_address}) &&
            silent <= rounds_of_search) {
            return true;
        }
        const bool last_try = inquiry.rescue_after && !inquiry.may_search && !survey.rescuer();
        return silent < (inquiry.may_search ? rounds_of_search
                         : last_try         ? 2
                                            : rounds_of_silence + 1);
    }
    const unsigned least = wants_copies(track) ? 3 : 1;
    return survey.rounds() < std::max(inquiry.least_rounds, least) || survey.may_be_quicker() ||
           (inquiry.thorough && survey.may_lose_less());
}

bool Router::try_rescue(const Entry& member, Track& track) {
    const Inquiry& inquiry = *track.inquiry;
    const unsigned needed = inquiry.rescue_after.value_or(rounds_of_silence);
    if (inquiry.survey.silent_rounds() < needed) {
        return false;
    }
    // Scouts can be unlucky, and an ack shows that data did get there meanwhile.
    const std::uint64_t since = std::min(inquiry.survey.stamp_of_last(needed), post_.clock());
    if (member.path.last_ack() >= mesh_.now - std::chrono::microseconds(post_.clock() - since)) {
        return false;
    }
    const std::optional<Survey::Choice> choice = inquiry.survey.rescuer();
    if (choice) {
        adopt(member, track, *choice);
    }
    return choice.has_value();
}

/// No better way was found.
void Router::conclude(const Entry& member, Track& track) {
    const Time now = mesh_.now;
    const Inquiry& inquiry = *track.inquiry;
    const Survey& survey = inquiry.survey;
    const bool works = survey.present().arrived != 0 || member.path.last_ack() >= inquiry.began;
    // With no direct link to fall back on, a relay that was only full is still the best hope.
    const bool abandons =
        !works && inquiry.may_search && !track.via.empty() && track.had_direct_way;
    if (works) {
        track.search = {};
    } else if (inquiry.may_search) {
        track.search.wait(now);
        track.given_up = now;
    }
    if (works && inquiry.tells_member) {
        const bool lately = track.last_false_alarm > now - relapse_within;
        track.false_alarms = std::min(lately ? track.false_alarms + 1 : 0, most_false_alarms);
        last_false_alarm_ = track.last_false_alarm = now;
    }
    if (inquiry.thorough) {
        track.review.wait(now);
    }
    if (track.via.empty()) {
        track.direct_works = works;
    } else if (survey.direct_way_falters()) {
        track.patience = std::max(track.patience, patience_after_loss);
    }
    if (wants_copies(track)) {
        track.second_path.choose(now, survey.backups(), settings_.redundancy);
    }
    if (works) {
        track.new_address.reset();
    }
    end_inquiry(member.member.life, track);
    if (abandons) {
        set_route(member, track, {.reason = RouteReason::Withdrawn});
    }
}

void Router::adopt(const Entry& member, Track& track, Survey::Choice choice) {
    if (!is_usable(choice.way.via, member.member.life)) {
        return end_inquiry(member.member.life, track); // A relay has gone since it answered.
    }
    // The one report may have lain unread through a pause, and all timeouts start from it.
    choice.rtt = std::min(choice.rtt, most_added_delay + 4 * delays_.idle_round_trip(member));
    // The report came by the quickest way back, but acks keep to the member's own route.
    if (const detail::Recovery* const recovery = member.path.recovery();
        recovery != nullptr && choice.reason == RouteReason::Delay) {
        choice.rtt = std::max(choice.rtt, recovery->rtt.smoothed() / 2);
    }
    const Time now = mesh_.now;
    const Life life = member.member.life;
    const Via& via = choice.way.via;
    if (via.size() < track.via.size()) {
        track.returned = now;
    } else if (track.via.empty()) {
        const unsigned first =
            choice.reason == RouteReason::Loss ? patience_after_loss : Track::least_patience;
        const unsigned again = track.returned > now - relapse_within ? 2 * track.patience : 0;
        track.patience = std::clamp(again, first, Survey::most_rounds);
    }
    track.abandoned.reset();
    if (choice.reason == RouteReason::Silence) {
        track.abandoned = {track.via, track.inquiry->survey.present().tag};
    }
    end_inquiry(life, track);
    track.search = {};
    track.review = {};
    track.review.wait(now);
    if (choice.way.address) {
        swim_.move(life, *choice.way.address);
        swim_.tell_address(life);
        track.reminders = address_reminders;
        track.alias.reset();
    } else if (!via.empty() && track.new_address && track.new_address_is_claimed) {
        swim_.move(life, *track.new_address);
    }
    if (track.new_address == member.member.endpoint) {
        track.new_address.reset();
    }
    set_route(member, track, choice);
    swim_.on_route_found(life, choice.rtt);
}

void Router::set_route(const Entry& member, Track& track, const Survey::Choice& choice) {
    const Via& via = choice.way.via;
    track.had_direct_way |= track.via.empty() && member.path.last_answer >= track.changed;
    relayed_ += via.empty() ? 0 : 1;
    if (!track.via.empty()) {
        --relayed_;
        track.hint = track.via;
    }
    track.via = via;
    if (choice.reason != RouteReason::Withdrawn) {
        track.given_up.reset();
    }
    mesh_.table.find(member.member.life)->relayed = !via.empty();
    track.changed = mesh_.now;
    track.idle_check = {};
    track.direct_works = via.empty() && choice.reason != RouteReason::Withdrawn;
    track.second_path.on_route_changed();
    last_found_ = via.empty() ? last_found_ : via;
    // One cut link is the business of its two ends. More suggest that this node is hard to reach.
    swim_.whereabouts().set_hard_to_reach(relayed_ > 1, via.empty() ? 0 : via.front());

    const bool failed =
        choice.reason != RouteReason::Shorter && choice.reason != RouteReason::Delay;
    const bool measured = choice.reason != RouteReason::Withdrawn;
    changes_.push_back(
        {member.member.life, measured ? choice.rtt : swim_.round_trip(member), failed});
    ++mesh_.stats.route_changes;
    event::RouteChanged event{.member = member.member.name, .reason = choice.reason};
    for (std::size_t i = 0; i < via.size(); ++i) {
        const Entry* const relay = mesh_.table.find(via.lives()[i]);
        event.via.at(i) = relay != nullptr ? std::string_view(relay->member.name) : "?";
    }
    mesh_.report(event);
}

} // namespace taut::routing
