#include "services/messaging/scheduler.h"

namespace taut::detail::messaging {
namespace {

constexpr std::size_t light_slot = 0;
constexpr std::size_t short_slot = 1;
constexpr std::size_t first_long_slot = 2;

/// As much as the connection lets pass a full window.
constexpr std::size_t most_light_weight = 1024;
constexpr std::size_t always_short_weight = std::size_t{16} << 10;

} // namespace

/// A message also counts as short while those in the other channels all dwarf it.
std::size_t Scheduler::most_short_weight() const {
    const auto long_weights = std::span(lent_weights_).subspan(first_long_slot);
    return std::max(always_short_weight, std::ranges::min(long_weights) / 8);
}

bool Scheduler::starts_long(const Flow& flow) const {
    const std::size_t weight = flow.queue.empty() ? 0 : flow.queue.front().weight();
    return weight > always_short_weight && weight > most_short_weight();
}

void Scheduler::add(Flow& flow) {
    if (!std::exchange(flow.scheduled, true)) {
        ++scheduled_;
        requeue(flow);
    }
}

[[gnu::noinline]] void Scheduler::requeue(Flow& flow) {
    if (flow.queue.empty()) {
        flow.scheduled = false;
        --scheduled_;
        channels_.on_idle(flow);
    } else if (flow.queue.weight() <= most_light_weight) {
        wait_in(light_, flow);
    } else {
        wait_in(starts_long(flow) ? long_ : busy_, flow);
    }
}

void Scheduler::wait_in(Turns& turns, Flow& flow) {
    const Parcel& first = flow.queue.front();
    turns.add(flow, std::max(first.weight(), std::min(flow.queue.weight(), batch_size())),
              settings_.priorities[first.channel]);
}

bool Scheduler::feed() {
    // A flow that gives up one channel may be due on another, and no packet need follow. But flows
    // that find every channel full would pass between them for ever.
    const std::uint64_t batches_before = batches_;
    bool again = true;
    for (bool first = true; again; first = false) {
        const std::uint64_t batches_so_far = batches_;
        feed_light();
        const bool had_light = !light_.empty();
        lend_free_slots();
        for (std::size_t slot = first_long_slot; slot < borrowers_.size(); ++slot) {
            feed_lent(slot);
        }
        feed_lent(short_slot);
        lend_free_slots();
        again = !had_light && !light_.empty() && (first || batches_ != batches_so_far);
    }
    return batches_ != batches_before;
}

void Scheduler::feed_light() {
    if (leaving_.empty() && light_.empty()) {
        return;
    }
    std::uint64_t backlog = channels_.backlog(light_slot);
    while (!leaving_.empty() && leaving_.front().mark + backlog <= light_fed_ &&
           channels_.has_started(*leaving_.front().flow, light_slot)) {
        requeue(*leaving_.pop_front().flow);
    }
    while (!light_.empty() && backlog < low_water()) {
        Flow& flow = light_.take();
        if (flow.queue.empty() || flow.queue.weight() > most_light_weight) {
            requeue(flow);
            continue;
        }
        const std::size_t added = send_batch(flow, light_slot);
        if (added == 0 && !flow.queue.empty()) {
            wait_in(busy_, flow); // A topic with a slow handler may have filled the channel.
            continue;
        }
        light_fed_ += added;
        backlog += added;
        leaving_.push_back({&flow, light_fed_});
        if (!flow.queue.empty()) {
            return;
        }
    }
}

Turns* Scheduler::rivals_for(std::size_t slot) {
    if (slot != short_slot && !long_.empty()) {
        return &long_;
    }
    return busy_.empty() ? nullptr : &busy_;
}

unsigned Scheduler::priority_of(const Flow& flow) const {
    return flow.queue.empty() ? 0 : settings_.priorities[flow.queue.front().channel];
}

/// The connection weighs only the flows that have a channel. So one keeps its own against a lesser
/// rival, while that rival has an equal to take turns with.
bool Scheduler::must_give_way(std::size_t slot) {
    const Turns* const rivals = rivals_for(slot);
    if (rivals == nullptr) {
        return false;
    }
    const unsigned rival = priority_of(rivals->next());
    if (rival >= priority_of(*borrowers_[slot])) {
        return true;
    }
    for (std::size_t other = short_slot; other < borrowers_.size(); ++other) {
        if (rivals_for(other) == rivals && borrowers_[other] != nullptr &&
            priority_of(*borrowers_[other]) <= rival) {
            return false;
        }
    }
    return true;
}

bool Scheduler::has_free_slot(std::size_t first) const {
    return std::ranges::count(std::span(borrowers_).subspan(first), nullptr) > 0;
}

/// Outcomes come in a channel's order. So a flow keeps to where its own messages await theirs, and
/// keeps away from another's, whose handler may be slow.
std::size_t Scheduler::best_free_slot(std::size_t first, const Flow& flow) const {
    std::size_t best = first;
    int best_merit = 0;
    for (std::size_t slot = first; slot < borrowers_.size(); ++slot) {
        const std::optional<FlowId> oldest = channels_.oldest_in(slot);
        const int merit = oldest == flow.id ? 3 : oldest ? 1 : 2;
        if (borrowers_[slot] == nullptr && merit > best_merit) {
            best = slot;
            best_merit = merit;
        }
    }
    return best;
}

void Scheduler::lend_free_slots() {
    for (;;) {
        if (!long_.empty() && has_free_slot(first_long_slot)) {
            lend(long_);
        } else if (!busy_.empty() && has_free_slot(short_slot)) {
            lend(busy_);
        } else {
            return;
        }
    }
}

void Scheduler::lend(Turns& turns) {
    Flow& flow = turns.take();
    const bool is_long = starts_long(flow);
    if (flow.queue.empty() || is_long != (&turns == &long_)) {
        return requeue(flow);
    }
    const std::size_t slot = best_free_slot(is_long ? first_long_slot : short_slot, flow);
    borrowers_[slot] = &flow;
    send_lent(slot);
}

void Scheduler::feed_lent(std::size_t slot) {
    Flow*& borrower = borrowers_[slot];
    if (borrower == nullptr) {
        return;
    }
    const std::uint64_t backlog = channels_.backlog(slot);
    if (!borrower->queue.empty() && !must_give_way(slot) &&
        (slot != short_slot || !starts_long(*borrower))) {
        if (backlog < low_water()) {
            send_lent(slot);
        }
    } else if (backlog == 0) {
        lent_weights_[slot] = 0;
        requeue(*std::exchange(borrower, nullptr));
        lend_free_slots();
    }
}

void Scheduler::send_lent(std::size_t slot) {
    const std::size_t most_short_before = most_short_weight();
    send_batch(*borrowers_[slot], slot);
    if (most_short_weight() > most_short_before) {
        for (Flow* const flow : long_.take_all([&](const Flow& f) { return !starts_long(f); })) {
            requeue(*flow);
        }
    }
}

std::size_t Scheduler::send_batch(Flow& flow, std::size_t slot) {
    const std::size_t heaviest = slot >= first_long_slot ? SIZE_MAX : most_short_weight();
    const Batch batch = channels_.send_batch(flow, slot, batch_size(), heaviest);
    batches_ += batch.moved ? 1 : 0;
    lent_weights_[slot] = batch.moved ? batch.bytes : lent_weights_[slot];
    return batch.bytes;
}

} // namespace taut::detail::messaging
