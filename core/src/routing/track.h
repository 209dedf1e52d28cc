#pragma once

#include <memory>

#include "base/ring.h"
#include "routing/second_path.h"

namespace taut::routing {

/// A survey under way, and what it is for.
struct Inquiry {
    static constexpr unsigned rounds_to_see_loss = 12;

    Survey survey;
    Time began{};
    Time round_began{};
    Time round_ends{};
    Duration round_length{};

    /// Set while nothing is heard from the member: after this many silent rounds, any way that
    /// works is taken.
    std::optional<unsigned> rescue_after{};
    bool tells_member = false;   ///< The scouts ask the member to survey the way back.
    bool holds_messages = false; ///< The connection has had timeouts.
    bool may_search = false;
    bool thorough = false;   ///< It tries other relays, and goes on until their loss is known.
    bool hurried = false;    ///< A new address has cut a round short, which only one may.
    bool awaits_ack = false; ///< One that comes before the first round calls it off.
    unsigned least_rounds = 1;
};

/// What a node knows of the ways to one member. A member that gives no trouble has none.
struct Track {
    static constexpr unsigned least_patience = 8;
    static constexpr Duration most_lateness = std::chrono::seconds(4);

    Via via{};  ///< The route in use.
    Via back{}; ///< The reverse of the last relays that the member's data came through.
    Time changed = Time::min();
    bool direct_works = false;      ///< As the last survey found.
    bool had_direct_way = false;    ///< It was answered on it once.
    std::optional<Time> given_up{}; ///< When a search last ended with no way at all.
    std::unique_ptr<Inquiry> inquiry{};
    SecondPath second_path{};

    // Worth a scout.
    Via hint{};
    std::optional<Endpoint> new_address{};
    bool new_address_is_claimed = false; ///< It is from the member's own record.
    std::optional<Endpoint> inside{};

    unsigned reminders = 0; ///< Of its new address, which it is told again in case that was lost.

    /// A host with several addresses may send from one that it is not known by.
    std::optional<Endpoint> alias{};

    // When to look again.
    Time last_inquiry = Time::min();
    Backoff<2, 64> review{};
    Backoff<1, 4> search{};
    Backoff<2, 32> idle_check{};
    unsigned patience = least_patience; ///< Rounds that a shorter way must last.
    Time returned = Time::min();        ///< To a shorter way.
    Time doubted = Time::min(); ///< Since when a queue has been taken to explain its silence.
    unsigned false_alarms = 0;
    Time last_false_alarm = Time::min();
    unsigned indirect_answers = 0; ///< To probes, in a row.

    /// The way that was last left for its silence. If it answers after all, it was only slow.
    struct Abandoned {
        Via via;
        std::uint32_t tag = 0;
    };
    std::optional<Abandoned> abandoned{};
    Duration lateness{}; ///< How long that answer took.
    Time was_late = Time::min();

    // The member's own surveys, and copies.
    struct Round {
        std::uint64_t stamp = 0;
        std::uint8_t arrived = 0;
    };
    std::vector<Round> rounds_seen{}; ///< The latest few, in order.
    std::uint32_t rescued = 0;
};

} // namespace taut::routing
