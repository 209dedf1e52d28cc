#pragma once

#include <array>

#include "repair/congestion_guard.h"

namespace taut::repair {

/// Repair packets needed for a group of `sources` packets at this loss, so that few are left to
/// wait for a resend. It is fractional between whole answers.
double repairs_needed(std::size_t sources, double loss);

/// Decides how much repair to send, and when: the least that pays, within the budget.
class Planner {
public:
    Planner(double redundancy, const detail::RttEstimator& rtt, const detail::LossEstimate& loss)
        : redundancy_(redundancy), rtt_(rtt), loss_(loss), guard_(rtt) {}

    CongestionGuard& guard() { return guard_; }
    void on_loss_report(Time now);

    /// Whether the next data packet should be protected.
    bool protects(Time now) const { return needed_[0] > 0 && guard_.allows(now); }

    /// Schedules a protected packet's repair, and gives how long that may take to rebuild it.
    Duration on_source(Time now, std::size_t bytes, bool resend);

    /// Every data packet adds to the budget.
    void earn(std::size_t bytes);

    Time deadline() const { return owed_ >= 1 ? next_at_ : tail_at_; }

    /// Takes the turn that `deadline` announced; false if no repair is due after all.
    bool take_turn(Time now);

    /// Charges a repair packet to the budget if it can pay.
    bool spend(std::size_t bytes);

    /// Forgets what is owed.
    void cancel();

    void trim() { group_ = {}; }

private:
    /// A group is as many packets as went in half a round trip: waiting longer gains little over a
    /// resend. Larger groups than this save few bytes and rebuild later.
    static constexpr std::size_t largest_group = 6;

    unsigned copies() const;
    unsigned affordable_copies(std::size_t bytes, bool resend) const;
    Duration plan_copies(Time now, std::size_t bytes, bool resend);

    double redundancy_;
    const detail::RttEstimator& rtt_;
    const detail::LossEstimate& loss_;
    CongestionGuard guard_;

    std::array<double, largest_group> needed_{}; ///< By group size less one.
    detail::Ring<Time> group_;
    double budget_ = 0;
    double owed_ = 0;
    Time next_at_{};
    Duration spacing_{};

    /// When a stream counts as stopped, so that its last packet is topped up like a lone one.
    Time tail_at_ = detail::never;
    unsigned sent_since_source_ = 0;
};

} // namespace taut::repair
