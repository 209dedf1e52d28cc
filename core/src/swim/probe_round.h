#pragma once

#include <set>

#include "base/ring.h"
#include "swim/context.h"

namespace taut::membership {

/// SWIM's round-robin: every live member is probed once in each pass, in a random order. Unlike the
/// paper's, the order lasts from pass to pass, or a member could wait two passes for its turn.
class ProbeRound {
public:
    explicit ProbeRound(Context& context) : context_(context) {}

    Time deadline() const { return next_turn_; }

    /// Gives a member that has become live a random place, unless it still has one.
    void add(Life life) {
        if (order_.size() >= 2 * context_.table.size()) {
            for (std::size_t left = order_.size(); left > 0; --left) {
                rotate();
            }
        }
        if (placed_.insert(life).second) {
            order_.push_back(life);
            const auto place = static_cast<std::size_t>(context_.random.below(order_.size()));
            std::swap(order_.back(), order_[place]);
        }
        if (next_turn_ == never) {
            next_turn_ = context_.now + context_.random_delay(context_.config.probe_interval);
        }
    }

    /// Whose turn it is. Null when nobody else is live, which also stops the timer.
    Entry* take_turn(Duration least_interval) {
        if (context_.table.live().empty()) {
            next_turn_ = never;
            return nullptr;
        }
        next_turn_ = context_.now + detail::later(context_.config.probe_interval, least_interval);
        for (;;) {
            if (Entry* const entry = rotate()) {
                return entry;
            }
        }
    }

private:
    /// Moves the first member to the back, and gives it. One that is no longer live drops out.
    Entry* rotate() {
        assert(!order_.empty() && order_.size() == placed_.size());
        const Life life = order_.pop_front();
        Entry* const entry = context_.table.find(life);
        if (!entry || !entry->member.live()) {
            placed_.erase(life);
            return nullptr;
        }
        order_.push_back(life);
        return entry;
    }

    Context& context_;
    detail::Ring<Life> order_; ///< The next turn is at the front.
    std::set<Life> placed_;    ///< The same lives.
    Time next_turn_ = never;
};

} // namespace taut::membership
