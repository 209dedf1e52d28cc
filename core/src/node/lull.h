#pragma once

#include "base/never.h"

namespace taut::detail {

/// Notices when a steady flow from the peer stops. This side may have moved, or lost its NAT's
/// mapping, and one that only receives would never know: it must speak for the peer to find it.
class Lull {
public:
    void on_packet(Time now) {
        if (now - last_ > gap_in_a_flow) {
            since_ = now;
            longest_gap_ = {};
        } else {
            longest_gap_ = later(longest_gap_, now - last_);
        }
        last_ = now;
        calls_left_ = now - since_ >= shortest_flow ? calls : 0;
    }

    Time deadline() const {
        const Duration wait = calls_left_ == calls ? least_wait + longest_gap_ : last_call;
        return calls_left_ == 0 ? never : last_ + wait;
    }

    /// True if it is time to speak.
    bool fire(Time now) {
        const bool due = deadline() <= now;
        calls_left_ -= due ? 1 : 0;
        return due;
    }

private:
    static constexpr Duration gap_in_a_flow = std::chrono::milliseconds(350);
    static constexpr Duration least_wait = std::chrono::milliseconds(120);
    static constexpr Duration last_call = std::chrono::milliseconds(600);
    static constexpr Duration shortest_flow = std::chrono::milliseconds(200);
    static constexpr int calls = 2;

    Time since_{};
    Time last_{};
    Duration longest_gap_{};
    int calls_left_ = 0;
};

} // namespace taut::detail
