#pragma once

#include "base/context.h"
#include "base/reporter.h"
#include "lanes/intent.h"
#include "lanes/newest_keys.h"
#include "lanes/recipient.h"
#include "lanes/validity.h"

namespace taut::detail {

/// The last step of a message from one peer: whether the handler takes it now, whether it is still
/// worth having, and the call itself.
class Delivery {
public:
    Delivery(Context& context, Recipient& recipient, wire::Life from, Reporter& reporter,
             const Intent& intent)
        : context_(context), recipient_(recipient), from_(from), reporter_(reporter),
          intent_(intent) {}

    /// A handler may change the answer, so it is asked before each message.
    bool is_open(wire::Lane lane) const {
        return recipient_.may_call() && intent_ < Intent::Aborting && is_wanted(lane);
    }

    /// Asked of a reliable message whose lane is open. What a closing side held might wait for
    /// ever.
    Turn turn_of(wire::Lane lane, ByteSpan payload) {
        const Turn turn = lane.of_service() ? recipient_.turn_of(from_, payload) : Turn::Now;
        return turn == Turn::Later && intent_ == Intent::Closing ? Turn::Never : turn;
    }

    bool waits_behind(ByteSpan later, ByteSpan earlier) const {
        return recipient_.waits_behind(later, earlier);
    }

    /// No handler may run until the next driving call.
    bool is_interrupted() const { return !recipient_.may_call(); }

    /// A side that closes while paused would otherwise leave both waiting for ever.
    bool refuses(wire::Lane lane) const { return intent_ == Intent::Closing && !is_wanted(lane); }

    /// Asked just before `deliver`. If true, older messages with its key are stale from now on.
    bool is_fresh(wire::Lane lane, const Validity& validity) {
        return !validity.perishable() || check_freshness(lane, validity);
    }

    void deliver(wire::Lane lane, std::uint64_t sequence, ByteSpan payload, Time expires) {
        if (expires != never) {
            recipient_.note_expiry(expires);
        }
        assert(is_open(lane));
        if (!lane.reserved()) {
            ++reporter_.stats.messages_received;
            reporter_.emit(
                event::MessageDelivered{lane.cls(), lane.channel(), sequence, payload.size()});
        }
        recipient_.deliver(from_, Message{lane.cls(), lane.channel(), payload});
    }

    void note_held(wire::Lane lane, std::uint64_t sequence) {
        if (!lane.reserved()) {
            reporter_.emit(event::MessageHeld{lane.cls(), lane.channel(), sequence});
        }
    }

    void note_evicted() { ++reporter_.stats.messages_evicted; }

    /// Another connection may be with another life, whose orders start again.
    void on_new_connection() { newest_keys_ = {}; }
    bool forget_keys() { return !std::exchange(newest_keys_, {}).empty(); }

private:
    bool is_wanted(wire::Lane lane) const {
        return recipient_.wants_messages() || lane.reserved() ||
               (lane.of_service() && !recipient_.is_paused());
    }

    bool check_freshness(wire::Lane lane, const Validity& validity);

    Context& context_;
    Recipient& recipient_;
    wire::Life from_;
    Reporter& reporter_;
    const Intent& intent_;
    NewestKeys newest_keys_;
};

} // namespace taut::detail
