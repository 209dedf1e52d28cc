#include "routing/second_path.h"

namespace taut::routing {
namespace {

using namespace std::chrono_literals;

constexpr Duration choice_lasts = 10s;

/// The estimate of loss forgets quickly, and may be zero between one fade and the next.
constexpr Duration calm_after = 10s;

/// The estimate of burstiness wavers, so it may be off for this long.
constexpr std::uint64_t losses_of_grace = 12;

/// A trial lasts for this many fades, and passes if copies made up for a tenth of the losses. Half
/// of those are of repair packets, which are not copied, and repair itself is often first.
constexpr std::uint64_t fades_per_trial = 8;
constexpr std::uint64_t losses_per_rescue = 10;

} // namespace

void SecondPath::on_loss(Time now, const detail::LossEstimate& loss) {
    if (std::exchange(loss_, loss.totals()).lost != loss_.lost) {
        last_loss_ = now;
        lost_when_bursty_ = loss.bursty() ? loss_.lost : lost_when_bursty_;
        fading_ = loss.bursty() || (fading_ && loss_.lost < lost_when_bursty_ + losses_of_grace);
    }
    fading_ = fading_ && now - last_loss_ < calm_after;
    if (!fading_) {
        relays_.clear();
        trial_start_.reset();
    }
}

bool SecondPath::wants_relays(Time now) const {
    return fading_ && now >= next_choice_ && no_relay_.allows(now) && useless_.allows(now);
}

void SecondPath::choose(Time now, std::vector<Life> best_first, double redundancy) {
    if (best_first.empty() && relays_.empty()) {
        return no_relay_.wait(now);
    }
    for (const Life relay : relays_) { // Its scouts may have met a fade.
        if (std::ranges::count(best_first, relay) == 0) {
            best_first.push_back(relay);
        }
    }
    // A relayed copy crosses two links that fade too, so it takes several. One share is left to
    // repair.
    const auto most = static_cast<std::size_t>(std::clamp(redundancy - 1, 1.0, 3.0));
    best_first.resize(std::min(best_first.size(), most));
    relays_ = std::move(best_first);
    no_relay_ = {};
    next_choice_ = now + choice_lasts;
}

void SecondPath::on_rescued(Time now, std::uint32_t rescued) {
    const Counts start = trial_start_.value_or(Counts{loss_, rescued});
    trial_start_ = start;
    if (relays_.empty() || loss_.runs < start.loss.runs) { // A new connection counts from zero.
        trial_start_.reset();
    } else if (loss_.runs - start.loss.runs >= fades_per_trial) {
        trial_start_ = Counts{loss_, rescued};
        if (losses_per_rescue * (rescued - start.rescued) < loss_.lost - start.loss.lost) {
            relays_.clear(); // The routes fail together.
            trial_start_.reset();
            useless_.wait(now);
        }
    }
}

void SecondPath::on_route_changed() {
    relays_.clear();
    trial_start_.reset();
    next_choice_ = Time::min();
}

void SecondPath::drop(Life relay) {
    if (std::erase(relays_, relay) > 0) {
        next_choice_ = Time::min();
    }
}

} // namespace taut::routing
