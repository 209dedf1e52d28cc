#pragma once

#include <deque>
#include <variant>

#include "base/never.h"
#include "swim/event_queue.h"
#include "swim/member_table.h"
#include "swim/presence.h"
#include "taut/cipher.h"
#include "taut/node.h"

namespace taut::membership {

/// How long a relay that is at its cap may hold a probe.
inline constexpr Duration longest_wait_in_relay = std::chrono::milliseconds(500);

/// A life has been replaced by another of the same name.
struct LifeReplaced {
    Life life = 0;
};

struct LifeForgotten {
    Life life = 0;
};

/// That member should be asked for its table.
struct ExchangeWanted {
    Life life = 0;
};

/// What membership has to tell the node around it. A `Member` is one that has just changed.
using Notice =
    std::variant<Member, JoinResult, NameConflict, LifeReplaced, LifeForgotten, ExchangeWanted>;

/// Something that bears on the way to a member, for whoever chooses that.
struct Sign {
    enum class Kind : std::uint8_t {
        PingMissed,     ///< Its probe has had that many `misses`.
        ProbeAnswered,  ///< Through `helper`, or if that is zero by the member itself.
        OtherSource,    ///< A fresh packet of the member's came from `address`.
        AddressClaimed, ///< A newer record of the member's has `address`.
    };

    Kind kind = Kind::PingMissed;
    Life member = 0;
    unsigned misses = 0;
    bool was_alive = false; ///< When that probe began.
    Life helper = 0;
    Endpoint address{};
};

/// What every part of one node's membership shares.
struct Context {
    SwimConfig config;
    MemberTable table;
    detail::Random random;
    Time now{};
    detail::Guard* guard = nullptr;   ///< Null unless the transport seals.
    detail::Notary* notary = nullptr; ///< Null without identities.
    Presence presence{};
    NodeStats stats{};
    std::deque<Notice> notices{};
    std::vector<Sign> signs{};
    EventQueue events{};
    bool reports_routine = false; ///< Gossip packets and probes.

    const Member& self() const { return table.self().member; }

    /// The live members, this node included.
    std::size_t cluster_size() const { return table.live().size() + 1; }

    /// Uniform in [0, limit), to keep nodes that started together from acting together.
    Duration random_delay(Duration limit) { return Duration(random.between(0, limit.count() - 1)); }

    template <typename Detail>
    void report(const Detail& detail) {
        if (events.observed()) {
            events.push({now, detail});
        }
    }

    template <typename Detail>
    void report_routine(const Detail& detail) {
        if (reports_routine) {
            report(detail);
        }
    }
};

using detail::earlier;
using detail::never;

inline event::Rumour rumour_of(const Record& record) {
    return {record.name, record.state, record.incarnation};
}

} // namespace taut::membership
