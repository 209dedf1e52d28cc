#pragma once

#include "node/links.h"
#include "node/service.h"

namespace taut::detail {

/// The service that owns the service channels, and the class 2 lane of the reserved one.
///
/// A node has none until the application first asks for a topic or a request, so a program that
/// never does links none of it.
class MessagingService : public Service {
public:
    /// A message on a service channel: see `Recipient`. It may call handlers.
    virtual Turn turn_of(wire::Life from, ByteSpan payload) = 0;
    virtual bool waits_behind(ByteSpan later, ByteSpan earlier) const = 0;
    virtual void deliver(wire::Life from, const Message& message) = 0;

    /// False if the message was not the service's. It may call a handler.
    virtual bool take_outcome(wire::Life member, MessageId id, Outcome outcome) = 0;

    /// Messages on the reserved channel may have been lost, in either direction.
    virtual void on_disrupted(Link& link, PeerEvent event) = 0;
    virtual void on_link_ended(Link& link) = 0;

    /// Before each datagram is written.
    virtual void before_transmit(Time now) = 0;

    /// Gives the peer of a link that `is_fed` its next messages, and says whether there were any.
    virtual bool feed(Time now, Link& link) = 0;

    /// Calls the handlers that are owed a call, while handlers may run.
    virtual void notify(Time now) = 0;

    /// Every message that was held has been offered again, and the handlers have time left.
    virtual void on_caught_up() = 0;
    virtual bool has_work() const = 0;

    /// Adds what waits in the service's queues for that member, and what was given up there.
    virtual void describe(wire::Life member, Stats& stats) const = 0;
};

} // namespace taut::detail
