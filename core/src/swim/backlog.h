#pragma once

#include <algorithm>
#include <array>
#include <utility>

#include "base/never.h"

namespace taut::membership {

/// Notices when this node's own link holds its gossip for long. Whatever it then sends in alarm
/// makes answers later still, and on a narrow link that would never end.
class Backlog {
public:
    /// `wait` is how much longer the ping that left at `asked` took than pings to that member can.
    void on_answer(Time now, Time asked, Duration wait) {
        using namespace std::chrono_literals;
        // A queue keeps answers apart. Those of a member that wakes come at once, and count once.
        const Duration apart = std::chrono::abs(asked - std::exchange(last_asked_, asked));
        if (now - std::exchange(last_answer_, now) < detail::later(apart / 4, 2ms)) {
            waits_[0] = detail::earlier(waits_[0], wait);
        } else {
            waits_ = {wait, waits_[0], waits_[1]};
        }
    }

    /// Zero unless it is long. One late answer may be its member's doing, but not several in a
    /// row; and a queue would bring more, where silence is a cut.
    Duration length(Time now) const {
        using namespace std::chrono_literals;
        const Duration wait = detail::earlier(std::ranges::min(waits_), 10s);
        return wait > 500ms && now - last_answer_ < wait + 1s ? wait : Duration{};
    }

private:
    std::array<Duration, 3> waits_{};
    Time last_asked_{};
    Time last_answer_{};
};

} // namespace taut::membership
