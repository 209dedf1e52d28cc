#pragma once

#include <optional>

#include "taut/types.h"

namespace taut {

/// Rises with every message that a `Session` or a `Node` accepts, starting from 1.
using MessageId = std::uint64_t;

/// A received message. `payload` lasts until the handler returns.
struct Message {
    Class cls = Class::Unreliable;
    std::uint8_t channel = 0;
    ByteSpan payload;
};

struct SendOptions {
    /// Each channel has its own class 2 order, send buffer and priority.
    unsigned channel = 0;

    /// Drop the message unless it is handed over this long after `send`, plus at most one trip.
    std::optional<Duration> ttl = std::nullopt;

    /// Latest value wins: replaces an undelivered message with this key on the same channel.
    std::optional<std::uint64_t> key = std::nullopt;

    /// For `Node::publish` alone: keep this as the topic's value, for those who subscribe later.
    bool retain = false;
};

enum class SendStatus : std::uint8_t {
    Ok,
    WouldBlock,    ///< The channel's send buffer is full: the only refusal that a retry cures.
    TooLarge,      ///< Longer than `Config::max_message`.
    BadOptions,    ///< No such channel or class, or a `ttl` that is not positive.
    Closed,        ///< This side has closed, aborted or left.
    UnknownMember, ///< `Node` only: no other member has that name.
    MemberDown,    ///< `Node` only: the member is dead or has left.
};

struct SendResult {
    SendStatus status = SendStatus::Ok;
    MessageId id = 0; ///< Set when the message was accepted.

    // NOLINTNEXTLINE(google-explicit-constructor): `bool sent = session.send(...)` should compile.
    constexpr operator bool() const { return status == SendStatus::Ok; }
};

/// What became of a reliable message.
enum class Outcome : std::uint8_t {
    Delivered, ///< The peer's handler was called with it.
    Dropped,   ///< It was not delivered and never will be.
    Unknown,   ///< It was transmitted, then a restart, `peer_timeout` or an abort hid the answer.
};

enum class PeerEvent : std::uint8_t {
    Connected, ///< The peer answered: for the first time, or after `TimedOut` or `Closed`.
    Restarted, ///< A new life of the peer answered in place of the one that was connected.
    TimedOut,  ///< `peer_timeout` of sending went unanswered. A later `send` starts afresh.
    Closed,    ///< The peer said goodbye, after all its messages had their outcomes.
};

} // namespace taut
