#pragma once

#include "lanes/newest_keys.h"
#include "lanes/outgoing.h"
#include "wire/frames.h"

namespace taut::detail {

/// Flow control, as the sender keeps it. A reliable message takes its whole charge when it starts,
/// and returns it when the peer reports it delivered, so a hole or a partial message always has
/// room to complete. Fragmented messages have their own account, so that one cannot use up the
/// credit of small ones, and so has the reserved channel.
class Credit {
public:
    Credit() = default;
    Credit(std::uint32_t granted, std::size_t max_message)
        : granted_(granted), usable_(granted),
          max_message_(static_cast<std::uint32_t>(max_message)) {}

    void set_longest_whole(std::size_t bytes) {
        longest_whole_ = static_cast<std::uint32_t>(bytes);
    }

    /// Uses no more than this of what the peer granted.
    void keep_within(std::uint64_t bytes) {
        usable_ = static_cast<std::uint32_t>(std::min<std::uint64_t>(granted_, bytes));
    }

    bool must_fragment(const Outgoing& message) const {
        const std::size_t preamble = message.perishable ? wire::max_preamble_size : 0;
        return message.size + preamble > longest_whole_;
    }

    bool peer_refuses(const Outgoing& message) const {
        return message.size > max_message_ && !message.lane.reserved();
    }

    /// One lane never gets it all, so that a hole in it leaves the others room.
    bool covers(const Outgoing& message, std::size_t lane_charge) const {
        const Account account = account_of(message, must_fragment(message));
        if (used_[account] == 0 || !message.lane.reliable()) {
            return true;
        }
        const std::uint64_t limit = limit_of(account);
        return used_[account] + message.charge() <= limit &&
               (account != Whole || lane_charge < limit - limit / 8);
    }

    void take(const Outgoing& message) {
        const Account account = account_of(message, message.fragmented);
        assert(used_[account] == 0 || used_[account] + message.charge() <= limit_of(account));
        used_[account] += message.charge();
    }

    void give_back(const Outgoing& message) {
        // The path's size may have changed since it started.
        const Account account = account_of(message, message.fragmented);
        assert(used_[account] >= message.charge());
        used_[account] -= message.charge();
    }

    /// The peer remembers a key for at least twice this many others. Its table follows its
    /// `receive_buffer`, which is what it grants if it was set, and else at least 1 MiB.
    std::size_t keys_kept() const {
        return NewestKeys::generation_size(std::min(granted_, std::uint32_t{1} << 20)) / 2;
    }

    bool in_use() const { return (used_[Whole] | used_[Fragmented] | used_[Reserved]) != 0; }

    /// The most that a sender who keeps these rules can have outstanding on the user's channels.
    static std::uint64_t most_outstanding(const Settings& receiver) {
        return std::uint64_t{2} * receiver.most_receive_buffer + receiver.max_message +
               receiver.max_datagram + 2 * message_charge;
    }

private:
    enum Account : std::uint8_t { Whole, Fragmented, Reserved };

    static Account account_of(const Outgoing& message, bool fragmented) {
        return message.lane.reserved() ? Reserved : fragmented ? Fragmented : Whole;
    }

    std::uint64_t limit_of(Account account) const {
        if (account == Fragmented) {
            return std::uint64_t{usable_} + max_message_ + message_charge;
        }
        return account == Whole ? usable_ : reserved_capacity;
    }

    std::array<std::uint64_t, 3> used_{};
    std::uint32_t granted_ = 0;
    std::uint32_t usable_ = 0;
    std::uint32_t max_message_ = 0;
    std::uint32_t longest_whole_ = 0;
};

} // namespace taut::detail
