#pragma once

#include "base/context.h"
#include "routing/allowance.h"
#include "routing/delays.h"
#include "routing/searcher.h"
#include "routing/track.h"
#include "swim/swim.h"

namespace taut::routing {

/// Chooses the way to each member. All are direct until one gives trouble, so a healthy mesh has
/// no state here and sends nothing.
///
/// router.cpp says when to survey, router_inquiry.cpp runs the surveys and acts on them, and
/// router_receive.cpp has the packets.
class Router {
public:
    Router(membership::Swim& swim, const detail::Settings& settings, detail::RandomSource& dice,
           const Relay& relay)
        : swim_(swim), mesh_(swim.context()), settings_(settings), dice_(dice),
          searcher_(mesh_, post_, relay), delays_(swim, relay) {}

    Via via(Life member) const {
        const Track* const track = find(member);
        return track != nullptr ? track->via : Via{};
    }

    /// The way for an answer to what came by the reverse of `back`.
    Via via(Life member, const Via& back) const;

    /// The member that sends from there, but is reached only through relays. Zero if there is none.
    Life relayed_member_at(const Endpoint& source) const;

    std::span<const Life> copy_relays(Life member) const {
        const Track* const track = find(member);
        return track != nullptr ? track->second_path.relays() : std::span<const Life>();
    }

    /// Takes what membership has noticed since the last call.
    void read_signs() {
        if (!mesh_.signs.empty()) {
            take_signs();
        }
    }
    void on_member_changed(Time now, const Member& member);
    void on_forgotten(Time now, Life member);

    /// The connection to a member is in use. `timeouts` is zero unless there has just been another.
    void on_traffic(Time now, Life member, const detail::Path& path, unsigned timeouts);

    /// Hellos are repeated before a far member can have answered the first, which is no silence.
    bool awaits_welcome(Time now, Life member, std::optional<Time> dialling_since) const;

    void on_relayed_traffic(Time now, Life member, const Via& back);
    void on_copy_was_new(Life member) {
        if (const auto found = tracks_.find(member); found != tracks_.end()) {
            ++found->second.rescued;
        }
    }

    /// Whether a datagram from there can be the member's. If not, it may have moved: this finds
    /// out.
    bool check_source(Time now, const Entry& member, const Endpoint& source);

    /// `back` is the reverse of the way that it came. False if it is refused.
    bool receive(Time now, const wire::RoutingPacket& packet, const Endpoint& source,
                 const Via& back);

    void tick(Time now);
    Time deadline() const { return deadline_; }

    Post& post() { return post_; }
    bool has_work() const { return !post_.empty() || !changes_.empty() || !mesh_.signs.empty(); }

    /// What the member's connection must be told.
    struct Change {
        Life member = 0;
        Duration rtt{};
        bool old_route_failed = false;
    };
    std::optional<Change> take_change() {
        return changes_.empty() ? std::nullopt : std::optional(changes_.pop_front());
    }

private:
    const Track* find(Life member) const {
        const auto found = tracks_.find(member);
        return found == tracks_.end() ? nullptr : &found->second;
    }

    void take_signs();
    void on_sign(const Entry& member, const membership::Sign& sign);
    void on_other_source(const Entry& member, const Endpoint& source);
    void on_ping_missed(const Entry& member, unsigned misses, bool was_alive);
    bool pings_are_lossy() const;
    bool direct_way_is_unproven(const Entry& member) const;
    bool likely_needs_relay(const Entry& member) const;
    void on_probe_answered(const Entry& member, Life helper);
    void on_address_claimed(const Entry& member, const Endpoint& address);
    void on_silence(const Entry& member, unsigned timeouts, double loss);
    void allow_for_jitter(const Entry& member, Inquiry& inquiry);
    bool wants_copies(const Track& track) const;
    bool is_poor(const Entry& member, const detail::Recovery& recovery) const;
    void rescue(const Entry& member, unsigned after, bool tells_member);
    void review(const Entry& member, unsigned least_rounds);
    void check(const Entry& member);

    Inquiry* inquire(const Entry& member);
    std::uint32_t draw_tag() { return static_cast<std::uint32_t>(dice_.random()); }
    void add_candidates(const Entry& member, Track& track);
    void add_relays(const Entry& member, Survey& survey);
    bool is_usable(const Via& via, Life member) const;
    Duration usual_round(const Entry& member, const Survey& survey) const;
    Allowance::Need need_of(const Entry& member, const Track& track) const;
    void begin_round(const Entry& member, Track& track);
    void end_round(const Entry& member, Track& track);
    bool goes_on(const Track& track) const;
    bool try_rescue(const Entry& member, Track& track);
    void conclude(const Entry& member, Track& track);
    void adopt(const Entry& member, Track& track, Survey::Choice choice);
    void set_route(const Entry& member, Track& track, const Survey::Choice& choice);
    void end_inquiry(Life member, Track& track);
    void note_deadline();

    bool on_scout(const Entry& sender, std::uint64_t round, const wire::Scout& scout,
                  const Way& back);
    void answer_on_trial_ways(const Entry& member, const Survey& survey, const Way& back,
                              const wire::Report& report);
    bool on_report(const Entry& sender, std::uint64_t arrival, const wire::Report& report,
                   const Way& back);
    void cut_round_short(Track& track, Duration answer_took);
    void on_late_report(const Entry& sender, Track& track, const wire::Report& report);
    void on_search(const Entry& sender, const wire::Search& search);
    void vouch(const Entry& member, const Via& via, std::uint64_t stamp, Duration rtt);
    void answer(const Entry& member, const Way& back, const Post::Content& content, bool is_first);

    membership::Swim& swim_;
    membership::Context& mesh_;
    const detail::Settings& settings_;
    detail::RandomSource& dice_;
    Post post_{mesh_};
    Searcher searcher_;

    std::map<Life, Track> tracks_; ///< Only of members in the table.
    std::vector<Life> inquiries_;  ///< Those whose tracks have one.
    Time deadline_ = detail::never;
    Time last_false_alarm_ = Time::min(); ///< About any member.
    Allowance allowance_;
    Delays delays_;

    std::size_t relayed_ = 0; ///< Members whose route has relays.
    Via last_found_;          ///< What reaches one member often reaches the next.
    detail::Ring<Change> changes_;
};

} // namespace taut::routing
