#pragma once

#include "tcp/congestion.h"

namespace taut::lab::tcp {

/// What Reno and CUBIC share: slow start, and proportional rate reduction (RFC 9937) after a loss.
/// Linux counts in whole segments. On a lossy link the window is a few, so the rounding matters.
class LossBased : public Congestion {
public:
    bool in_initial_slow_start() const final { return threshold_ == unset; }
    std::string_view state(Phase phase) const final;

    void on_ack(const AckSignal& ack) final;
    void on_flight(const Flight& flight) final;
    void on_send(Time /*now*/, bool /*restarts*/, bool /*app_limited*/) override {
        ++sent_in_recovery_;
    }
    void on_loss() final;
    void on_recovered(Phase phase) final;
    void on_undo() final;
    void on_overdue(std::uint64_t in_flight) final { reduce(1, in_flight, false); }
    void on_timeout(std::uint64_t in_flight) override;

protected:
    static constexpr std::uint64_t unset = UINT64_MAX;

    /// Called at a loss. Gives the window to come down to.
    virtual std::uint64_t back_off() = 0;
    virtual void avoid_congestion(std::uint64_t delivered, const AckSignal& ack) = 0;

    /// Adds a segment to the window for each `price` that are delivered.
    void grow(std::uint64_t delivered, std::uint64_t price);

    std::uint64_t threshold_ = unset;

private:
    void reduce(std::uint64_t delivered, std::uint64_t in_flight, bool safe);

    Flight busiest_;
    std::uint64_t credit_ = 0; ///< Delivered since the window last grew.

    std::uint64_t window_before_ = 0;
    std::uint64_t threshold_before_ = 0;
    std::uint64_t delivered_in_recovery_ = 0;
    std::uint64_t sent_in_recovery_ = 0;
};

} // namespace taut::lab::tcp
