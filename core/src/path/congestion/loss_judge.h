#pragma once

#include <cstdint>

namespace taut::detail {

/// Tells congestion from noise where no queue is deep enough to show as delay. Noise is the loss
/// that remains at a rate known to be safe; congestion is what comes on top.
class LossJudge {
public:
    /// A run of losses counts once towards significance, since a fade is one stroke of bad luck.
    struct Tally {
        float packets = 0;
        float lost = 0;
        float runs = 0;

        float share() const { return packets > 0 ? lost / packets : 0; }
        float run_share() const { return packets > 0 ? runs / packets : 0; }
        void add(const Tally& other, float weight = 1);
    };

    void on_acked() { ++recent_.packets; }
    void on_lost(std::uint64_t number);
    void on_found();
    void on_rebuilt(std::uint64_t packets);

    float noise() const { return noise_.share(); }
    const Tally& recent() const { return recent_; }

    /// Recent loss is above the noise by more than chance explains, and by enough to matter.
    bool is_excessive() const;

    /// Likewise, by any amount: what a loss-based rival would react to.
    bool is_significant() const;

    /// Above the noise, though it may yet be chance.
    bool is_suspicious() const;

    /// So far above the noise that no statistics are needed.
    bool is_heavy() const;

    /// Each of these three starts a new tally. The first takes the recent one for noise.
    void learn();
    void forget() { recent_ = {}; }
    void forget_if_innocent();

    /// A trial is a spell at a lower rate, to see whether the loss goes with it.
    void begin_trial();
    bool has_trial_enough() const;
    bool has_remained() const;
    void end_trial();

private:
    bool has_more_runs_than_noise(float margin) const;

    Tally noise_;
    Tally recent_;
    Tally accused_; ///< What began the trial.
    std::uint32_t next_of_run_ = UINT32_MAX;
};

} // namespace taut::detail
