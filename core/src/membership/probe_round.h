#pragma once

#include "membership/context.h"

namespace taut::membership {

/// SWIM's shuffled round-robin: every live member is probed once in each pass, in random order.
class ProbeRound {
public:
    explicit ProbeRound(Context& context) : context_(context) {}

    Time deadline() const { return next_turn_; }

    /// Gives a member that has become live a turn in this pass, which may have long to run.
    void add(Life life) {
        if (waiting_.size() < 2 * context_.table.size()) {
            waiting_.push_back(life);
        }
        if (next_turn_ == never) {
            next_turn_ = context_.now + context_.random_delay(context_.config.probe_interval);
        }
    }

    /// Whose turn it is. Null when nobody else is live, which also stops the timer.
    Entry* take_turn() {
        if (context_.table.live().empty()) [[unlikely]] {
            next_turn_ = never;
            return nullptr;
        }
        next_turn_ = context_.now + context_.config.probe_interval;
        for (;;) {
            Entry* const entry = context_.table.find(draw());
            prefetch(entry);
            if (entry && entry->member.live()) [[likely]] {
                return entry;
            }
        }
    }

private:
    Life draw() {
        if (waiting_.empty()) [[unlikely]] {
            for (const Entry* entry : context_.table.live()) {
                waiting_.push_back(entry->member.life);
            }
        }
        const auto chosen = static_cast<std::size_t>(context_.random.below(waiting_.size()));
        const Life life = std::exchange(waiting_[chosen], waiting_.back());
        waiting_.pop_back();
        return life;
    }

    Context& context_;
    std::vector<Life> waiting_;
    Time next_turn_ = never;
};

} // namespace taut::membership
