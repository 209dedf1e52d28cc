#pragma once

#include <optional>

#include "base/ring.h"
#include "wire/frames.h"

namespace taut::detail {

/// The receiver's count of packets that never arrived. Unlike acks, it shows losses that repair
/// hid. A packet is counted once the sender's floor passes it, so reordering is not loss.
class LossMeter {
public:
    explicit LossMeter(std::uint64_t first_number) : counted_(first_number) {}

    void on_arrival(std::uint64_t number, std::uint64_t floor);

    /// The totals, when they have moved enough to be worth their bytes.
    std::optional<wire::LossReport> news() const;
    void on_reported() { reported_ = totals_; }
    void trim() { arrived_.trim(); }

private:
    void note_out_of_turn(std::uint64_t number);
    void count_up_to(std::uint64_t number);
    void count(std::uint64_t packets, bool lost);

    std::uint64_t counted_;
    Ring<bool> arrived_; ///< From `counted_` on.
    wire::LossReport totals_;
    wire::LossReport reported_;
    bool in_run_ = false;
};

/// The sender's view of its path, from the receiver's reports, weighted towards recent packets.
class LossEstimate {
public:
    void on_report(const wire::LossReport& totals);

    /// The path is another one now.
    void forget() { packets_ = lost_ = runs_ = 0; }

    double rate() const { return packets_ > 0 ? lost_ / packets_ : 0.0; }

    /// Whether a loss makes the next packet's much likelier, as in a fade.
    bool bursty() const { return lost_ >= 3 && 1 - runs_ / lost_ > rate() + 0.15; }

    const wire::LossReport& totals() const { return totals_; }

private:
    wire::LossReport totals_;
    double packets_ = 0;
    double lost_ = 0;
    double runs_ = 0;
};

} // namespace taut::detail
