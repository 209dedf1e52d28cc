#include "routing/router.h"

namespace taut::routing {
namespace {

constexpr std::size_t rounds_remembered = 16;

/// A way that answers late twice in this time has become slower, and was not just held up.
constexpr Duration late_again_within = std::chrono::seconds(2);

constexpr Duration least_shortened_round = std::chrono::milliseconds(300);

// What a prompt answer earns, in bytes. Most of a round or a search goes unanswered.
constexpr std::int64_t refund_for_report = 300;
constexpr std::int64_t refund_for_roll_call = 40;
constexpr std::int64_t refund_for_route = 4000;

/// Notes a scout, and gives the slots of its round that have come. Nothing if it is a repeat, or
/// too old to tell.
std::optional<std::uint8_t> note_scout(std::vector<Track::Round>& rounds, std::uint64_t stamp,
                                       std::uint8_t slot) {
    auto round = std::ranges::lower_bound(rounds, stamp, {}, &Track::Round::stamp);
    if (round == rounds.end() || round->stamp != stamp) {
        if (round == rounds.begin() && rounds.size() == rounds_remembered) {
            return std::nullopt;
        }
        round = rounds.insert(round, {stamp});
    }
    const std::uint8_t before = round->arrived;
    const std::uint8_t arrived = round->arrived |= static_cast<std::uint8_t>(1U << slot);
    if (rounds.size() > rounds_remembered) {
        rounds.erase(rounds.begin());
    }
    return arrived != before ? std::optional(arrived) : std::nullopt;
}

} // namespace

bool Router::receive(Time now, const wire::RoutingPacket& packet, const Endpoint& source,
                     const Via& back) {
    mesh_.now = now;
    const Entry* const sender = mesh_.table.find(packet.from);
    if (packet.to != mesh_.self().life || sender == nullptr || sender == &mesh_.table.self() ||
        mesh_.presence.ended()) {
        return false;
    }
    delays_.note_cap();
    const bool strays = back.empty() && source != sender->member.endpoint;
    const Way way_back{back, strays ? std::optional(source) : std::nullopt};
    if (const auto* scout = std::get_if<wire::Scout>(&packet.content)) {
        return on_scout(*sender, packet.stamp, *scout, way_back);
    }
    if (const auto* report = std::get_if<wire::Report>(&packet.content)) {
        return on_report(*sender, packet.stamp, *report, way_back);
    }
    if (const auto* search = std::get_if<wire::Search>(&packet.content)) {
        if (back.empty() && check_source(now, *sender, source)) {
            on_search(*sender, *search);
        }
        return true;
    }
    const auto& found = std::get<wire::Found>(packet.content);
    if (const auto rtt = searcher_.on_found(packet.from, found)) {
        allowance_.refund(!delays_.is_prompt(*rtt) ? 0
                          : found.via.empty()      ? refund_for_roll_call
                                                   : refund_for_route);
        vouch(*sender, found.via, found.id, *rtt);
    }
    return true;
}

bool Router::on_scout(const Entry& sender, std::uint64_t round, const wire::Scout& scout,
                      const Way& back) {
    Track& track = tracks_[sender.member.life];
    const auto arrived = note_scout(track.rounds_seen, round, scout.slot);
    if (!arrived) {
        return false;
    }
    const wire::Report report{round, scout.slot, scout.tag, *arrived, track.rescued};
    answer(sender, back, report, std::has_single_bit(*arrived) || back.address);
    if (std::has_single_bit(*arrived) && track.inquiry && !delays_.is_short_of_room()) {
        answer_on_trial_ways(sender, track.inquiry->survey, back, report);
    }
    track.inside = scout.inside;
    if (back.address) {
        check_source(mesh_.now, sender, *back.address);
    } else if (!back.via.empty() && std::has_single_bit(*arrived) && back.via != track.via) {
        track.hint = back.via;
    }
    if (scout.urgent > 0) {
        rescue(sender, 2 * std::min<unsigned>(scout.urgent, 3), false);
    }
    return true;
}

/// Either way may be the one that is broken, so it takes both. The member's silence may be this
/// node's own queue, though, and then answers are rationed, and half is kept for the first of each.
void Router::answer(const Entry& member, const Way& back, const Post::Content& content,
                    bool is_first) {
    if (delays_.is_backlogged(member)) {
        return;
    }
    const bool rationed = delays_.is_short_of_room();
    const auto need = is_first ? Allowance::Need::Usual : Allowance::Need::CanWait;
    if (rationed && !allowance_.allows(mesh_.now, mesh_.cluster_size(), need)) {
        return;
    }
    const std::uint64_t sent_before = mesh_.stats.routing_bytes_sent;
    post_.send(member, back, post_.clock(), content);
    if (const Way own{via(member.member.life)}; own != back && !(rationed && own.via.empty())) {
        post_.send(member, own, post_.clock(), content);
    }
    allowance_.spend(rationed ? mesh_.stats.routing_bytes_sent - sent_before : 0);
}

/// Where links work one way, both ends' scouts may arrive while neither knows a way for a report.
void Router::answer_on_trial_ways(const Entry& member, const Survey& survey, const Way& back,
                                  const wire::Report& report) {
    if (survey.rounds() < 2 || survey.any_answered()) {
        return;
    }
    for (const Survey::Candidate& one : std::span(survey.candidates()).subspan(1)) {
        if (one.active && !one.way.address && one.way != back) {
            post_.send(member, one.way, post_.clock(), report);
        }
    }
}

bool Router::on_report(const Entry& sender, std::uint64_t arrival, const wire::Report& report,
                       const Way& back) {
    const auto found = tracks_.find(sender.member.life);
    if (found == tracks_.end()) {
        return false;
    }
    Track& track = found->second;
    if (track.abandoned && track.abandoned->tag == report.tag) {
        on_late_report(sender, track, report);
    }
    if (!track.inquiry) {
        return true; // An earlier report has settled it.
    }
    Inquiry& inquiry = *track.inquiry;
    const Survey::Candidate* const candidate =
        inquiry.survey.on_report(report, arrival, std::max(post_.clock(), report.round));
    if (candidate == nullptr) {
        return true;
    }
    if (back.address) {
        track.alias = back.address;
    }
    const std::chrono::microseconds age(post_.clock() - std::min(report.round, post_.clock()));
    allowance_.refund(delays_.is_prompt(age) ? refund_for_report : 0);
    cut_round_short(track, age);
    track.second_path.on_rescued(mesh_.now, report.rescued);
    // The present way gets its usual time, or a quicker relay would win whenever a packet is lost.
    if (inquiry.rescue_after && track.via.empty() &&
        (mesh_.now >= inquiry.round_began + inquiry.round_length / 2 ||
         likely_needs_relay(sender))) {
        try_rescue(sender, track);
    }
    return true;
}

/// The round's length may date from a time of long delays. It need not last beyond the answers that
/// it is for, nor wait for a silent way several times as long as another has taken.
void Router::cut_round_short(Track& track, Duration answer_took) {
    Inquiry& inquiry = *track.inquiry;
    if (delays_.is_short_of_room()) {
        return;
    }
    Duration enough = inquiry.round_length;
    if (inquiry.survey.silent_rounds() == 0) {
        if (!track.via.empty() && inquiry.survey.direct_way_has_answered()) {
            enough = std::max(inquiry.survey.slowest_rtt() * 9 / 4, least_shortened_round);
        }
    } else if (inquiry.rescue_after) {
        // A way that has answered late gets twice that time, over all the rounds.
        const Duration lateness = delays_.has_been_late(track) ? track.lateness : Duration{};
        enough =
            3 * answer_took + std::max(least_shortened_round, 2 * lateness / *inquiry.rescue_after);
    }
    inquiry.round_ends =
        std::min(inquiry.round_ends, std::max(inquiry.round_began + enough, mesh_.now));
    note_deadline();
}

void Router::on_late_report(const Entry& sender, Track& track, const wire::Report& report) {
    const Via via = std::exchange(track.abandoned, std::nullopt).value().via;
    const Duration rtt =
        std::chrono::microseconds(post_.clock() - std::min(report.round, post_.clock()));
    track.lateness = std::min(rtt, Track::most_lateness);
    const bool has_slowed =
        std::exchange(track.was_late, mesh_.now) > mesh_.now - late_again_within;
    if (via.size() < track.via.size() && is_usable(via, sender.member.life)) {
        end_inquiry(sender.member.life, track);
        set_route(sender, track, {{via}, track.lateness, RouteReason::Shorter});
        if (has_slowed) {
            swim_.on_route_found(sender.member.life, track.lateness);
        }
    }
}

void Router::on_search(const Entry& sender, const wire::Search& search) {
    if (!searcher_.on_search(sender, search)) {
        return;
    }
    const Entry& origin = *mesh_.table.find(search.trail.origin);
    const Via back = search.trail.via.reversed();
    answer(origin, {back}, wire::Found{search.id, search.trail.via}, back.empty());
    for (const wire::Trail& trail : search.seen) {
        if (trail.origin == mesh_.self().life) {
            vouch(origin, trail.via, post_.clock(),
                  delays_.idle_round_trip(origin) * (1 + std::ssize(trail.via.lives())));
        }
    }
    if (!back.empty()) {
        // Where links work one way, neither finds the other unless both are searching.
        Track& track = tracks_[origin.member.life];
        track.hint = back;
        track.search = {};
        rescue(origin, 2, false);
    }
}

/// A search of this node's has reached the member by `via`.
void Router::vouch(const Entry& member, const Via& via, std::uint64_t stamp, Duration rtt) {
    const auto found = tracks_.find(member.member.life);
    if (found == tracks_.end() || !found->second.inquiry || !is_usable(via, member.member.life)) {
        return;
    }
    Track& track = found->second;
    if (track.inquiry->may_search && track.inquiry->survey.silent_rounds() > 1) {
        track.inquiry->survey.vouch({via}, draw_tag(), stamp, rtt);
        try_rescue(member, track);
    }
}

} // namespace taut::routing
