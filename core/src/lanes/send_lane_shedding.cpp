// What a lane gives up when it is offered more than the link carries: whole messages, and for
// choice those that it has not begun.

#include "lanes/send_lane.h"

namespace taut::detail {
namespace {

using namespace std::chrono_literals;

/// A class 0 lane with less than this waiting is not worth watching.
constexpr std::uint64_t least_watched_backlog = 2048;

/// How many later messages may pass a class 2 key before it counts as starved.
constexpr std::int32_t most_overtaken = 2;

std::int32_t turns_after(std::uint32_t turn, std::uint32_t other) {
    return static_cast<std::int32_t>(turn - other);
}

/// Whether the link has been silent for so long that a fresh start beats finishing the message.
bool is_stalled(std::uint32_t size, const Manifest& manifest) {
    return manifest.unanswered > 500ms + 8 * manifest.trip + 2 * time_to_send(size, manifest.rate);
}

} // namespace

Shedding& SendLane::shedding() {
    if (!shedding_) {
        shedding_ = std::make_unique<Shedding>(buffer_.pool());
    }
    return *shedding_;
}

void SendLane::shed(Outgoing& message) {
    if (!message.started) {
        buffer_.note_shed();
    }
    cancel(message);
}

[[gnu::noinline]] void SendLane::expire(Outgoing& message) {
    if (!message.started || &message == partial_) {
        shedding().triage.on_expired(message, message.started ? partial_offset_ : 0);
    }
    shed(message);
}

void SendLane::push_keyed(Outgoing& message) {
    // Neither is the count of messages that wait, which would cost every message something.
    const std::uint64_t ahead =
        std::min<std::uint64_t>(backlog_ / message.weight(), buffer_.unreported());
    message.due_turn = static_cast<std::uint32_t>(next_sequence() + ahead);
    push(message);
}

void SendLane::replace(Outgoing& stale, Outgoing& fresh) {
    if (stale.started || stale.superseded) {
        push_keyed(fresh);
        supersede(stale);
    } else if (lane_.cls() != Class::ReliableOrdered) {
        waiting_.insert_before(stale, fresh);
        backlog_ += fresh.weight();
        shed(stale);
    } else if (turns_after(static_cast<std::uint32_t>(next_sequence()), stale.due_turn) >
                   most_overtaken &&
               buffer_.can_keep_replaced(lane_)) {
        // Order puts each new value at the back, where a key that changes often would stay.
        push_keyed(fresh);
        stale.superseded = true;
        shedding().superseded_may_wait = true;
    } else {
        push_keyed(fresh);
        if (turns_after(fresh.due_turn, stale.due_turn) > 0) {
            fresh.due_turn = stale.due_turn;
        }
        shed(stale);
    }
}

void SendLane::supersede(Outgoing& message) {
    if (message.superseded) {
        return;
    }
    if (!message.fragmented) {
        cancel(message); // The newer one is as quick to send as this is to resend.
        return;
    }
    message.superseded = true;
    finish_superseded(message);
}

void SendLane::finish_superseded(Outgoing& message) {
    buffer_.discharge(message);
    if (lane_.reliable()) {
        shedding().superseded[message.sequence].keys_started = buffer_.keys_started();
    }
}

bool SendLane::review_superseded(const Manifest& manifest) {
    if (partial_ != nullptr && partial_->superseded && is_stalled(partial_->size, manifest)) {
        cancel(*partial_);
    }
    if (!shedding_) {
        return partial_ != nullptr && partial_->superseded;
    }
    if (shedding_->superseded_may_wait &&
        (waiting_.front() == nullptr || is_stalled(0, manifest))) {
        drop_waiting_superseded();
    }
    auto& superseded = shedding_->superseded;
    while (!superseded.empty()) {
        auto& [sequence, record] = *superseded.begin();
        if (Outgoing* const message = still_wanted(sequence)) {
            if (is_worth_finishing(*message, record, manifest)) {
                return true;
            }
            cancel(*message);
        }
        superseded.erase(superseded.begin());
    }
    return shedding_->superseded_may_wait || (partial_ != nullptr && partial_->superseded);
}

bool SendLane::is_worth_finishing(const Outgoing& message, Shedding::Superseded& record,
                                  const Manifest& manifest) const {
    if (&message == partial_) {
        record.keys_started = buffer_.keys_started();
        return true;
    }
    record.packets_below = record.packets_below.value_or(manifest.number);
    // If all of it has arrived and there is no verdict, it waits for a handler, and has gone stale.
    const bool has_arrived = manifest.floor >= *record.packets_below && resends_.empty();
    // The peer tells that it is stale by its key, which a crowd of others could push out.
    const bool may_be_forgotten =
        lane_.cls() == Class::ReliableUnordered &&
        buffer_.keys_started() - record.keys_started > credit_.keys_kept();
    return !has_arrived && !may_be_forgotten && !is_stalled(message.size, manifest);
}

void SendLane::drop_waiting_superseded() {
    for (Outgoing* next = waiting_.front(); next != nullptr;) {
        Outgoing& message = *std::exchange(next, next->next);
        if (message.superseded) {
            shed(message);
        }
    }
    shedding_->superseded_may_wait = false;
}

[[gnu::noinline]] void SendLane::shed_before_starting(const Manifest& manifest) {
    shedding_->overload.on_turn(manifest.sent, manifest.trip);
    while (Outgoing* const next = waiting_.front()) {
        const Triage::Behind behind{*waiting_.back(), backlog_ - next->weight()};
        const bool passed_over =
            next->perishable ? shedding_->triage.passes_over(*next, credit_.must_fragment(*next),
                                                             behind, manifest)
                             : behind.bytes > 0 && shedding_->overload.should_shed(backlog_);
        if (!passed_over) {
            return;
        }
        shed(*next);
    }
}

[[gnu::noinline]] bool SendLane::admit_unreliable(ByteSpan payload, std::uint32_t batch) {
    if (!shedding_ && backlog_ + payload.size() < least_watched_backlog) {
        return buffer_.admit(lane_, payload.size(), nullptr);
    }
    Overload& overload = shedding().overload;
    const Overload::Offer offer{payload, batch, buffer_.has_refused(lane_.channel())};
    overload.on_offer(offer);
    const bool holds_back = overload.should_refuse(backlog_);
    buffer_.hold_back(lane_.channel(), holds_back);
    if (holds_back) {
        buffer_.note_refusal(lane_.channel(), payload.size());
    } else if (buffer_.admit(lane_, payload.size(), nullptr)) {
        overload.on_accepted(offer);
        return true;
    }
    overload.on_refused(offer, !holds_back);
    return false;
}

[[gnu::noinline]] void SendLane::note_started(Outgoing& message) {
    watch_backlog();
    if (message.keyed) {
        buffer_.note_key_started();
        if (message.superseded) {
            finish_superseded(message);
        }
    } else if (!message.perishable) {
        shedding_->overload.on_started(message.weight());
    }
}

void SendLane::watch_backlog() {
    if (shedding_ && !lane_.reliable() && backlog_ <= shedding_->overload.fresh_backlog()) {
        buffer_.hold_back(lane_.channel(), false);
    }
}

} // namespace taut::detail
