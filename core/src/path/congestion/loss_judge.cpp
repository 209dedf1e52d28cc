#include "path/congestion/loss_judge.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace taut::detail {
namespace {

/// Less loss than this above the noise costs less than reacting to it.
constexpr float tolerance = 0.008F;

/// An overflowing queue lets some of each burst through. The rest of a run over more bursts than
/// this is a fade, and is left out.
constexpr std::uint8_t longest_run = 3;

constexpr float remembered_packets = 2000;

} // namespace

void LossJudge::Tally::add(const Tally& other, float weight) {
    packets += weight * other.packets;
    lost += weight * other.lost;
    runs += weight * other.runs;
}

void LossJudge::on_settled(bool lost, bool leading, bool harmless) {
    const bool starts_run = lost && run_ == 0;
    if (!lost) {
        run_ = 0;
    } else if (run_ <= longest_run && (leading || starts_run)) {
        ++run_;
    }
    if (run_ <= longest_run) {
        (harmless ? noise_ : recent_).add({1, lost ? 1.0F : 0.0F, starts_run ? 1.0F : 0.0F});
    }
}

void LossJudge::on_found() {
    Tally& tally = recent_.lost >= 1 ? recent_ : noise_;
    if (tally.lost >= 1) {
        tally.add({0, -1, -tally.runs / tally.lost});
    }
}

void LossJudge::on_rebuilt(std::uint64_t packets) {
    const float count = std::min(static_cast<float>(packets), recent_.packets - recent_.lost);
    recent_.add({0, count, count});
}

/// By this many standard deviations of the difference, had both tallies one cause.
bool LossJudge::exceeds_noise(float deviations, float least_known) const {
    const float known = std::max({noise_.packets, least_known, 1.0F});
    if (recent_.packets < 1) {
        return false;
    }
    const float pooled = (known * noise() + recent_.lost) / (known + recent_.packets);
    // Losses that come in runs vary the more for it.
    const float run = noise_.runs >= 3
                          ? 2 * noise_.lost / noise_.runs * (1 - noise()) - 1
                          : recent_.lost / std::max(recent_.runs, 1.0F) * (1 - recent_.share());
    const float variance =
        std::max(run, 1.0F) * pooled * (1 - pooled) * (1 / known + 1 / recent_.packets);
    // Few losses are far from normally distributed, hence the half.
    return (recent_.lost - 0.5F) / recent_.packets - noise() > deviations * std::sqrt(variance);
}

bool LossJudge::is_excessive(float margin, float least_known) const {
    if (recent_.runs < 2 || recent_.share() <= noise() + tolerance + margin) {
        return false;
    }
    const bool is_unlikely = recent_.packets >= 48 && recent_.share() > most_likely_noise &&
                             exceeds_noise(2, well_known);
    return is_unlikely || is_heavy() || (recent_.runs >= 3 && exceeds_noise(3, least_known));
}

bool LossJudge::is_significant() const {
    return recent_.runs > 0 && (noise_.runs < 1 || exceeds_noise(2.5F, well_known) || is_heavy());
}

bool LossJudge::is_suspicious() const {
    return recent_.lost > 1 && recent_.share() > noise() + tolerance &&
           (exceeds_noise(2, recent_.packets / 2) ||
            recent_.share() > std::max(most_likely_noise, noise() + 0.1F));
}

bool LossJudge::is_heavy() const {
    return recent_.packets >= 24 && recent_.runs > 1 && recent_.share() > 0.45F + 0.55F * noise() &&
           (noise_.runs < 3 || exceeds_noise(3, recent_.packets / 2));
}

void LossJudge::learn() {
    noise_.add(std::exchange(recent_, {}));
    if (noise_.packets > remembered_packets) {
        noise_.add(noise_, remembered_packets / noise_.packets - 1);
    }
}

void LossJudge::forget_if_innocent() {
    if (recent_.share() <= noise() + tolerance || recent_.packets > 16 * remembered_packets) {
        forget();
    }
}

void LossJudge::begin_trial() {
    accused_ = std::exchange(recent_, {});
}

/// Enough packets that noise would have struck several times.
bool LossJudge::has_trial_enough() const {
    return recent_.packets >= 24 && recent_.packets * accused_.run_share() >= 8;
}

bool LossJudge::has_remained() const {
    const float before = std::min(noise(), accused_.share());
    return recent_.share() > before + std::max(0.5F * (accused_.share() - before), tolerance / 2);
}

float LossJudge::excess() const {
    return std::max(1 - (1 - accused_.share()) / (1 - std::min(noise(), 0.9F)), 0.0F);
}

void LossJudge::end_trial(bool remained) {
    // Either the noise has changed, or some congestion had been taken for it.
    const float expected = recent_.packets * noise();
    if (exceeds_noise(3, recent_.packets / 2) ||
        recent_.lost < expected - 3 * std::sqrt(expected)) {
        noise_ = {};
    }
    if (remained && accused_.share() < most_likely_noise) {
        noise_.add(accused_);
    }
    learn();
}

} // namespace taut::detail
