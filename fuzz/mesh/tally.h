#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace taut::mesh {

/// Everything that a sweep must meet. A simulation that stops meeting one has stopped testing it.
inline constexpr auto tally_names = std::to_array<std::string_view>({
    "fault: datagram lost",
    "fault: datagram lost in a fade",
    "fault: datagram duplicated",
    "fault: datagram corrupted",
    "fault: datagram over a second late",
    "fault: datagram lost on a cut link",
    "fault: datagram too long for its path",
    "fault: datagram kept out by a NAT",
    "fault: NAT rebinding",
    "fault: change of address",
    "fault: crash of a relay in use",
    "fault: datagram lost to a partition",
    "fault: datagram lost to a full queue",
    "fault: datagram lost to a policer",
    "fault: datagram queued for over a second",
    "fault: one channel shared by all",
    "fault: capacity that changes",
    "fault: short send count",
    "fault: send error",
    "fault: process paused",
    "fault: crash",
    "fault: restart on the same address",
    "fault: restart on another address",
    "fault: namesake started",
    "fault: clock passed 2^32 microseconds",
    "feature: class 0",
    "feature: class 1",
    "feature: class 2",
    "feature: channel other than 0",
    "feature: priority",
    "feature: fragmented message",
    "feature: empty message",
    "feature: ttl",
    "feature: key",
    "feature: rate cap",
    "feature: cap on a whole node",
    "feature: cap or priority changed",
    "feature: fixed window",
    "feature: adaptive rate",
    "feature: packet rebuilt by repair",
    "feature: repair that mixes over 8 packets",
    "feature: route through one relay",
    "feature: route through two relays",
    "feature: route through three relays",
    "feature: route direct again",
    "feature: copy on a second route",
    "feature: relay with a cap",
    "feature: broadcast",
    "feature: pause and resume",
    "feature: metadata changed",
    "feature: leave",
    "feature: abort",
    "feature: send in a handler",
    "feature: driving call in a handler",
    "feature: handler replaced in itself",
    "feature: handler threw",
    "feature: step",
    "feature: poll and tick",
    "feature: flush",
    "outcome: Delivered",
    "outcome: handed over within its ttl",
    "outcome: Dropped by ttl",
    "outcome: Dropped as too late to begin",
    "outcome: Dropped by key",
    "outcome: Dropped by the peer's limit",
    "outcome: Dropped with its connection",
    "outcome: Unknown by restart",
    "outcome: Unknown by timeout",
    "outcome: Unknown by abort",
    "outcome: Unknown by the peer's leaving",
    "outcome: Unknown as the peer forgot",
    "outcome: WouldBlock",
    "outcome: on_writable",
    "outcome: TooLarge",
    "outcome: BadOptions",
    "outcome: Closed",
    "outcome: UnknownMember",
    "outcome: MemberDown",
    "outcome: peer connected",
    "outcome: peer timed out",
    "outcome: peer closed",
    "outcome: member joined",
    "outcome: member updated",
    "outcome: member suspected",
    "outcome: member recovered",
    "outcome: member restarted",
    "outcome: member died",
    "outcome: member left",
    "outcome: member forgotten",
    "outcome: join answered",
    "outcome: join unanswered",
    "outcome: name yielded",
    "drill: service",
    "drill: hole",
    "drill: restart",
    "drill: leave",
    "drill: reordering",
    "drill: overload",
    "drill: detour round a cut",
    "drill: detour round a crashed relay",
    "drill: return to the direct link",
    "drill: move",
    "drill: isolation",
    "drill: outsider",
    "drill: calm",
});

/// One of `tally_names`. It is looked up by the compiler, which refuses any other name.
struct Met {
    // NOLINTNEXTLINE(google-explicit-constructor): callers write the name alone.
    consteval Met(const char* name) {
        while (tally_names.at(index) != name) {
            ++index;
        }
    }

    std::size_t index = 0;
};

using Tally = std::array<std::uint64_t, tally_names.size()>;

} // namespace taut::mesh
