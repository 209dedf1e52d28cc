#include "repair/planner.h"

namespace taut::repair {
namespace {

using namespace std::chrono_literals;

/// The share of packets left to resends. A request and its reply together stay under 1%.
constexpr double most_residual_loss = 0.004;

/// On a stream each such packet holds up a round trip of others, and light loss is cheap to mend,
/// so repair leaves no more than this share of the losses.
constexpr double residual_share_on_streams = 0.04;

constexpr std::size_t most_repairs = 16;
constexpr unsigned copies_in_a_fade = 4;

/// How many packets' worth of unspent budget is kept for later.
constexpr double saved_packets = 32;

/// The chance that a packet is lost, and so are at least `repairs` of the rest of its group.
double chance_unrepaired(std::size_t sources, std::size_t repairs, double loss) {
    std::array<double, most_repairs + 1> exactly{1.0}; // That many lost so far, below `repairs`.
    for (std::size_t other = 1; other < sources + repairs; ++other) {
        for (std::size_t lost = repairs; lost > 0; --lost) {
            exactly[lost] = exactly[lost] * (1 - loss) + exactly[lost - 1] * loss;
        }
        exactly[0] *= 1 - loss;
    }
    double fewer = 0;
    for (std::size_t lost = 0; lost < repairs; ++lost) {
        fewer += exactly[lost];
    }
    return loss * (1 - fewer);
}

} // namespace

double repairs_needed(std::size_t sources, double loss) {
    const double residual_loss =
        sources == 1 ? most_residual_loss
                     : std::min(most_residual_loss, loss * residual_share_on_streams);
    double before = loss;
    for (std::size_t repairs = 1; before > residual_loss; ++repairs) {
        const double after = chance_unrepaired(sources, repairs, loss);
        if (after <= residual_loss) {
            return static_cast<double>(repairs) - (residual_loss - after) / (before - after);
        }
        if (repairs == most_repairs) {
            return most_repairs;
        }
        before = after;
    }
    return 0;
}

void Planner::on_loss_report(Time now) {
    guard_.on_loss_report(now, loss_, group_.size() > 2);
    for (std::size_t i = 0; i < largest_group; ++i) {
        needed_[i] = repairs_needed(i + 1, loss_.rate());
    }
}

unsigned Planner::copies() const {
    const auto whole = static_cast<unsigned>(needed_[0]);
    return whole + (needed_[0] > whole ? 1 : 0);
}

Duration Planner::on_source(Time now, std::size_t bytes, bool resend) {
    const Duration longest_wait = rtt_.smoothed() / 2;
    while (!group_.empty() &&
           (group_.size() == largest_group || now - group_.front() > longest_wait)) {
        group_.pop_front();
    }
    group_.push_back(now);
    sent_since_source_ = 0;
    if (group_.size() == 1) {
        return plan_copies(now, bytes, resend);
    }
    const auto size = static_cast<std::int64_t>(group_.size());
    const Duration gap = (now - group_.front()) / (size - 1);
    const Duration silence = std::max<Duration>(2 * gap, std::min<Duration>(1ms, longest_wait));
    owed_ += needed_[group_.size() - 1] / static_cast<double>(size);
    next_at_ = now;
    spacing_ = {};
    tail_at_ = now + silence;
    return std::min(std::max(size * gap, silence), longest_wait);
}

unsigned Planner::affordable_copies(std::size_t bytes, bool resend) const {
    // Copying only some messages leaves the tail as it was. Resends are the tail, so a budget too
    // small to copy everything goes to them.
    if (redundancy_ < 1 && !resend) {
        return 0;
    }
    const double paid_for = redundancy_ + budget_ / static_cast<double>(bytes);
    return static_cast<unsigned>(std::min<double>(paid_for, most_repairs));
}

Duration Planner::plan_copies(Time now, std::size_t bytes, bool resend) {
    tail_at_ = detail::never;
    const unsigned affordable = affordable_copies(bytes, resend);
    if (!loss_.bursty()) {
        const unsigned count = std::min(copies(), affordable);
        owed_ = count;
        spacing_ = std::min<Duration>(1ms, rtt_.smoothed() / 8);
        next_at_ = now + spacing_;
        return count * spacing_;
    }
    // In a fade a close copy shares the original's fate, so spread them over the round trip.
    // A resend means that a fade is under way, and is rare enough to deserve more.
    const unsigned count = std::min(resend ? copies_in_a_fade : 1, affordable);
    owed_ = count;
    spacing_ = rtt_.smoothed() / (count + 1);
    next_at_ = now + spacing_;
    return {};
}

void Planner::earn(std::size_t bytes) {
    const double share = redundancy_ * static_cast<double>(bytes);
    budget_ = std::max(budget_, std::min(budget_ + share, saved_packets * share));
}

bool Planner::take_turn(Time now) {
    if (owed_ < 1) {
        tail_at_ = detail::never;
        owed_ = copies() - std::min(copies(), sent_since_source_);
    }
    if (owed_ < 1 || !guard_.allows(now)) {
        cancel();
        return false;
    }
    owed_ -= 1;
    next_at_ = now + spacing_;
    ++sent_since_source_;
    return true;
}

bool Planner::spend(std::size_t bytes) {
    if (budget_ < static_cast<double>(bytes)) {
        return false;
    }
    budget_ -= static_cast<double>(bytes);
    return true;
}

void Planner::cancel() {
    owed_ = 0;
    tail_at_ = detail::never;
}

} // namespace taut::repair
