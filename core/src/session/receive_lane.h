#pragma once

#include "session/delivery.h"
#include "session/range_set.h"
#include "session/reassembly.h"

namespace taut::detail {

/// The receiving end of one reliable lane: each message once, and for class 2 in order.
class ReceiveLane {
public:
    ReceiveLane(wire::Lane lane, std::uint64_t first_sequence, ReceiveAccount& account,
                Delivery& delivery)
        : lane_(lane), account_(account), delivery_(delivery), next_(first_sequence),
          settled_(first_sequence) {}

    void on_message(std::uint64_t sequence, ByteSpan payload) {
        if (sequence == next_ && slots_.empty() && delivery_.is_open(lane_)) [[likely]] {
            ++next_;
            delivery_.deliver(lane_, sequence, payload);
        } else {
            on_message_out_of_turn(sequence, payload);
        }
    }

    void on_fragment(const wire::Fragment& fragment);
    void on_skip(wire::Range sequences);
    void on_settled(std::uint64_t below);

    /// Delivers what waited only for the application, and says whether the mark moved.
    bool deliver_held();

    /// Writes the Dropped frames and the Delivered mark; a lower mark if they do not all fit.
    /// Says whether it told everything.
    bool write_report(wire::Writer& out) const;

    void trim();

private:
    struct Slot {
        enum class Fate : std::uint8_t { Open, Delivered, Dropped };

        Reassembly message;
        Fate fate = Fate::Open;
    };

    /// The slot of a message that is still wanted, or null.
    Slot* open_slot(std::uint64_t sequence);
    bool is_due(std::uint64_t sequence) const {
        return lane_.cls() == Class::ReliableUnordered || sequence == next_;
    }
    void on_message_out_of_turn(std::uint64_t sequence, ByteSpan payload);
    void on_complete(std::uint64_t sequence, Slot& slot);
    bool try_to_finish(std::uint64_t sequence, Slot& slot);
    void advance();

    wire::Lane lane_;
    ReceiveAccount& account_;
    Delivery& delivery_;
    std::uint64_t next_;    ///< Every message below it was delivered or dropped.
    std::uint64_t settled_; ///< The sender knows which, below this.
    Ring<Slot> slots_;      ///< From `next_` on.
    RangeSet dropped_;      ///< From `settled_` up to `next_`.
    /// Class 1: no complete message waits below this, so a resumed scan need not start over.
    std::uint64_t first_held_ = UINT64_MAX;
};

} // namespace taut::detail
