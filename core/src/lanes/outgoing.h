#pragma once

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
    Duration ttl{};

    /// False leaves earlier messages with the key to be sent. The peer still hands none of them
    /// over after this one.
    bool replaces = true;
};

/// An accepted message. Its payload follows it in the same block.
struct Outgoing {
    Outgoing* next = nullptr;
    Outgoing* previous = nullptr;
    MessageId id = 0;
    std::uint64_t sequence = 0; ///< Given when it starts, so one that never does leaves no gap.
    Time expires = never;
    std::uint64_t key = 0;
    std::uint32_t size = 0;
    std::uint32_t ttl_ms = 0;
    std::uint32_t due_turn = 0; ///< Its sequence number, had its key never lost its place.
    wire::Lane lane;
    bool keyed : 1 = false;
    bool perishable : 1 = false; ///< It has a key or a `ttl`.
    bool started : 1 = false;    ///< Some of it has been transmitted.
    bool fragmented : 1 = false; ///< It started in fragments.
    bool superseded : 1 = false; ///< A newer one has its key, but it is still to be finished.
    bool discharged : 1 = false; ///< It no longer counts against its channel.
    bool withdrawn : 1 = false;  ///< It is sent no more.
    bool dropped : 1 = false;    ///< The peer said that it will not deliver it.
    bool reported : 1 = false;   ///< It has had its outcome.

    Duration ttl() const { return std::chrono::milliseconds(ttl_ms); }

    /// What it adds to a backlog, which even an empty one does.
    std::size_t weight() const { return std::size_t{size} + 1; }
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
    Outgoing* back() const { return back_; }

    void push_back(Outgoing& message) {
        message.previous = std::exchange(back_, &message);
        link_after(message.previous) = &message;
    }

    void insert_before(Outgoing& place, Outgoing& message) {
        message.next = &place;
        message.previous = std::exchange(place.previous, &message);
        link_after(message.previous) = &message;
    }

    void remove(Outgoing& message) {
        assert(!message.started && link_after(message.previous) == &message);
        link_after(message.previous) = message.next;
        (message.next != nullptr ? message.next->previous : back_) = message.previous;
    }

private:
    Outgoing*& link_after(Outgoing* message) { return message != nullptr ? message->next : front_; }

    Outgoing* front_ = nullptr;
    Outgoing* back_ = nullptr;
};

} // namespace taut::detail
