#pragma once

#include <deque>

#include "swim/context.h"

namespace taut::membership {

/// The members of which there is news. Each is first pushed in packets of its own, then rides on
/// a few probes. What is sent is always the table's present belief.
class RumourQueue {
public:
    explicit RumourQueue(Context& context) : context_(context) {}

    /// Starts afresh for that member, ahead of older news.
    void spread(Entry& entry, std::uint32_t accuser = 0);

    /// Must come before the entry is erased, so that there are never more rumours than members.

    /// The rumour that has just been spread gives this address, and not the one in the table.
    void quote_address(const Entry& entry, const Endpoint& address);
    void withdraw(Entry& entry);

    bool empty() const { return pushing_.empty() && riding_.empty(); }
    bool has_news_to_push() const { return !pushing_.empty(); }

    /// Each appends the records that fit in `room` bytes, and counts them as sent once.
    void take_for_push(std::vector<Record>& records, std::size_t room);
    void take_for_piggyback(std::vector<Record>& records, std::size_t room);

private:
    struct Rumour {
        Life life = 0;
        std::uint32_t accuser = 0;
        unsigned sends_left = 0; ///< Pushes, then piggybacks.
        Time heard{};
        std::optional<Endpoint> address{};
    };

    bool is_outdated(const Rumour& rumour, const Entry& entry) const;
    void take(std::deque<Rumour>& queue, std::vector<Record>& records, std::size_t room);

    Context& context_;
    std::deque<Rumour> pushing_;
    std::deque<Rumour> riding_;
};

} // namespace taut::membership
