#pragma once

#include "base/never.h"
#include "base/settings.h"
#include "path/cap_change.h"
#include "path/congestion/controller.h"

namespace taut::detail {

/// Spaces packets at the controller's pace, and keeps to `max_rate`.
class Pacer {
public:
    explicit Pacer(const Settings& settings) : settings_(settings) {}

    /// A packet is waiting, so starts the timer for when both the pace and `max_rate` allow it.
    void hold();

    /// Whether `max_rate` lets a packet go that is waiting. A refusal starts the timer.
    bool cap_allows(Time now);

    /// How late the application usually is for the timer. Its packets leave in bursts that long.
    Duration lateness() const { return lateness_; }

    bool is_pacing(Time now) const { return pace_.free_at > now; }
    bool is_capping(Time now) const { return cap_.free_at > now; }
    bool waits_for_cap() const { return held_back_ && cap_.free_at > pace_.free_at; }

    void on_sent(Time now, std::size_t bytes, std::optional<Pace> pace, Duration srtt);

    /// Everything sent has been answered within `rtt`. A wait that was set while the link was far
    /// slower is cut short.
    void on_flight_answered(Time now, Duration rtt, Duration least_rtt);

    /// For a new controller, which owes nothing of the old one's wait.
    void forget_pace() {
        pace_ = {};
        wake_ = earlier(wake_, later(cap_.free_at, Time{}));
    }

    /// When `max_rate` next lets a packet go for its ack alone. Acks do not wait behind data, but
    /// count against the rate, and leave it half while it waits.
    Time next_ack() const { return acks_.free_at; }
    void on_ack_sent(Time now, std::size_t bytes);

    void on_cap_changed(const CapChange& change) {
        cap_.free_at = change.moved(cap_.free_at);
        acks_.free_at = change.moved(acks_.free_at);
    }

    /// Nothing is waiting any more.
    void rest() { held_back_ = false; }
    Time deadline() const { return held_back_ ? wake_ : never; }

private:
    /// A token bucket whose tokens are time.
    struct Bucket {
        Time free_at = Time::min();

        void spend(Time now, Duration cost, Duration most_saved) {
            free_at = std::max(free_at, now - most_saved) + cost;
        }
    };

    Duration time_at_max_rate(std::size_t bytes) const;

    const Settings& settings_;
    Bucket pace_;
    Bucket cap_;
    Bucket acks_;
    Duration burst_{}; ///< What the pace lets go at once.
    Time wake_{};
    Time last_woken_ = Time::min();
    Duration lateness_{};
    bool held_back_ = false;
};

} // namespace taut::detail
