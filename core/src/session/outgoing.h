#pragma once

#include "session/settings.h"
#include "session/timers.h"
#include "wire/lane.h"

namespace taut::detail {

/// An accepted message. Its payload follows it in the same block.
struct Outgoing {
    Outgoing* next = nullptr;
    Outgoing* previous = nullptr;
    MessageId id = 0;
    std::uint64_t sequence = 0; ///< Given when it starts, so one that never does leaves no gap.
    Time expires = never;
    std::uint64_t key = 0;
    std::uint32_t size = 0;
    wire::Lane lane;
    bool keyed : 1 = false;
    bool started : 1 = false;   ///< Some of it has been transmitted.
    bool withdrawn : 1 = false; ///< It is sent no more, and no longer charged to its channel.
    bool dropped : 1 = false;   ///< The peer said that it will not deliver it.
    bool reported : 1 = false;  ///< It has had its outcome.

    std::size_t charge() const { return size + message_charge; }
    ByteSpan payload() const { return {reinterpret_cast<const std::byte*>(this + 1), size}; }
};

/// The messages of one lane that wait to start. Any of them may be withdrawn, hence a list.
class OutgoingList {
public:
    Outgoing* front() const { return front_; }

    void push_back(Outgoing& message) {
        message.previous = back_;
        (back_ != nullptr ? back_->next : front_) = &message;
        back_ = &message;
    }

    void remove(Outgoing& message) {
        (message.previous != nullptr ? message.previous->next : front_) = message.next;
        (message.next != nullptr ? message.next->previous : back_) = message.previous;
    }

private:
    Outgoing* front_ = nullptr;
    Outgoing* back_ = nullptr;
};

} // namespace taut::detail
