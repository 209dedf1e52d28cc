#pragma once

#include "taut/message.h"
#include "wire/envelope.h"

namespace taut::detail {

/// When a reliable message on a service's channel is to be handed over.
enum class Turn : std::uint8_t {
    Now,
    Later, ///< It is held, and offered again after `Peer::wake`.
    Never, ///< It is dropped.
};

/// The application, as a received message meets it. This is the one call that leaves the protocol
/// in the middle of a packet: it saves a copy, and `Delivered` means that the handler ran.
class Recipient {
public:
    /// False outside `poll`, `tick` and `step`, and for the rest of one whose handlers threw or
    /// used up their time.
    bool may_call() const { return may_call_; }

    /// False while paused, or with no message handler.
    bool wants_messages() const { return wants_messages_; }

    /// A service takes messages whenever the application is not paused.
    bool is_paused() const { return paused_; }

    /// Lets a service keep an order of its own. After `Now`, the message may still prove stale.
    virtual Turn turn_of(wire::Life /*from*/, ByteSpan /*payload*/) { return Turn::Never; }

    /// Whether a message's turn cannot come while that of an earlier one has not. It need not be
    /// offered until then.
    virtual bool waits_behind(ByteSpan /*later*/, ByteSpan /*earlier*/) const { return false; }

    /// Of the message that is about to be delivered, unless it has none.
    virtual void note_expiry(Time /*deadline*/) {}

    /// By the clock at this moment, since the handlers before may have taken long.
    virtual bool is_past(Time deadline) const = 0;

    /// Does not throw. `from` is 0 in a `Session`. Messages of `wire::reserved_channel` come here
    /// too, even while the application is paused.
    virtual void deliver(wire::Life from, const Message& message) = 0;

protected:
    ~Recipient() = default;

    bool may_call_ = false;
    bool wants_messages_ = false;
    bool paused_ = false;
};

} // namespace taut::detail
