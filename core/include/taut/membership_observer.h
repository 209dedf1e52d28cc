#pragma once

#include <functional>
#include <string_view>
#include <variant>

#include "taut/member.h"

namespace taut {

enum class GossipKind : std::uint8_t {
    Ping,      ///< "Are you there?" Sent to no life in particular, it asks to join.
    Ack,       ///< "I am."
    PingReq,   ///< "Ping that member for me."
    RelayAck,  ///< "It answered me."
    Nack,      ///< "It did not answer me either."
    News,      ///< Rumours alone.
    Challenge, ///< Answers a stranger's ping: "Who are you?"
    Introduce, ///< Answers a challenge with the sender's own record.
};

enum class ProbeCause : std::uint8_t {
    Round,       ///< Its turn in the shuffled round.
    Traffic,     ///< Messages to it went unanswered.
    Suspicion,   ///< It is suspect, and nobody is declared dead on hearsay.
    DeathRumour, ///< Another member calls it dead, while this node holds it alive.
    Rival,       ///< Another life has this node's name: a predecessor, or a live namesake?
    Farewell,    ///< This node is leaving, and wants that acknowledged.
};

enum class ProbeResult : std::uint8_t {
    Acked,
    AckedIndirectly,
    AckedByTraffic, ///< It acknowledged a message, which is as good.
    Failed,
};

enum class RumourEffect : std::uint8_t {
    Adopted,   ///< It was news, and is passed on.
    Known,     ///< It changes nothing.
    Stale,     ///< This node knows better, and tells the sender.
    Confirmed, ///< One more member suspects the same, which shortens the suspicion.
    Checking,  ///< This node probes before it believes.
    Refuted,   ///< It was about this node, which raised its incarnation.
};

enum class VerdictReason : std::uint8_t {
    Introduced,       ///< The member itself said so, in a handshake.
    Rumour,           ///< Gossip said so.
    StateExchange,    ///< Another member's table said so.
    ProbeFailed,      ///< Every attempt went unanswered, direct and indirect.
    SuspicionExpired, ///< It did not answer for itself in time, nor to this node's own probes.
};

enum class HealthCause : std::uint8_t {
    ProbeAnswered,
    HelpersSilent, ///< A probe failed and no helper reported back: the fault may be here.
    Accused,
    Stalled, ///< The node was driven long after its deadline.
};

enum class RouteReason : std::uint8_t {
    Silence,  ///< The last route stopped working.
    Loss,     ///< This one loses clearly less.
    Delay,    ///< This one is clearly quicker.
    Shorter,  ///< One with fewer relays works as well.
    Moved,    ///< The member answers at a new address, and not at its old one.
    Withdrawn ///< The member or a relay has gone, so the direct way is all that is left to try.
};

namespace event {

/// One claim about one member, as gossip carries it.
struct Rumour {
    std::string_view member;
    MemberState state = MemberState::Alive;
    std::uint32_t incarnation = 0;
};

struct GossipSent {
    GossipKind kind = GossipKind::Ping;
    Endpoint to;
    ByteSpan bytes;
    std::span<const Rumour> rumours;
};

struct GossipReceived {
    GossipKind kind = GossipKind::Ping;
    Endpoint from;
    ByteSpan bytes;
    std::uint64_t life = 0; ///< The sender's `Member::life`, as the packet gives it.
};

/// One attempt of a probe: a ping, and a `PingReq` to each helper.
struct ProbeSent {
    std::string_view member;
    ProbeCause cause = ProbeCause::Round;
    unsigned attempt = 1;
    unsigned helpers = 0;
    Time deadline{};
};

struct ProbeEnded {
    std::string_view member;
    ProbeCause cause = ProbeCause::Round;
    ProbeResult result = ProbeResult::Acked;
    Duration elapsed{};
};

struct RumourHeard {
    Rumour rumour;
    Endpoint from;
    RumourEffect effect = RumourEffect::Known;
};

/// This node changed its mind about a member.
struct Verdict {
    std::string_view member;
    MemberState state = MemberState::Alive;
    MemberChange change = MemberChange::Joined;
    std::uint32_t incarnation = 0;
    VerdictReason reason = VerdictReason::Rumour;
};

/// A suspicion began, or its deadline moved.
struct SuspicionTimed {
    std::string_view member;
    unsigned confirmations = 0;
    Time deadline{};
};

/// This node raised its own incarnation: to refute, to outbid a predecessor, or for new metadata.
struct IncarnationRaised {
    std::uint32_t incarnation = 0;
};

struct HealthChanged {
    unsigned slowdown = 1; ///< The factor on this node's `probe_timeout`; 1 is healthy.
    HealthCause cause = HealthCause::ProbeAnswered;
};

/// Another member's table, or a page of a long one, was merged into this node's. `adopted` leaves
/// out the members that this node pings before it believes.
struct StateMerged {
    Endpoint from;
    std::size_t records = 0;
    std::size_t adopted = 0;
};

struct MemberForgotten {
    std::string_view member;
};

/// This node's datagrams to a member now take another way.
struct RouteChanged {
    std::string_view member;
    std::array<std::string_view, 3> via{}; ///< The relays' names in order, then empty ones.
    RouteReason reason = RouteReason::Silence;
};

} // namespace event

/// Something that a node's membership did, and why. Its views last for the call. Later releases may
/// add alternatives, so give a visitor a default case.
struct MembershipEvent {
    using Detail =
        std::variant<event::GossipSent, event::GossipReceived, event::ProbeSent, event::ProbeEnded,
                     event::RumourHeard, event::Verdict, event::SuspicionTimed,
                     event::IncarnationRaised, event::HealthChanged, event::StateMerged,
                     event::MemberForgotten, event::RouteChanged>;

    Time time{};
    Detail detail;
};

enum class MembershipEvents : std::uint8_t {
    All,
    Changes, ///< Leaves out the events of gossip packets and probes, which never stop.
};

/// It is called in order, once the packet or timer that caused the events has been dealt with, so
/// the node may already be ahead of the event. It may call the node as a handler may.
using MembershipObserver = std::function<void(const MembershipEvent&)>;

} // namespace taut
