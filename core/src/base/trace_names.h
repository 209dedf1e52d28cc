#pragma once

#include <array>
#include <string_view>

#include "taut/membership_observer.h"
#include "taut/observer.h"

// How a scenario's trace and a real run's recording both spell the observers' enumerations.
// People keep recordings, so a name never changes.
namespace taut::detail {

/// `names` follows the order of the enumeration.
template <typename Enum, std::size_t Size>
std::string_view name_in(const std::array<const char*, Size>& names, Enum value) {
    return names.at(static_cast<std::size_t>(value));
}

inline std::string_view trace_name(PacketKind value) {
    static constexpr std::array names = {"hello", "welcome", "reset", "data", "ack", "repair"};
    return name_in(names, value);
}

inline std::string_view trace_name(LossCause value) {
    static constexpr std::array names = {"laterAck", "timeout"};
    return name_in(names, value);
}

inline std::string_view trace_name(RejectReason value) {
    static constexpr std::array names = {"checksum", "malformed", "stranger",
                                         "stale",    "plaintext", "version"};
    return name_in(names, value);
}

inline std::string_view trace_name(PeerEvent value) {
    static constexpr std::array names = {"connected", "restarted", "timedOut", "closed"};
    return name_in(names, value);
}

inline std::string_view trace_name(Timer value) {
    static constexpr std::array names = {"handshake", "retransmit", "reorder", "ack",    "status",
                                         "pace",      "repair",     "expiry",  "giveUp", "trim"};
    return name_in(names, value);
}

inline std::string_view trace_name(TimerTerm value) {
    static constexpr std::array names = {"fixed",   "floor",      "granularity", "variance",
                                         "nextAck", "reordering", "backoff"};
    return name_in(names, value);
}

inline std::string_view trace_name(RateReason value) {
    static constexpr std::array names = {"starting", "probing", "room",      "queue",
                                         "loss",     "noise",   "competing", "draining"};
    return name_in(names, value);
}

inline std::string_view trace_name(Outcome value) {
    static constexpr std::array names = {"delivered", "dropped", "unknown"};
    return name_in(names, value);
}

inline std::string_view trace_name(MemberState value) {
    static constexpr std::array names = {"alive", "suspect", "dead", "left"};
    return name_in(names, value);
}

inline std::string_view trace_name(GossipKind value) {
    static constexpr std::array names = {"ping", "pingAck", "pingReq",   "relayAck",
                                         "nack", "gossip",  "challenge", "introduce"};
    return name_in(names, value);
}

inline std::string_view trace_name(ProbeCause value) {
    static constexpr std::array names = {"round",       "traffic", "suspicion",
                                         "deathRumour", "rival",   "farewell"};
    return name_in(names, value);
}

inline std::string_view trace_name(ProbeResult value) {
    static constexpr std::array names = {"acked", "ackedIndirectly", "ackedByTraffic", "failed"};
    return name_in(names, value);
}

inline std::string_view trace_name(RumourEffect value) {
    static constexpr std::array names = {"adopted",   "known",    "stale",
                                         "confirmed", "checking", "refuted"};
    return name_in(names, value);
}

inline std::string_view trace_name(VerdictReason value) {
    static constexpr std::array names = {"introduced", "rumour", "stateExchange", "probeFailed",
                                         "suspicionExpired"};
    return name_in(names, value);
}

inline std::string_view trace_name(HealthCause value) {
    static constexpr std::array names = {"probeAnswered", "helpersSilent", "accused", "stalled"};
    return name_in(names, value);
}

inline std::string_view trace_name(RouteReason value) {
    static constexpr std::array names = {"silence", "loss",  "delay",
                                         "shorter", "moved", "withdrawn"};
    return name_in(names, value);
}

} // namespace taut::detail
