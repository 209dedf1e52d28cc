#pragma once

#include <algorithm>
#include <cassert>
#include <utility>

#include "base/never.h"
#include "base/settings.h"
#include "taut/message.h"
#include "wire/lane.h"

namespace taut::detail {

/// When a message goes stale: at a time, or on being replaced by a newer one with its key.
struct Limits {
    Time expires = never;
    std::optional<std::uint64_t> key{};
};

/// An accepted message. Its payload follows it in the same block.
struct Outgoing {
    Outgoing* next = nullptr;
    Outgoing** link = nullptr; ///< What points to it, in its list.
    MessageId id = 0;
    std::uint64_t sequence = 0; ///< Given when it starts, so one that never does leaves no gap.
    Time expires = never;
    std::uint64_t key = 0;
    std::uint32_t size = 0;
    wire::Lane lane;
    bool keyed : 1 = false;
    bool perishable : 1 = false; ///< It has a key or a `ttl`.
    bool started : 1 = false;    ///< Some of it has been transmitted.
    bool withdrawn : 1 = false;  ///< It is sent no more, and no longer charged to its channel.
    bool dropped : 1 = false;    ///< The peer said that it will not deliver it.
    bool reported : 1 = false;   ///< It has had its outcome.

    /// What it adds to a backlog, which even an empty one does.
    std::size_t weight() const { return std::max<std::size_t>(size, 1); }
    std::size_t charge() const { return size + message_charge; }
    ByteSpan payload() const { return {reinterpret_cast<const std::byte*>(this + 1), size}; }
};

/// The messages of one lane that wait to start. Any of them may be withdrawn, hence a list.
class OutgoingList {
public:
    OutgoingList() = default;
    OutgoingList(const OutgoingList&) = delete;
    OutgoingList& operator=(const OutgoingList&) = delete;

    Outgoing* front() const { return front_; }

    void push_back(Outgoing& message) {
        message.link = std::exchange(end_, &message.next);
        *message.link = &message;
    }

    void remove(Outgoing& message) {
        assert(!message.started && *message.link == &message);
        *message.link = message.next;
        (message.next != nullptr ? message.next->link : end_) = message.link;
    }

private:
    Outgoing* front_ = nullptr;
    Outgoing** end_ = &front_;
};

} // namespace taut::detail
