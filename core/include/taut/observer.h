#pragma once

#include <functional>
#include <optional>
#include <variant>

#include "taut/endpoint.h"
#include "taut/message.h"

namespace taut {

enum class PacketKind : std::uint8_t {
    Hello,   ///< Asks for a connection.
    Welcome, ///< Answers a `Hello`.
    Reset,   ///< "I do not know that connection."
    Data,    ///< Numbered: messages, a probe or a goodbye, often with an ack.
    Ack,     ///< Unnumbered: acknowledgements alone.
    Repair,  ///< Numbered: a copy, or a coded mix, of recent data packets.
};

enum class LossCause : std::uint8_t {
    LaterAck, ///< A later packet was acknowledged, and the reordering allowance ran out.
    Timeout,  ///< The retransmission timer fired.
};

enum class RejectReason : std::uint8_t {
    Checksum,  ///< Damaged, or of another cluster.
    Malformed, ///< It breaks a rule of the wire format.
    Stranger,  ///< From an address that is not the peer's.
    Stale,     ///< Of a connection or a life that has ended.
    Plaintext, ///< Unsealed, and from another machine: see `Config::allow_plaintext`.
    Version,   ///< Of this cluster, but from a release with another wire version.
};

enum class Timer : std::uint8_t {
    Handshake,  ///< Repeat the `Hello`.
    Retransmit, ///< No ack came: resend the oldest packets.
    Reorder,    ///< A later packet was acknowledged: declare the earlier one lost.
    Ack,        ///< Send an ack that found no data to ride on.
    Status,     ///< Ask what has been delivered.
    Pace,       ///< The pacer allows the next packet.
    Repair,     ///< Send the next repair packet.
    Expiry,     ///< A message's `ttl` ends.
    GiveUp,     ///< `peer_timeout` ends, or a goodbye has gone unanswered.
    Trim,       ///< Return spare memory.
};

/// What decided a timer's length.
enum class TimerTerm : std::uint8_t {
    Fixed,       ///< A constant or a setting.
    Floor,       ///< `rto_floor`.
    Granularity, ///< srtt + the clock granularity.
    Variance,    ///< srtt + 4 rttvar.
    NextAck,     ///< The RTO, plus time for a stream's next acks.
    Reordering,  ///< The RTT, plus the reordering allowance.
    Backoff,     ///< The RTO, doubled after repeated timeouts.
};

/// Why `Congestion::Adaptive` changed its rate.
enum class RateReason : std::uint8_t {
    Starting,  ///< Up, doubling: the path's limit has not been met.
    Probing,   ///< Up a little: the queue is short.
    Room,      ///< Up faster: no queue has formed where one did before.
    Queue,     ///< Down: packets have begun to wait in a queue.
    Loss,      ///< Down: loss rose with the rate.
    Noise,     ///< Back up: loss did not fall with the rate.
    Competing, ///< Up: another flow keeps the queue full, and giving way would starve this one.
    Draining,  ///< Down for a moment, to see whether that flow is still there.
};

namespace event {

/// A message, or a fragment of one, in a packet.
struct Carried {
    MessageId id = 0;
    Class cls = Class::Unreliable;
    std::uint8_t channel = 0;
    std::uint64_t sequence = 0; ///< Counts within one class and channel; the receiver sees it too.
    bool resent = false;
};

struct MessageQueued {
    MessageId id = 0;
    Class cls = Class::Unreliable;
    std::uint8_t channel = 0;
    std::size_t size = 0;
};

struct PacketSent {
    PacketKind kind = PacketKind::Data;
    std::optional<std::uint64_t> number;
    ByteSpan bytes;
    std::span<const Carried> messages;
    std::optional<std::uint64_t> replaces; ///< The lost packet whose data this one resends.
    std::size_t in_flight = 0;             ///< Including this packet.
};

struct PacketReceived {
    PacketKind kind = PacketKind::Data;
    std::optional<std::uint64_t> number;
    ByteSpan bytes;
    bool duplicate = false;
};

struct PacketRejected {
    RejectReason reason = RejectReason::Checksum;
    ByteSpan bytes;
};

struct PacketAcked {
    std::uint64_t number = 0;
    bool declared_lost = false; ///< The loss was spurious.
    std::size_t in_flight = 0;
};

struct PacketLost {
    std::uint64_t number = 0;
    LossCause cause = LossCause::LaterAck;
    std::size_t in_flight = 0;
};

/// Repair recovered a packet that never arrived.
struct PacketRebuilt {
    std::uint64_t number = 0;
};

/// A repair packet arrived when all that it covers had.
struct RepairWasted {
    std::uint64_t number = 0;
};

struct RttSampled {
    Duration sample{};
    Duration srtt{};
    Duration rttvar{};
    Duration rto{};
};

/// A timer was armed, moved or, with no deadline, stopped.
struct TimerSet {
    Timer timer = Timer::Retransmit;
    std::optional<Time> deadline;
    TimerTerm term = TimerTerm::Fixed;
};

struct TimerFired {
    Timer timer = Timer::Retransmit;
    TimerTerm term = TimerTerm::Fixed;
};

/// A whole message arrived and must wait: behind a hole, or for a paused application.
struct MessageHeld {
    Class cls = Class::Unreliable;
    std::uint8_t channel = 0;
    std::uint64_t sequence = 0;
};

struct MessageDelivered {
    Class cls = Class::Unreliable;
    std::uint8_t channel = 0;
    std::uint64_t sequence = 0;
    std::size_t size = 0;
};

struct MessageSettled {
    MessageId id = 0;
    Outcome outcome = Outcome::Delivered;
};

/// At most about once a round trip.
struct RateChanged {
    std::uint64_t rate = 0;   ///< As `Stats::rate`.
    std::uint64_t window = 0; ///< Bytes that may be in flight.
    Duration queue{};         ///< How long packets now wait on the way out.
    RateReason reason = RateReason::Starting;
};

/// The longest datagram to send: it falls when long ones vanish and short ones do not, and rises
/// with each probe that arrives.
struct SizeChanged {
    std::size_t max_datagram = 0; ///< As `Stats::max_datagram`.
    std::size_t before = 0;
};

struct PeerChanged {
    PeerEvent change = PeerEvent::Connected;
};

} // namespace event

/// Something that a connection did, and why. Its views last for the call. Later releases may add
/// alternatives, so give a visitor a default case.
struct Event {
    using Detail = std::variant<event::MessageQueued, event::PacketSent, event::PacketReceived,
                                event::PacketRejected, event::PacketAcked, event::PacketLost,
                                event::PacketRebuilt, event::RepairWasted, event::RttSampled,
                                event::TimerSet, event::TimerFired, event::MessageHeld,
                                event::MessageDelivered, event::MessageSettled, event::PeerChanged,
                                event::RateChanged, event::SizeChanged>;

    Time time{};
    Endpoint peer;
    Detail detail;
};

/// Called in the middle of the protocol's work, so it should only record: `send` is not allowed
/// inside it. An exception from it propagates as a handler's does.
using Observer = std::function<void(const Event&)>;

} // namespace taut
