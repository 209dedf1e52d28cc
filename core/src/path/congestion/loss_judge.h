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

    LossJudge() = default;
    explicit LossJudge(const Tally& noise) : noise_(noise) {}
    const Tally& noise_tally() const { return noise_; }

    /// A `harmless` packet cannot have met an overflow, so it counts towards the noise.
    void on_settled(bool lost, bool leading, bool harmless);
    void on_found();
    void on_rebuilt(std::uint64_t packets);

    /// More loss than this is taken for noise only after a trial.
    static constexpr float most_likely_noise = 0.3F;

    void forget_noise() { noise_ = {}; }
    float noise() const { return noise_.share(); }
    const Tally& recent() const { return recent_; }

    /// Recent loss is above the noise by more than chance explains, and by enough to matter.
    /// The noise counts as measured on at least `least_known` packets.
    bool is_excessive(float margin, float least_known) const;
    static constexpr float well_known = 200;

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
    void end_trial(bool remained);

    /// The share of packets that the last trial blames on congestion.
    float excess() const;

private:
    bool exceeds_noise(float deviations, float least_known) const;

    Tally noise_;
    Tally recent_;
    Tally accused_; ///< What began the trial.
    std::uint8_t run_ = 0;
};

} // namespace taut::detail
