#include "services/messaging/outlet.h"

namespace taut::detail::messaging {
namespace {

/// A class 0 message with no key and no `ttl` gives way to one that is this much newer.
constexpr Duration longest_unreliable_wait = std::chrono::seconds(1);

bool first_gives_way(const ParcelQueue& queue, Time now) {
    const Parcel& parcel = queue.front();
    return parcel.cls == Class::Unreliable && !parcel.key && parcel.expires == never &&
           now - queue.front_queued() > longest_unreliable_wait;
}

} // namespace

Outlet::Outlet(Depot& depot, Link* link)
    : depot_(depot), link_(link),
      member_(link != nullptr ? link->member : depot.engine.swim().table().self().member),
      flows_(PoolAllocator<int>(depot.engine.pool())),
      scheduler_(*this, depot.engine.pool(), depot.engine.settings()),
      topics_(Room::for_topics(depot.engine.settings())),
      calls_(Room::for_calls(depot.engine.settings())) {}

Outlet::~Outlet() {
    for (auto& [id, flow] : flows_) {
        clear_alarm(flow);
        depot_.first_sequence = std::max(depot_.first_sequence, flow.order.next());
    }
}

Flow& Outlet::flow(FlowId id, std::string_view topic) {
    return flows_.try_emplace(id, depot_.engine.pool(), id, topic, depot_.first_sequence)
        .first->second;
}

Flow* Outlet::find(FlowId id) {
    const auto found = flows_.find(id);
    return found == flows_.end() ? nullptr : &found->second;
}

[[gnu::noinline]] void Outlet::erase(FlowId id) {
    if (Flow* const flow = find(id)) {
        assert(flow->is_idle());
        clear_alarm(*flow);
        flows_.erase(id);
    }
}

bool Outlet::has_room_for_call(FlowId id) const {
    const auto found = flows_.find(id);
    return found == flows_.end() ? calls_.has_reserve()
                                 : calls_.admits(found->second.queue, message_charge);
}

bool Outlet::offer(Flow& flow, Parcel& parcel) {
    if (parcel.cls == Class::Unreliable) {
        depot_.now = flow.queue.empty() ? depot_.clock.now() : depot_.now;
        while (!flow.queue.empty() && first_gives_way(flow.queue, depot_.now)) {
            drop_first(flow);
        }
    }
    const Room& room = room_of(flow);
    if (room.admits(flow.queue, parcel.charge()) ||
        (flow.queue.replaces(parcel) && room.admits_replacement(flow.queue, parcel.charge()))) {
        push(flow, parcel);
        return true;
    }
    if (flow.is_topic()) {
        refused_[flow.id] = parcel.charge();
    } else if (!flow.scheduled) {
        erase(flow.id);
    }
    return false;
}

void Outlet::push(Flow& flow, Parcel& parcel) {
    Room& room = room_of(flow);
    room.charged -= flow.queue.charged();
    const std::optional<Receipt> replaced = flow.queue.push(parcel, depot_.now);
    room.charged += flow.queue.charged();
    ++never_sent_;
    if (replaced) {
        report_dropped(*replaced);
    }
    if (replaced || parcel.expires != never) {
        set_alarm(flow);
    }
    schedule(flow);
}

void Outlet::schedule(Flow& flow) {
    if (link_ == nullptr) {
        if (!std::exchange(flow.scheduled, true)) {
            local_.push_back(&flow);
        }
        return;
    }
    if (!flow.scheduled) {
        scheduler_.add(flow);
        link_->owes_greeting |= link_->peer.state() == SessionState::Idle;
        link_->is_fed = true;
        link_->share.set_busy(true);
    } else if (flow.queue.charged() > flow.queue.front().charge()) {
        return; // Whatever moves the first parcel moves this one.
    }
    depot_.engine.links().touch(*link_);
}

void Outlet::hold_open() {
    if (link_ != nullptr) {
        link_->is_fed = true;
    }
}

void Outlet::pop(Flow& flow) {
    room_of(flow).charged -= flow.queue.front().charge();
    has_freed_room_ = true;
    flow.queue.pop();
}

[[gnu::noinline]] void Outlet::drop_first(Flow& flow) {
    const Receipt receipt = flow.queue.front().receipt;
    pop(flow);
    report_dropped(receipt);
}

void Outlet::drop_all(Flow& flow) {
    while (!flow.queue.empty()) {
        drop_first(flow);
    }
}

void Outlet::report_dropped(Receipt receipt) {
    ++shed_;
    if (receipt.kind != Receipt::Kind::None) {
        ++shed_with_outcome_;
        depot_.owner.on_dropped(member_, receipt);
    }
}

bool Outlet::withdraw(FlowId id, std::uint64_t key) {
    Flow* const flow = find(id);
    if (flow == nullptr) {
        return false;
    }
    Room& room = room_of(*flow);
    room.charged -= flow->queue.charged();
    const bool found = flow->queue.withdraw(key).has_value();
    room.charged += flow->queue.charged();
    shed_ += found ? 1 : 0;
    shed_with_outcome_ += found ? 1 : 0;
    return found;
}

void Outlet::drop_queued() {
    for (auto& [id, flow] : flows_) {
        drop_all(flow);
    }
    announce_room();
}

void Outlet::drop_unwanted(const Patterns& wanted) {
    for (auto next = flows_.begin(); next != flows_.end() && topics_.charged > 0; ++next) {
        Flow& flow = next->second;
        if (flow.is_topic() && !flow.queue.empty() && !wanted.matches(flow.topic)) {
            drop_all(flow);
        }
    }
    announce_room();
}

void Outlet::announce_room() {
    if (!std::exchange(has_freed_room_, false) || refused_.empty()) {
        return;
    }
    const std::size_t cured = std::erase_if(refused_, [&](const auto& refusal) {
        const Flow* const flow = find(refusal.first);
        return flow == nullptr ||
               topics_.admits(flow->queue, std::max(refusal.second, topics_.little()));
    });
    if (cured > 0) {
        depot_.owner.on_room(member_);
    }
}

void Outlet::describe(Stats& stats) const {
    const std::uint64_t charged = topics_.charged + calls_.charged;
    stats.send_buffered += charged;
    stats.messages_sent += never_sent_;
    stats.messages_shed += shed_;
    stats.messages_dropped += shed_with_outcome_;
    if (stats.rate > 0) {
        const std::uint64_t bytes = charged - (never_sent_ - shed_) * message_charge;
        stats.send_delay +=
            from_seconds(8 * static_cast<double>(bytes) / static_cast<double>(stats.rate));
    }
}

void Outlet::on_idle(Flow& flow) {
    if (!flow.is_topic()) {
        erase(flow.id);
    }
}

/// Requests need none, as their caller withdraws them.
void Outlet::set_alarm(Flow& flow) {
    const Time due =
        earlier(flow.order.next_expiry(), flow.queue.empty() ? never : flow.queue.front().expires);
    if (due < flow.alarm && flow.is_topic()) {
        clear_alarm(flow);
        flow.alarm = due;
        depot_.alarms.emplace(due, member_.life, flow.id);
    }
}

void Outlet::clear_alarm(Flow& flow) {
    if (flow.alarm != never) {
        depot_.alarms.erase({std::exchange(flow.alarm, never), member_.life, flow.id});
    }
}

void Outlet::on_alarm(FlowId id) {
    Flow& flow = flows_.at(id);
    clear_alarm(flow);
    while (!flow.queue.empty() && flow.queue.front().expires <= depot_.now) {
        drop_first(flow);
    }
    raise_floor(flow);
    announce_room();
    if (link_ != nullptr && link_->is_fed) {
        depot_.engine.links().touch(*link_);
    }
}

std::optional<Outlet::Local> Outlet::take_local() {
    Flow& flow = *local_.pop_front();
    std::optional<Local> local;
    if (!flow.queue.empty() && flow.queue.front().expires <= depot_.clock.now()) {
        drop_first(flow);
    } else if (!flow.queue.empty()) {
        const Parcel& parcel = flow.queue.front();
        const ByteSpan letter = letter_of(flow, parcel, flow.order.floor());
        local = Local{parcel.cls, {letter.begin(), letter.end()}, parcel.receipt, parcel.expires};
        if (parcel.cls == Class::ReliableOrdered) {
            flow.order.on_sent(Time::min(), std::nullopt);
            flow.order.raise_floor(depot_.now);
        }
        pop(flow);
    }
    if (flow.queue.empty()) {
        flow.scheduled = false;
        on_idle(flow);
    } else {
        set_alarm(flow);
        local_.push_back(&flow);
    }
    announce_room();
    return local;
}

} // namespace taut::detail::messaging
