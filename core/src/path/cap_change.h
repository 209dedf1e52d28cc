#pragma once

#include <optional>

#include "base/never.h"

namespace taut::detail {

/// A cap on a rate has been changed while running.
struct CapChange {
    Time now;
    std::optional<std::uint64_t> before;
    std::optional<std::uint64_t> after;

    /// When the bytes that were to be paid for by `paid_at` now will be.
    Time moved(Time paid_at) const {
        if (!before || !after || paid_at <= now) {
            return earlier(paid_at, now);
        }
        const double stretch = static_cast<double>(*before) / static_cast<double>(*after);
        return now + std::chrono::duration_cast<Duration>((paid_at - now) * stretch);
    }
};

} // namespace taut::detail
