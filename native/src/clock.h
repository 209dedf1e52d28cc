#pragma once

#include "taut/types.h"

namespace taut::detail {

/// `CLOCK_MONOTONIC`, which is what `steady_clock` reads on Linux.
inline Time monotonic_now() {
    return std::chrono::steady_clock::now().time_since_epoch();
}

/// Saturates, so that `Duration::max()` means never.
inline Time add_delay(Time now, Duration delay) {
    return delay > Time::max() - now ? Time::max() : now + delay;
}

} // namespace taut::detail
