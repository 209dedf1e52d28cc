#include "node/migration.h"

namespace taut::detail {
namespace {

constexpr Duration check_repeat = std::chrono::milliseconds(100);
constexpr Duration rest_after_false_move = std::chrono::milliseconds(500);
constexpr std::size_t most_parcels = 4;

} // namespace

void Migration::on_stray(Time now, const Route& route, const Route& present, RandomSource& dice) {
    if (now < next_check_ || (trial_ && trial_->rtt)) {
        return;
    }
    next_check_ = now + check_repeat;
    if (!trial_ || trial_->route.remote != route.remote) {
        const std::uint64_t new_nonce = dice.random();
        trial_ = Trial{route, new_nonce, dice.random(), now};
    }
    post(present, {.nonce = trial_->old_nonce});
    post(route, {.nonce = trial_->new_nonce});
}

void Migration::on_check(Time now, const wire::Check& check, const Route& back) {
    if (!check.answer) {
        post(back, {.nonce = check.nonce, .answer = true});
    } else if (trial_ && check.nonce == trial_->old_nonce) {
        trial_.reset();
        next_check_ = now + rest_after_false_move;
    } else if (trial_ && check.nonce == trial_->new_nonce && !trial_->rtt) {
        // It may answer any of the repeats, and the old address gets as long again as the last
        // took.
        const Time last_check = later(trial_->began, next_check_ - check_repeat);
        trial_->rtt = now - last_check;
        trial_->began = last_check;
    }
}

std::optional<Route> Migration::take_move(Time now) {
    if (!trial_ || deadline() > now) {
        return std::nullopt;
    }
    const Route route = trial_->route;
    trial_.reset();
    return route;
}

void Migration::post(const Route& to, const wire::Check& check) {
    if (parcels_.size() < most_parcels) {
        parcels_.push_back({to, check});
    }
}

} // namespace taut::detail
