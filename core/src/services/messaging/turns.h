#pragma once

#include "services/messaging/flow.h"

namespace taut::detail::messaging {

/// Flows that wait for a channel, in self-clocked fair order (Golestani, 1994): the one that would
/// finish first, for its weight, goes next.
class Turns {
public:
    explicit Turns(BlockPool& pool) : waiting_(PoolAllocator<int>(pool)) {}

    bool empty() const { return waiting_.empty(); }
    const Flow& next() const { return *waiting_.begin()->second; }

    void add(Flow& flow, std::size_t bytes, unsigned priority) {
        const std::uint64_t cost = std::uint64_t{bytes} << (highest_priority - priority);
        waiting_.emplace(std::pair(clock_ + cost, arrivals_++), &flow);
    }

    Flow& take() {
        const auto first = waiting_.extract(waiting_.begin());
        clock_ = waiting_.empty() ? 0 : first.key().first;
        return *first.mapped();
    }

    /// Takes the flows that are `chosen`, whatever their turn.
    template <typename Chosen>
    std::vector<Flow*> take_all(const Chosen& chosen) {
        std::vector<Flow*> taken;
        for (auto next = waiting_.begin(); next != waiting_.end();) {
            if (chosen(*next->second)) {
                taken.push_back(next->second);
                next = waiting_.erase(next);
            } else {
                ++next;
            }
        }
        return taken;
    }

private:
    PooledMap<std::pair<std::uint64_t, std::uint64_t>, Flow*> waiting_;
    std::uint64_t clock_ = 0;
    std::uint64_t arrivals_ = 0;
};

} // namespace taut::detail::messaging
