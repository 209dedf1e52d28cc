#include "path/congestion/loss_judge.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace taut::detail {
namespace {

/// Less loss than this above the noise costs less than reacting to it.
constexpr float tolerance = 0.015F;

constexpr float remembered_packets = 2000;

/// Standard deviations that chance is allowed.
constexpr float deviations = 3;

} // namespace

void LossJudge::Tally::add(const Tally& other, float weight) {
    packets += weight * other.packets;
    lost += weight * other.lost;
    runs += weight * other.runs;
}

void LossJudge::on_lost(std::uint64_t number) {
    const auto low_bits = static_cast<std::uint32_t>(number);
    recent_.add({1, 1, std::exchange(next_of_run_, low_bits + 1) == low_bits ? 0.0F : 1.0F});
}

void LossJudge::on_found() {
    recent_.lost = std::max(recent_.lost - 1, 0.0F);
    recent_.runs = std::min(recent_.runs, recent_.lost);
}

void LossJudge::on_rebuilt(std::uint64_t packets) {
    const float count = std::min(static_cast<float>(packets), recent_.packets - recent_.lost);
    recent_.add({0, count, count});
}

bool LossJudge::has_more_runs_than_noise(float margin) const {
    const float expected = recent_.packets * noise_.run_share();
    const float doubt = 1 + recent_.packets / std::max(noise_.packets, 1.0F);
    return recent_.runs > expected + deviations * std::sqrt(expected * doubt) + margin;
}

bool LossJudge::is_excessive() const {
    return recent_.runs > 1 && recent_.share() > noise() + tolerance &&
           (has_more_runs_than_noise(2) || is_heavy());
}

bool LossJudge::is_significant() const {
    return recent_.runs > 0 && (has_more_runs_than_noise(0) || is_heavy());
}

bool LossJudge::is_suspicious() const {
    const float expected = recent_.packets * noise();
    return recent_.runs > 1 && recent_.lost > expected + std::sqrt(expected);
}

bool LossJudge::is_heavy() const {
    return recent_.packets >= 16 && recent_.runs > 1 && recent_.share() > 0.4F + 0.6F * noise();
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

void LossJudge::end_trial() {
    // Either the noise has changed, or some congestion had been taken for it.
    if (has_more_runs_than_noise(2) || recent_.share() < noise() / 2) {
        noise_ = {};
    }
    learn();
}

} // namespace taut::detail
