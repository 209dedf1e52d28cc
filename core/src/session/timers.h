#pragma once

#include <algorithm>

#include "session/reporter.h"

namespace taut::detail {

struct Deadline {
    Time at{};
    TimerTerm term = TimerTerm::Fixed;
};

/// Stands for a timer that is not running. It compares later than every other.
inline constexpr Time never = Time::max();

/// The table of one peer's timers.
class Timers {
public:
    static constexpr std::size_t count = static_cast<std::size_t>(Timer::Trim) + 1;

    explicit Timers(Reporter& reporter) : reporter_(reporter) { due_.fill(never); }

    void set(Timer timer, Time at) { set(timer, Deadline{at}); }

    void set(Timer timer, Deadline deadline) {
        const auto slot = static_cast<std::size_t>(timer);
        if (std::exchange(due_[slot], deadline.at) != deadline.at) {
            terms_[slot] = deadline.term;
            const auto at = deadline.at == never ? std::nullopt : std::optional(deadline.at);
            reporter_.emit(event::TimerSet{timer, at, deadline.term});
        }
    }

    /// Stops the timer if it is due, and says whether it was.
    bool fire(Timer timer, Time now) {
        const auto slot = static_cast<std::size_t>(timer);
        if (due_[slot] > now) {
            return false;
        }
        due_[slot] = never;
        reporter_.emit(event::TimerFired{timer, terms_[slot]});
        return true;
    }

    Time earliest() const {
        Time earliest = never;
#pragma GCC unroll 16
        for (const Time due : due_) {
            earliest = std::min(earliest, due);
        }
        return earliest;
    }

private:
    Reporter& reporter_;
    std::array<Time, count> due_;
    std::array<TimerTerm, count> terms_{};
};

} // namespace taut::detail
