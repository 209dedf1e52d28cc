#pragma once

#include "base/never.h"

namespace taut::routing {

/// Spaces out something that keeps being of no use: each wait is twice the last.
template <int FirstSeconds, int LongestSeconds>
class Backoff {
public:
    bool allows(Time now) const { return now >= until_; }

    void wait(Time now) {
        until_ = now + next_;
        next_ = detail::earlier(2 * next_, std::chrono::seconds(LongestSeconds));
    }

private:
    Time until_ = Time::min();
    Duration next_ = std::chrono::seconds(FirstSeconds);
};

} // namespace taut::routing
