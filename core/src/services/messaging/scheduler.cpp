#include "services/messaging/scheduler.h"

namespace taut::detail::messaging {
namespace {

constexpr std::size_t light_slot = 0;
constexpr std::size_t short_slot = 1;

/// As much as the connection lets pass a full window.
constexpr std::size_t most_light_weight = 1024;
constexpr std::size_t most_short_weight = std::size_t{16} << 10;

bool starts_long(const Flow& flow) {
    return !flow.queue.empty() && flow.queue.front().weight() > most_short_weight;
}

} // namespace

void Scheduler::add(Flow& flow) {
    if (!std::exchange(flow.scheduled, true)) {
        ++scheduled_;
        requeue(flow);
    }
}

void Scheduler::requeue(Flow& flow) {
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
    moved_ = false;
    // A flow that gives up one channel may be due on another, and no packet need follow.
    for (bool again = true; again;) {
        feed_light();
        const bool had_light = !light_.empty();
        for (std::size_t slot = short_slot + 1; slot < wire::service_channel_count; ++slot) {
            feed_lent(slot);
        }
        const bool had_long = !long_.empty();
        feed_lent(short_slot);
        again = (!had_light && !light_.empty()) || (!had_long && !long_.empty());
    }
    return moved_;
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

void Scheduler::feed_lent(std::size_t slot) {
    Flow*& borrower = borrowers_[slot];
    if (borrower != nullptr) {
        const std::uint64_t backlog = channels_.backlog(slot);
        const bool may_go_on = !borrower->queue.empty() && !must_give_way(slot) &&
                               (slot != short_slot || !starts_long(*borrower));
        if (may_go_on && backlog < low_water()) {
            send_batch(*borrower, slot);
        }
        if (may_go_on || backlog > 0) {
            return;
        }
        requeue(*std::exchange(borrower, nullptr));
    }
    while (Turns* const rivals = rivals_for(slot)) {
        Flow& flow = rivals->take();
        if (flow.queue.empty() || starts_long(flow) != (rivals == &long_)) {
            requeue(flow);
            continue;
        }
        borrower = &flow;
        send_batch(flow, slot);
        return;
    }
}

std::size_t Scheduler::send_batch(Flow& flow, std::size_t slot) {
    std::size_t total = 0;
    while (!flow.queue.empty() && total < batch_size() &&
           (slot > short_slot || !starts_long(flow))) {
        const std::optional<std::size_t> added = channels_.send_first(flow, slot);
        if (!added) {
            break;
        }
        total += *added;
        moved_ = true;
    }
    return total;
}

} // namespace taut::detail::messaging
