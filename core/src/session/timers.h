#pragma once

#include <algorithm>

#include "session/reporter.h"

namespace taut::detail {

struct Deadline {
    Time at{};
    TimerTerm term = TimerTerm::Fixed;

    friend bool operator==(const Deadline&, const Deadline&) = default;
};

/// Stands for a timer that is not running. It compares later than every other.
inline constexpr Time never = Time::max();

/// The table of one peer's timers.
class Timers {
public:
    static constexpr std::size_t count = static_cast<std::size_t>(Timer::Trim) + 1;

    explicit Timers(Reporter& reporter) : reporter_(reporter) { deadlines_.fill({never}); }

    void set(Timer timer, Time at) { set(timer, Deadline{at}); }

    void set(Timer timer, Deadline deadline) {
        Deadline& slot = deadlines_[static_cast<std::size_t>(timer)];
        if (slot.at != deadline.at) {
            slot = deadline;
            const auto at = slot.at == never ? std::nullopt : std::optional(slot.at);
            reporter_.emit(event::TimerSet{timer, at, slot.term});
        }
    }

    /// Stops the timer if it is due, and says whether it was.
    bool fire(Timer timer, Time now) {
        Deadline& slot = deadlines_[static_cast<std::size_t>(timer)];
        if (slot.at > now) {
            return false;
        }
        slot.at = never;
        reporter_.emit(event::TimerFired{timer, slot.term});
        return true;
    }

    Time earliest() const {
        Time first = never;
        for (const Deadline& deadline : deadlines_) {
            first = std::min(first, deadline.at);
        }
        return first;
    }

private:
    Reporter& reporter_;
    std::array<Deadline, count> deadlines_;
};

} // namespace taut::detail
