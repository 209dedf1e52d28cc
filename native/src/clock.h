#pragma once

#include <ctime>

#include "taut/types.h"

namespace taut::detail {

/// Unlike `CLOCK_MONOTONIC`, and so `steady_clock`, this runs on while the machine is suspended.
/// A message's age and a peer's silence do too.
#ifdef CLOCK_BOOTTIME
inline constexpr clockid_t clock_id = CLOCK_BOOTTIME;
#else
inline constexpr clockid_t clock_id = CLOCK_MONOTONIC; // On macOS it is this one that runs on.
#endif

inline Time monotonic_now() {
    timespec now{};
    clock_gettime(clock_id, &now);
    return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
}

/// Saturates, so that `Duration::max()` means never.
inline Time add_delay(Time now, Duration delay) {
    return delay > Time::max() - now ? Time::max() : now + delay;
}

} // namespace taut::detail
