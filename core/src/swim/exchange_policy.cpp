#include "swim/exchange_policy.h"

#include <algorithm>

namespace taut::membership {
namespace {

constexpr unsigned mismatches_before_exchange = 3;

/// Views differ all the time while a relay is full, and tables would keep it so.
constexpr int rests_before_relayed = 5;

} // namespace

void ExchangePolicy::on_digest(Life sender, std::uint32_t digest, bool newly_met) {
    if (downloading_) {
        return;
    }
    const bool agrees = digest == context_.table.digest();
    mismatches_ = agrees ? 0 : std::min(mismatches_ + 1, mismatches_before_exchange);
    if (!agrees) {
        // Two halves that each agree among themselves never make a run, but differ always alike.
        const std::uint32_t difference = digest ^ context_.table.digest();
        repeats_ = std::exchange(difference_, difference) == difference ? repeats_ + 1 : 1;
    }
    const bool with_sender =
        !agrees && (newly_met || std::max(mismatches_, repeats_) >= mismatches_before_exchange ||
                    dialer_.takes_view_from(sender));
    const bool is_costly =
        context_.table.find(sender)->relayed && !newly_met && !dialer_.awaiting_view();
    const Duration rest = context_.config.sync_interval * (is_costly ? rests_before_relayed : 1);
    const bool rested = !last_exchange_ || context_.now - *last_exchange_ >= rest;
    if (rested && (with_sender || dialer_.awaiting_view())) {
        begin_exchanges(sender, with_sender);
    }
}

void ExchangePolicy::begin_exchanges(Life sender, bool with_sender) {
    mismatches_ = repeats_ = 0;
    last_exchange_ = context_.now;
    if (with_sender) {
        ask(sender);
    }
    if (dialer_.awaiting_view() && !dialer_.takes_view_from(sender)) {
        ask(dialer_.live_introducer().value());
    }
}

} // namespace taut::membership
