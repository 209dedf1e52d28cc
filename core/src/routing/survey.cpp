#include "routing/survey.h"

#include <tuple>

#include "base/heap_sort.h"

namespace taut::routing {
namespace {

using namespace std::chrono_literals;
using Candidate = Survey::Candidate;

constexpr std::size_t most_candidates = 64;

/// What a relay must save in one-way delay to be worth its bytes.
constexpr Duration least_gain = 20ms;

/// A loss holds up a message and those behind it, and it is the tail that counts.
constexpr int round_trips_per_loss = 8;

Duration between_stamps(std::uint64_t from, std::uint64_t to) {
    // A member's clock is its own word, so it must not be able to overflow a sum.
    const auto bounded = [](std::uint64_t stamp) {
        return static_cast<std::int64_t>(stamp % (std::uint64_t{1} << 50));
    };
    return std::chrono::microseconds(bounded(to) - bounded(from));
}

/// By how much a way must be quicker than one with this round trip, to count as quicker.
Duration margin_for(Duration rtt) {
    return std::max(least_gain, rtt / 4);
}

void keep_least(std::optional<Duration>& least, Duration sample) {
    least = std::min(least.value_or(sample), sample);
}

Survey::Choice choice_of(const Candidate& candidate, RouteReason reason) {
    return {candidate.way, candidate.rtt.value_or(Duration{}), reason};
}

} // namespace

bool Survey::add(const Way& way, std::uint32_t tag) {
    unsigned taken = 0;
    for (const Candidate& candidate : candidates_) {
        taken |= candidate.active ? 1U << candidate.slot : 0;
    }
    const auto slot = static_cast<std::uint8_t>(std::countr_one(taken));
    if (slot == wire::max_slots || candidates_.size() == most_candidates || has_tried(way)) {
        return false;
    }
    candidates_.push_back({way, tag, slot});
    return true;
}

void Survey::begin_round(std::uint64_t stamp) {
    assert(rounds() < most_rounds);
    stamps_.push_back(stamp);
    for (Candidate& candidate : candidates_) {
        candidate.sent |= candidate.active ? last_rounds(1) : 0;
    }
}

const Candidate* Survey::on_report(const wire::Report& report, std::uint64_t arrival,
                                   std::uint64_t now) {
    const auto round = std::ranges::find(stamps_, report.round);
    const auto answered = std::ranges::find(candidates_, report.tag, &Candidate::tag);
    if (round == stamps_.end() || answered == candidates_.end()) {
        return nullptr;
    }
    const std::uint64_t bit = std::uint64_t{1} << (round - stamps_.begin());
    answered->arrived |= bit & answered->sent;
    keep_least(answered->delay, between_stamps(report.round, arrival));
    keep_least(answered->rtt, between_stamps(report.round, now));
    // A new address has to return its own tag. For the rest, this makes up for a lost report.
    for (Candidate& other : candidates_) {
        if (!other.way.address && (report.arrived >> other.slot & 1) != 0) {
            other.arrived |= bit & other.sent;
        }
    }
    return &*answered;
}

void Survey::vouch(const Way& way, std::uint32_t tag, std::uint64_t stamp, Duration rtt) {
    const auto begun = std::ranges::upper_bound(stamps_, stamp) - stamps_.begin();
    if (begun == 0) {
        return;
    }
    const std::uint64_t round = std::uint64_t{1} << (begun - 1);
    retire_silent();
    add(way, tag);
    const auto found = std::ranges::find(candidates_, way, &Candidate::way);
    if (found != candidates_.end()) {
        found->sent |= round;
        found->arrived |= round;
        keep_least(found->rtt, rtt);
    }
}

void Survey::retire_silent() {
    for (Candidate& candidate : std::span(candidates_).subspan(1)) {
        if (!candidate.way.via.empty() && candidate.sent != 0 && candidate.arrived == 0) {
            candidate.active = false;
        }
    }
}

void Survey::keep_best(std::size_t count) {
    std::vector<const Candidate*> best = ranked();
    std::erase_if(best, [](const Candidate* one) { return one->way.via.empty() || !one->active; });
    best.resize(std::min(best.size(), count));
    for (Candidate& candidate : std::span(candidates_).subspan(1)) {
        if (!candidate.way.via.empty() && std::ranges::count(best, &candidate) == 0) {
            candidate.active = false;
        }
    }
}

bool Survey::any_answered() const {
    return std::ranges::any_of(candidates_, [](const Candidate& one) { return one.arrived != 0; });
}

Duration Survey::slowest_rtt() const {
    Duration slowest{};
    for (const Candidate& candidate : candidates_) {
        if (candidate.active && candidate.rtt) {
            slowest = std::max(slowest, *candidate.rtt);
        }
    }
    return slowest;
}

unsigned Survey::silent_rounds() const {
    return rounds() - static_cast<unsigned>(std::bit_width(present().arrived));
}

std::optional<Survey::Choice> Survey::rescuer() const {
    for (const Candidate* challenger : ranked()) {
        // The direct way was left for a reason, so one lucky scout does not bring it back.
        // Nor does one that took long: it may have found room in a queue that dropped the other.
        const bool slow = unloaded_rtt_ && challenger->rtt > 5 * *unloaded_rtt_ + 5 * least_gain;
        const int needed = challenger->way == Way{} || (slow && !challenger->way.address) ? 3 : 1;
        if (std::popcount(challenger->arrived & last_rounds(silent_rounds())) >= needed) {
            return choice_of(*challenger,
                             challenger->way.address ? RouteReason::Moved : RouteReason::Silence);
        }
    }
    return std::nullopt;
}

std::optional<Survey::Choice> Survey::improvement(unsigned patience) const {
    for (const Candidate* challenger : ranked()) {
        if (!challenger->way.address && loses_clearly_less(*challenger)) {
            return choice_of(*challenger, RouteReason::Loss);
        }
        const Tally lately = tally(*challenger, last_rounds(patience));
        const std::optional<RouteReason> reason = wins_on_time(*challenger);
        if (reason && lately.rounds == static_cast<int>(patience) && lately.own <= lately.present &&
            2 * lately.own <= lately.rounds) {
            return choice_of(*challenger, *reason);
        }
    }
    return std::nullopt;
}

bool Survey::may_lose_less() const {
    return std::ranges::any_of(ranked(), [this](const Candidate* challenger) {
        const Tally all = tally(*challenger);
        return challenger->active && all.own < all.present;
    });
}

bool Survey::may_be_quicker() const {
    return std::ranges::any_of(ranked(), [this](const Candidate* challenger) {
        const Tally all = tally(*challenger);
        return challenger->active && all.own <= all.present && wins_on_time(*challenger);
    });
}

bool Survey::direct_way_falters() const {
    const auto direct = std::ranges::find(candidates_, Way{}, &Candidate::way);
    return direct != candidates_.end() && (direct->arrived & 1) != 0 &&
           tally(*direct).own > tally(*direct).present;
}

bool Survey::direct_way_has_answered() const {
    const auto direct = std::ranges::find(candidates_, Way{}, &Candidate::way);
    return direct != candidates_.end() && (direct->arrived & last_rounds(1)) != 0;
}

std::vector<Life> Survey::backups() const {
    std::vector<Life> relays;
    const Candidate& main = present();
    for (const Candidate* challenger : ranked()) {
        if (challenger->way.via.size() != 1 || !challenger->delay || !main.delay || !main.rtt) {
            continue;
        }
        // Copies that were far quicker would make every packet without one seem lost.
        const Duration lag = *challenger->delay - *main.delay;
        if (lag < std::max(*main.rtt, least_gain) && -lag <= margin_for(*main.rtt)) {
            relays.push_back(challenger->way.via.front());
        }
    }
    return relays;
}

/// The challengers that have answered: fewest misses first, then fewest relays, then quickest.
std::vector<const Candidate*> Survey::ranked() const {
    std::vector<const Candidate*> order;
    for (const Candidate& candidate : std::span(candidates_).subspan(1)) {
        if (candidate.arrived != 0 && candidate.rtt) {
            order.push_back(&candidate);
        }
    }
    detail::heap_sort(order, {}, [](const Candidate* one) {
        return std::tuple(!one->active, std::popcount(one->sent & ~one->arrived),
                          one->way.via.size(), one->delay.value_or(Duration::max()), one);
    });
    return order;
}

Survey::Tally Survey::tally(const Candidate& challenger, std::uint64_t rounds) const {
    const std::uint64_t shared = challenger.sent & rounds;
    return {std::popcount(shared), std::popcount(shared & ~challenger.arrived),
            std::popcount(shared & ~present().arrived)};
}

std::uint64_t Survey::last_rounds(unsigned count) const {
    const auto below = [](unsigned round) {
        return round == most_rounds ? ~std::uint64_t{0} : (std::uint64_t{1} << round) - 1;
    };
    return below(rounds()) & ~below(rounds() - std::min(count, rounds()));
}

/// By two standard deviations of a sign test, and by enough to pay for any longer delay.
bool Survey::loses_clearly_less(const Candidate& challenger) const {
    const Tally all = tally(challenger);
    const int gain = all.present - all.own;
    if (gain <= 0 || (gain - 1) * (gain - 1) < 4 * (all.present + all.own)) {
        return false;
    }
    const Candidate& main = present();
    if (!challenger.delay || !main.delay || !main.rtt) {
        return true;
    }
    const Duration saved = std::max(*main.rtt, least_gain) * round_trips_per_loss * gain;
    return *challenger.delay - *main.delay < saved / all.rounds;
}

/// The two margins differ, so that ways which are nearly equal do not take turns.
std::optional<RouteReason> Survey::wins_on_time(const Candidate& challenger) const {
    const Candidate& main = present();
    if (!challenger.delay || !main.delay || !main.rtt ||
        (challenger.way.address && main.way.via.empty())) {
        return std::nullopt; // A new address never displaces one that works.
    }
    const Duration margin = margin_for(*main.rtt);
    const Duration gain = *main.delay - *challenger.delay;
    if (challenger.way.via.size() < main.way.via.size() && gain >= -margin / 2) {
        return RouteReason::Shorter;
    }
    // Any way looks slow while it carries the load, and the queue would only move with it.
    const Duration queue = *main.rtt - std::min(*main.rtt, unloaded_rtt_.value_or(*main.rtt));
    return gain - queue > margin ? std::optional(RouteReason::Delay) : std::nullopt;
}

} // namespace taut::routing
