#pragma once

#include <deque>

#include "services/messaging/flow.h"

namespace taut::detail::messaging {

/// The reliable messages of one channel that await their outcome, by rising id. Those of a burst
/// differ only in counting up, and share an entry.
class InFlight {
public:
    struct Message {
        MessageId id = 0;
        Receipt receipt{};
        FlowId flow = 0;
        Flow* topic = nullptr; ///< A service's flow may be gone by the time of the outcome.
        bool ordered = false;
        std::uint64_t sequence = 0; ///< If it is ordered.

        Message after(std::uint64_t steps) const {
            return {id + steps, {receipt.kind, receipt.id + steps}, flow, topic,
                    ordered,    ordered ? sequence + steps : 0};
        }
        bool operator==(const Message&) const = default;
    };

    std::optional<FlowId> oldest_flow() const {
        return runs_.empty() ? std::nullopt : std::optional(runs_.front().first.flow);
    }

    void add(const Message& message) {
        if (!runs_.empty() && runs_.back().first.after(runs_.back().count) == message) {
            ++runs_.back().count;
        } else {
            runs_.push_back({message});
        }
    }

    /// False if no message has that id.
    bool take(MessageId id, Message& taken) {
        if (runs_.empty() || id < runs_.front().first.id) {
            return false;
        }
        Run& oldest = runs_.front();
        if (id != oldest.first.id || oldest.count == 1) {
            return take_any(id, taken);
        }
        taken = oldest.first;
        oldest = {taken.after(1), oldest.count - 1};
        return true;
    }

private:
    struct Run {
        Message first;
        std::uint64_t count = 1;
    };

    bool take_any(MessageId id, Message& taken);

    std::deque<Run> runs_;
};

} // namespace taut::detail::messaging
