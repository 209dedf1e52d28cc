#pragma once

#include <map>
#include <utility>

#include "taut/message.h"

namespace taut::python {

/// Counts the outcomes that are owed, without an entry for each message. Not thread-safe.
class Ledger {
public:
    /// Ids rise.
    void expect(MessageId id, std::size_t outcomes) {
        last_id_ = id;
        since_mark_ += outcomes;
    }

    /// Names all the messages so far.
    MessageId mark() {
        if (since_mark_ > 0) {
            owed_up_to_[last_id_] = std::exchange(since_mark_, 0);
        }
        return last_id_;
    }

    /// Says whether a mark may have been settled.
    bool enter(MessageId id, Outcome outcome) {
        undelivered_ += outcome == Outcome::Delivered ? 0 : 1;
        const auto stretch = owed_up_to_.lower_bound(id);
        if (stretch == owed_up_to_.end()) {
            --since_mark_;
            return false;
        }
        if (--stretch->second > 0) {
            return false;
        }
        owed_up_to_.erase(stretch);
        return true;
    }

    bool is_settled(MessageId mark) const {
        return owed_up_to_.empty() || owed_up_to_.begin()->first > mark;
    }

    std::uint64_t take_undelivered() { return std::exchange(undelivered_, 0); }

private:
    std::map<MessageId, std::size_t> owed_up_to_; ///< Each mark, and after the one before it.
    std::size_t since_mark_ = 0;
    MessageId last_id_ = 0;
    std::uint64_t undelivered_ = 0;
};

} // namespace taut::python
