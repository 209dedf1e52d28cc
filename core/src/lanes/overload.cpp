#include "lanes/overload.h"

#include <algorithm>

#include "wire/crc32c.h"

namespace taut::detail {
namespace {

using namespace std::chrono_literals;

constexpr Duration least_period = 1s;

/// On a long path, a rate that is still rising must not pass for overload.
constexpr int least_trips_per_period = 8;

constexpr Duration fresh_wait = 250ms;

/// Its two ends tell a message from the next, at a cost that a loop of retries does not notice.
std::uint32_t fingerprint(ByteSpan payload) {
    const std::size_t part = std::min<std::size_t>(payload.size(), 256);
    const auto size = static_cast<std::uint32_t>(payload.size());
    return wire::crc32c(payload.last(part), wire::crc32c(payload.first(part), size));
}

} // namespace

void Overload::on_offer(const Offer& offer) {
    period_.offered += offer.payload.size() + 1;
    const bool may_be_polling = habit_ == Habit::FillsUp && offer.batch != batch_;
    if (refused_ && offer.told_to_wait && !may_be_polling &&
        *refused_ != fingerprint(offer.payload)) {
        habit_ = Habit::MovesOn;
    }
}

void Overload::on_accepted(const Offer& offer) {
    refused_.reset();
    batch_bytes_ = (offer.batch == batch_ ? batch_bytes_ : 0) + offer.payload.size() + 1;
    batch_ = offer.batch;
    period_.largest_batch = std::max(period_.largest_batch, batch_bytes_);
}

void Overload::on_refused(const Offer& offer, bool buffer_full) {
    if (!refused_ && offer.batch == batch_ && buffer_full) {
        habit_ = Habit::FillsUp;
    }
    refused_ = fingerprint(offer.payload);
}

void Overload::on_turn(Time now, Duration trip) {
    period_began_ = earlier(period_began_, now);
    const Duration length = now - period_began_;
    if (length < later(least_period, least_trips_per_period * trip)) {
        return;
    }
    overloaded_periods_ =
        period_.offered >= period_.sent ? std::min(overloaded_periods_ + 1, 2U) : 0;
    last_fresh_backlog_ = std::max(period_.largest_batch,
                                   period_.sent / static_cast<std::uint64_t>(length / fresh_wait));
    period_ = {};
    period_began_ = now;
}

void Overload::on_empty() {
    habit_ = habit_ == Habit::FillsUp ? Habit::Waits : habit_;
    period_ = {};
    period_began_ = never;
    overloaded_periods_ = 0;
}

bool Overload::should_refuse(std::uint64_t backlog) const {
    return is_lasting() && habit_ == Habit::Waits && backlog > 2 * fresh_backlog();
}

std::uint64_t Overload::fresh_backlog() const {
    return std::max(last_fresh_backlog_, period_.largest_batch);
}

} // namespace taut::detail
