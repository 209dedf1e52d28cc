#pragma once

#include "path/loss_meter.h"
#include "routing/backoff.h"
#include "routing/survey.h"

namespace taut::routing {

/// Decides whether data for one member is also copied through relays. It is while losses come in
/// bursts, which repair on the same path cannot beat, and for as long as the copies prove useful.
class SecondPath {
public:
    const std::vector<Life>& relays() const { return relays_; }

    void on_loss(Time now, const detail::LossEstimate& loss);
    bool sees_fades() const { return fading_; }

    /// Whether it is time to choose relays, or to choose them anew.
    bool wants_relays(Time now) const;
    void choose(Time now, std::vector<Life> best_first, double redundancy);

    /// The member's count of copies that brought it something new.
    void on_rescued(Time now, std::uint32_t rescued);

    void on_route_changed();
    void drop(Life relay);

private:
    struct Counts {
        wire::LossReport loss;
        std::uint32_t rescued = 0;
    };

    std::vector<Life> relays_;
    bool fading_ = false;
    Time last_loss_{};
    wire::LossReport loss_;
    std::uint64_t lost_when_bursty_ = 0;
    std::optional<Counts> trial_start_;
    Time next_choice_ = Time::min();
    Backoff<2, 64> no_relay_;
    Backoff<60, 960> useless_;
};

} // namespace taut::routing
