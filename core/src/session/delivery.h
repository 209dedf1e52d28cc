#pragma once

#include "session/reporter.h"
#include "wire/lane.h"

namespace taut::detail {

/// The last step of a received message: the way to the handler, and whether it is open.
class Delivery {
public:
    Delivery(Host& host, Peer& peer, Reporter& reporter)
        : host_(host), peer_(peer), reporter_(reporter) {}

    /// A handler may change the answer, so it is asked before each message.
    bool is_open(wire::Lane lane) const {
        return host_.may_call() && !stopped_ && (lane.reserved() || host_.wants_messages());
    }

    /// A side that closes while paused would otherwise leave both waiting for ever.
    bool refuses(wire::Lane lane) const {
        return closing_ && !lane.reserved() && !host_.wants_messages();
    }

    void deliver(wire::Lane lane, std::uint64_t sequence, ByteSpan payload) {
        if (!lane.reserved()) [[likely]] {
            ++reporter_.stats.messages_received;
            reporter_.emit(
                event::MessageDelivered{lane.cls(), lane.channel(), sequence, payload.size()});
        }
        host_.deliver(peer_, Message{lane.cls(), lane.channel(), payload});
    }

    void note_held(wire::Lane lane, std::uint64_t sequence) {
        if (!lane.reserved()) {
            reporter_.emit(event::MessageHeld{lane.cls(), lane.channel(), sequence});
        }
    }

    void close() { closing_ = true; }
    void stop() { stopped_ = true; }

private:
    Host& host_;
    Peer& peer_;
    Reporter& reporter_;
    bool closing_ = false;
    bool stopped_ = false;
};

} // namespace taut::detail
