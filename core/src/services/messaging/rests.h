#pragma once

#include <set>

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
    bool includes(wire::Life from, FlowId flow) const { return resting_.contains({from, flow}); }

    void on_call_in_time() { ++calls_; }

    void on_time_used_up(wire::Life from, FlowId flow, Time now) {
        if (std::exchange(calls_, 0) < quick_calls) {
            resting_.emplace(from, flow);
            ends_ = now + longest;
        }
    }

    /// Other handlers may be so slow that the turns never end.
    bool is_over(Time now) const { return !empty() && ends_ <= now; }
    Flows end() { return std::exchange(resting_, {}); }

private:
    /// Handlers that make this many calls in their time soon clear any backlog, and passing over it
    /// would cost as much as they do.
    static constexpr std::size_t quick_calls = 1024;
    static constexpr Duration longest = std::chrono::milliseconds(100);

    Flows resting_;
    Time ends_{};
    std::size_t calls_ = 0;
};

} // namespace taut::detail::messaging
