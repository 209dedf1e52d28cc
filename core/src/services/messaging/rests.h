#pragma once

#include <set>

#include "node/handler_time.h"
#include "services/messaging/flow.h"
#include "wire/envelope.h"

namespace taut::detail::messaging {

/// Keeps a slow handler from holding up other topics and services, whose messages may be held
/// behind its own. A flow whose handler uses up a driving call's time *rests* until the others have
/// had their turn.
class Rests {
public:
    using Flows = std::set<std::pair<wire::Life, FlowId>>;

    bool empty() const { return resting_.empty(); }

    /// Whether a message of that flow is to be held.
    bool passes_over(wire::Life from, FlowId flow) {
        const bool rests = resting_.contains({from, flow});
        passed_over_ += rests ? 1 : 0;
        return rests;
    }

    void on_call_in_time() { ++calls_; }

    void on_time_used_up(wire::Life from, FlowId flow, Time now) {
        if (std::exchange(calls_, 0) < quick_calls && now >= next_may_begin_) {
            resting_.emplace(from, flow);
            ends_ = now + longest;
        }
    }

    /// Other handlers may be so slow that the turns never end.
    bool is_over(Time now) const { return !empty() && ends_ <= now; }

    /// Passing over a backlog may itself have used up the time. So handlers now get several times
    /// what that costs, before any is blamed again.
    Flows end(Time now) {
        next_may_begin_ = now + least_work + std::exchange(passed_over_, 0) * work_for_each_passed;
        return std::exchange(resting_, {});
    }

private:
    /// Handlers that make this many calls in their time soon clear any backlog.
    static constexpr std::size_t quick_calls = 1024;
    static constexpr Duration longest = std::chrono::milliseconds(100);
    static constexpr Duration least_work = HandlerTime::allowance / 2;
    static constexpr Duration work_for_each_passed = std::chrono::nanoseconds(500);

    Flows resting_;
    Time ends_{};
    Time next_may_begin_ = Time::min();
    std::size_t calls_ = 0;
    std::int64_t passed_over_ = 0;
};

} // namespace taut::detail::messaging
