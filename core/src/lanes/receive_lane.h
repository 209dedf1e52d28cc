#pragma once

#include "lanes/delivery.h"
#include "lanes/sequence_set.h"

namespace taut::detail {

/// The receiving end of one reliable lane: each message once, and for class 2 in order.
/// A message is *closed* once it has been delivered or dropped.
class ReceiveLane {
public:
    ReceiveLane(wire::Lane lane, std::uint64_t first_sequence, ReceiveAccount& account,
                Delivery& delivery)
        : lane_(lane), account_(account), delivery_(delivery), next_(first_sequence) {}

    void on_message(std::uint64_t sequence, ByteSpan payload, const Validity& validity) {
        if (sequence == next_ && !has_unfinished() && !validity.perishable() &&
            delivery_.is_open(lane_) && delivery_.turn_of(lane_, payload) == Turn::Now) {
            ++next_;
            delivery_.deliver(lane_, sequence, payload, never);
        } else {
            on_any_message(sequence, payload, validity);
        }
    }

    void on_fragment(const wire::Fragment& fragment, const Validity& validity);
    void on_skip(wire::Range sequences);
    void on_settled(std::uint64_t below);

    /// Delivers what waited only for the application, and says whether the mark moved.
    bool deliver_held();

    /// Writes the Dropped frames and the Delivered mark; a lower mark if they do not all fit.
    /// Says whether it told everything.
    bool write_report(wire::Writer& out) const;

    /// Whether a message is held, or is known to be missing.
    bool has_unfinished() const {
        return backlog_ && (!backlog_->held.empty() || !backlog_->closed.empty());
    }

    void trim();

private:
    struct HeldMessage : Reassembly {
        using Reassembly::Reassembly;

        std::uint32_t followers = 0; ///< So many of the next numbers are known to wait behind it.
    };
    using Held = PooledMap<std::uint64_t, HeldMessage>;

    /// All that a lane needs beyond its mark once something is late, dropped or held.
    struct Backlog {
        explicit Backlog(ReceiveAccount& account)
            : held(PoolAllocator<int>(account.pool)), closed(account), dropped(account) {}

        Held held;           ///< Whole, or in part.
        SequenceSet closed;  ///< Above `next_`.
        SequenceSet dropped; ///< Until the sender says that it knows.
        /// Class 1: no complete message waits below this, so a resumed scan need not start over.
        std::uint64_t first_complete = UINT64_MAX;
    };

    void ensure_backlog();
    bool wants(std::uint64_t sequence) const;
    bool is_due(std::uint64_t sequence) const {
        return lane_.cls() == Class::ReliableUnordered || sequence == next_;
    }

    /// Where the message is held, or else what it would be held before.
    Held::iterator place_of(std::uint64_t sequence);
    void on_any_message(std::uint64_t sequence, ByteSpan payload, const Validity& validity);
    void on_complete(Held::iterator message);
    bool try_to_finish(Held::iterator message);

    /// False if the message must wait for its turn.
    bool hand_over(std::uint64_t sequence, ByteSpan payload, const Validity& validity);
    void close(wire::Range sequences);
    void drop(wire::Range sequences);
    void advance();
    void deliver_unordered();
    Held::iterator pass_followers(Held::iterator first);
    std::uint64_t write_drops(wire::Writer& out) const;

    wire::Lane lane_;
    ReceiveAccount& account_;
    Delivery& delivery_;
    std::uint64_t next_; ///< The first message that is not closed.
    std::unique_ptr<Backlog> backlog_;
};

} // namespace taut::detail
