#pragma once

#include <tuple>

#include "base/context.h"
#include "base/ring.h"
#include "lanes/outgoing.h"

namespace taut::detail {

/// Stores accepted messages within each channel's limit, finds them by key and by expiry, and
/// queues their outcomes.
class SendBuffer {
public:
    explicit SendBuffer(Context& context) : context_(context) { set_limit(0); }

    /// For each of the user's channels. It is never below the configured `send_buffer`.
    void set_limit(std::size_t bytes) {
        limit_ = static_cast<std::uint32_t>(std::max(bytes, context_.settings.send_buffer));
    }
    std::size_t limit() const { return limit_; }

    /// Whether there is room, given that `replaced` would go. A refusal arms `take_writable`.
    bool admit(wire::Lane lane, std::size_t size, const Outgoing* replaced);
    Outgoing& store(wire::Lane lane, ByteSpan payload);

    /// Gives a stored message its limits.
    void index(Outgoing& message, const Limits& limits);

    /// Whether a replaced message may stay beside the one that has just been stored.
    bool can_keep_replaced(wire::Lane lane) const {
        return charged_[lane.channel()] <= std::uint64_t{2} * limit(lane.channel());
    }

    /// The newest message with the key that is still to be sent.
    Outgoing* find(std::uint8_t channel, std::uint64_t key) const;

    /// `never` if no message has a `ttl`.
    Time next_expiry() const { return next_expiry_; }
    Outgoing& first_to_expire() const { return *indexes_->by_expiry.begin()->second; }

    /// Each of these four includes the one before it. Only `finish` may not be repeated.
    void discharge(Outgoing& message);
    void withdraw(Outgoing& message);
    void report(Outgoing& message, Outcome outcome);
    void finish(Outgoing& message, Outcome outcome);

    /// Messages that are still to be sent or to get their outcome.
    std::size_t unreported() const { return unreported_; }
    std::size_t charged() const;

    std::size_t outcomes() const { return outcomes_.size(); }
    event::MessageSettled take_outcome() { return outcomes_.pop_front(); }

    void note_shed() { ++shed_; }
    std::uint64_t shed() const { return shed_; }

    /// The count wraps.
    void note_key_started() { ++keys_started_; }
    std::uint32_t keys_started() const { return keys_started_; }

    bool has_refused() const { return refused_ != 0; }
    bool has_refused(std::uint8_t channel) const { return (refused_ >> channel & 1U) != 0; }

    /// While a channel is held back it is not writable, whatever room it has.
    void hold_back(std::uint8_t channel, bool held) {
        held_back_ = (held_back_ & ~(1U << channel)) | (held ? 1U << channel : 0);
    }

    /// Whether a channel that refused a message now has room for it, and some to spare.
    bool is_writable() const { return has_refused() && writable_channels() != 0; }
    bool take_writable();

    /// Arms `take_writable` for a refusal made elsewhere.
    void note_refusal(std::uint8_t channel, std::size_t size);

    BlockPool& pool() { return context_.pool; }
    void trim();

private:
    using Charges = std::array<std::uint32_t, wire::Lane::count / 3>;

    struct Indexes {
        explicit Indexes(BlockPool& pool)
            : by_key(PoolAllocator<int>(pool)), by_expiry(PoolAllocator<int>(pool)) {}

        PooledMap<std::tuple<std::uint8_t, std::uint64_t, MessageId>, Outgoing*> by_key;
        PooledMap<std::pair<Time, MessageId>, Outgoing*> by_expiry;
    };

    std::size_t limit(std::size_t channel) const {
        return channel == wire::reserved_channel ? reserved_capacity : limit_;
    }
    std::uint32_t writable_channels() const;
    void unindex(const Outgoing& message);

    Context& context_;
    Charges charged_{};
    std::unique_ptr<Charges> wanted_; ///< By the messages last refused. Only after a refusal.
    std::uint32_t refused_ = 0;       ///< A bit for each channel.
    std::uint32_t held_back_ = 0;     ///< Likewise.
    std::uint32_t limit_ = 0;
    std::uint32_t keys_started_ = 0;
    std::uint64_t shed_ = 0;
    std::size_t unreported_ = 0;
    Time next_expiry_ = never;
    std::unique_ptr<Indexes> indexes_; ///< Only while messages have keys or a `ttl`.
    Ring<event::MessageSettled> outcomes_;
};

} // namespace taut::detail
