#pragma once

#include <optional>
#include <vector>

#include "taut/membership_observer.h"
#include "wire/routing_packet.h"

namespace taut::routing {

using wire::Life;
using wire::Via;

/// One way to a member: through relays, directly, or directly to an address that may be its new
/// one.
struct Way {
    Via via{};
    std::optional<Endpoint> address{};

    friend bool operator==(const Way&, const Way&) = default;
};

/// Compares ways to one member, in one direction. In each round a scout leaves on every way at
/// once, and the member says which arrived and when. It sends nothing itself, and has no timers.
class Survey {
public:
    static constexpr unsigned most_rounds = 64;

    struct Candidate {
        Way way;
        std::uint32_t tag = 0;
        std::uint8_t slot = 0;
        bool active = true;     ///< One that is not gets no more scouts, but may answer late.
        std::uint64_t sent = 0; ///< This and the next have a bit for each round.
        std::uint64_t arrived = 0;

        /// The least one-way delay, plus the difference between the clocks, which all ways share.
        std::optional<Duration> delay{};
        std::optional<Duration> rtt{};
    };

    struct Choice {
        Way way;
        Duration rtt{};
        RouteReason reason = RouteReason::Silence;
    };

    /// `unloaded_rtt` is that of the present way, before this node's own packets queued on it.
    Survey(const Way& present, std::uint32_t tag, std::optional<Duration> unloaded_rtt)
        : unloaded_rtt_(unloaded_rtt) {
        add(present, tag);
    }

    /// False if it has been tried already, or no slot is free.
    bool add(const Way& way, std::uint32_t tag);
    const std::vector<Candidate>& candidates() const { return candidates_; }
    const Candidate& present() const { return candidates_.front(); }

    void begin_round(std::uint64_t stamp);
    unsigned rounds() const { return static_cast<unsigned>(stamps_.size()); }

    /// When the last `count` rounds began.
    std::uint64_t stamp_of_last(unsigned count) const { return stamps_.at(stamps_.size() - count); }
    bool has_tried(const Way& way) const {
        return std::ranges::count(candidates_, way, &Candidate::way) > 0;
    }

    /// `arrival` is the member's stamp, and `now` this node's. Null unless it answers a scout.
    const Candidate* on_report(const wire::Report& report, std::uint64_t arrival,
                               std::uint64_t now);

    /// A search that left at `stamp` has got through by this way. It counts for the round of its
    /// time.
    void vouch(const Way& way, std::uint32_t tag, std::uint64_t stamp, Duration rtt);

    /// Frees the slots of the relayed ways that have never answered.
    void retire_silent();

    /// Leaves the present way, the direct ones, and the best `count` of the rest.
    void keep_best(std::size_t count);

    bool any_answered() const;
    Duration slowest_rtt() const;

    /// For how many rounds, up to the latest, the present way has not been heard of.
    unsigned silent_rounds() const;

    /// The best way that has worked during those rounds.
    std::optional<Choice> rescuer() const;

    /// A way that is clearly better. One that is only quicker or shorter must have lost no more
    /// than the present way for `patience` rounds.
    std::optional<Choice> improvement(unsigned patience) const;

    /// Whether more rounds could yet show a way to lose less, or to be quicker or shorter.
    bool may_lose_less() const;
    bool may_be_quicker() const;

    /// The direct way worked, and then lost more than the present one.
    bool direct_way_falters() const;

    /// In the latest round.
    bool direct_way_has_answered() const;

    /// Single relays through which a copy would arrive before a resend, best first.
    std::vector<Life> backups() const;

private:
    /// Misses in the rounds in which a challenger took part.
    struct Tally {
        int rounds = 0;
        int own = 0;
        int present = 0;
    };

    std::vector<const Candidate*> ranked() const;
    Tally tally(const Candidate& challenger, std::uint64_t rounds = ~std::uint64_t{0}) const;
    std::uint64_t last_rounds(unsigned count) const;
    bool loses_clearly_less(const Candidate& challenger) const;
    std::optional<RouteReason> wins_on_time(const Candidate& challenger) const;

    std::optional<Duration> unloaded_rtt_;
    std::vector<Candidate> candidates_; ///< The present way is first.
    std::vector<std::uint64_t> stamps_; ///< Of each round.
};

} // namespace taut::routing
