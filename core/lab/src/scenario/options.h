#pragma once

#include <bitset>
#include <optional>
#include <set>
#include <string>

#include "json/document.h"

namespace taut::lab {

enum class EventType : std::uint8_t {
    Message,
    Held,
    Delivered,
    Outcome,
    Packet,
    Received,
    Rejected,
    Acked,
    Lost,
    Rebuilt,
    RepairWasted,
    Rtt,
    RttSkipped,
    Timer,
    TimerFired,
    Window,
    Peer,
    Rate,
    Sample,
    Misdelivered,
    Unreachable,
    Member,
    Probe,
    ProbeEnded,
    Rumour,
    Suspicion,
    Incarnation,
    Health,
    Synced,
    Route,
    Agreement,
    Action,
};

std::string_view name_of(EventType type);

struct TraceOptions {
    using NameSet = std::set<std::string, std::less<>>;

    std::bitset<static_cast<std::size_t>(EventType::Action) + 1> types; ///< None without a trace.
    std::optional<NameSet> flows;
    std::optional<NameSet> nodes;
    Time from{};
    Time to = max_time;
    Duration packet_gap{}; ///< The least mean time between the `packet` events that are kept.
    bool bytes = false;
    std::size_t limit = 0;
};

struct Options {
    std::optional<std::uint64_t> seed;
    std::optional<TraceOptions> trace;
    std::optional<std::size_t> recent;
};

Options read_options(std::string_view text);

} // namespace taut::lab
