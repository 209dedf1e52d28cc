#include "services/messaging/outlet.h"

namespace taut::detail::messaging {
namespace {

/// A class 0 message with no key and no `ttl` gives way to one that is this much newer.
constexpr Duration longest_unreliable_wait = std::chrono::seconds(1);

/// So that all of them always fit the reserved channel.
constexpr std::size_t most_floors_at_once = 4096;

wire::Lane lane_of(std::size_t slot, bool reliable) {
    return {wire::first_service_channel + slot,
            reliable ? Class::ReliableUnordered : Class::Unreliable};
}

/// The finalizer of SplitMix64.
std::uint64_t scramble(std::uint64_t value) {
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
    value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
    return value ^ (value >> 31);
}

/// Keeps the keys of different flows apart on the connection: exactly while both numbers are
/// small, and otherwise by 63 bits of hash. Class 2 needs none, since its order does the work.
std::optional<std::uint64_t> connection_key(const Flow& flow, const Parcel& parcel) {
    if (!parcel.key || parcel.cls == Class::ReliableOrdered) {
        return std::nullopt;
    }
    const std::uint64_t scope = flow.is_topic() ? flow.id : 0;
    if (scope >> 31 == 0 && *parcel.key >> 32 == 0) {
        return scope << 32 | *parcel.key;
    }
    return scramble(scramble(scope) + *parcel.key) | std::uint64_t{1} << 63;
}

bool gives_way(const Parcel& parcel, Time now) {
    return parcel.cls == Class::Unreliable && !parcel.key && parcel.expires == never &&
           now - parcel.queued > longest_unreliable_wait;
}

} // namespace

Outlet::Outlet(Depot& depot, Link* link)
    : depot_(depot), link_(link),
      member_(link != nullptr ? link->member : depot.engine.swim().table().self().member),
      flows_(PoolAllocator<int>(depot.engine.pool())),
      scheduler_(*this, depot.engine.pool(), depot.engine.settings()) {}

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

void Outlet::erase(FlowId id) {
    if (Flow* const flow = find(id)) {
        assert(flow->is_idle());
        clear_alarm(*flow);
        flows_.erase(id);
    }
}

/// However small the buffer is, a few short requests and their answers must fit.
std::size_t Outlet::queue_limit() const {
    return std::max(depot_.engine.settings().send_buffer, std::size_t{16} << 10);
}

/// A flow has the buffer of one channel, and all together those of every channel. Beyond that
/// there is as much again for flows that have nothing waiting, so that backlogs do not shut them
/// out.
bool Outlet::has_room(const Flow& flow, std::size_t charge) const {
    const std::uint64_t limit = queue_limit();
    if (flow.queue.empty()) {
        return charged_ < 2 * channel_count * limit;
    }
    return flow.queue.charged() + charge <= limit && charged_ < channel_count * limit;
}

bool Outlet::offer(Flow& flow, const Parcel& parcel) {
    if (parcel.cls == Class::Unreliable) {
        depot_.now = flow.queue.empty() ? depot_.clock.now() : depot_.now;
        while (!flow.queue.empty() && gives_way(flow.queue.front(), depot_.now)) {
            drop_first(flow);
        }
    }
    // A fresh value must not be refused for the room that a stale one takes.
    const std::uint64_t limit = queue_limit();
    if (has_room(flow, parcel.charge()) ||
        (flow.queue.replaces(parcel) && flow.queue.charged() <= 2 * limit + parcel.charge() &&
         charged_ < 2 * channel_count * limit)) {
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

void Outlet::push(Flow& flow, Parcel parcel) {
    parcel.queued = depot_.now;
    charged_ -= flow.queue.charged();
    const Receipt replaced = flow.queue.push(std::move(parcel));
    charged_ += flow.queue.charged();
    settle(replaced, Outcome::Dropped);
    set_alarm(flow);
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

Parcel Outlet::pop(Flow& flow) {
    charged_ -= flow.queue.front().charge();
    has_freed_room_ = true;
    return flow.queue.pop();
}

void Outlet::drop_first(Flow& flow) {
    settle(pop(flow).receipt, Outcome::Dropped);
}

void Outlet::settle(Receipt receipt, Outcome outcome) {
    if (receipt.kind != Receipt::Kind::None) {
        depot_.owner.on_settled(member_, receipt, outcome);
    }
}

bool Outlet::withdraw(FlowId id, std::uint64_t key) {
    Flow* const flow = find(id);
    if (flow == nullptr) {
        return false;
    }
    charged_ -= flow->queue.charged();
    const bool found = flow->queue.withdraw(key).has_value();
    charged_ += flow->queue.charged();
    has_freed_room_ |= found;
    return found;
}

void Outlet::drop_queued() {
    for (auto& [id, flow] : flows_) {
        while (!flow.queue.empty()) {
            drop_first(flow);
        }
    }
    announce_room();
}

void Outlet::announce_room() {
    if (!std::exchange(has_freed_room_, false) || refused_.empty()) {
        return;
    }
    const std::size_t spare = queue_limit() / 16;
    const std::size_t cured = std::erase_if(refused_, [&](const auto& refusal) {
        const Flow* const flow = find(refusal.first);
        return flow == nullptr || has_room(*flow, std::max(refusal.second, spare));
    });
    if (cured > 0) {
        depot_.owner.on_room(member_);
    }
}

bool Outlet::feed() {
    const bool moved = scheduler_.feed();
    announce_room();
    link_->is_fed = scheduler_.has_flows() || open_orders_ > 0;
    return moved;
}

std::uint64_t Outlet::backlog(std::size_t slot) const {
    const Outbox& outbox = link_->peer.outbox();
    return outbox.waiting_bytes(lane_of(slot, false)) + outbox.waiting_bytes(lane_of(slot, true));
}

bool Outlet::has_started(const Flow& flow, std::size_t slot) const {
    return !link_->peer.outbox().has_yet_to_start(lane_of(slot, true), flow.last_ordered);
}

ByteSpan Outlet::letter_of(const Flow& flow, const Parcel& parcel) {
    if (!flow.is_topic()) {
        return parcel.bytes.view();
    }
    wire::Writer out = depot_.writer_for(parcel.bytes.view());
    wire::write_letter(out, wire::Publication{.alias = flow.id,
                                              .channel = parcel.channel,
                                              .name = flow.name_known ? "" : flow.topic,
                                              .ordered = parcel.cls == Class::ReliableOrdered,
                                              .sequence = flow.order.next(),
                                              .floor = flow.order.floor(),
                                              .revision = parcel.revision,
                                              .replayed = parcel.replayed,
                                              .payload = parcel.bytes.view()});
    return out.written();
}

/// The channel that flows share has the highest priority of those that are in it.
void Outlet::rank(wire::Lane lane, std::size_t slot, std::uint8_t channel) {
    Outbox& outbox = link_->peer.outbox();
    if (slot == 0) {
        const std::uint8_t priority = depot_.engine.settings().priorities[channel];
        std::uint8_t& highest = light_priority_[static_cast<std::size_t>(lane.cls())];
        if (priority < highest && outbox.waiting_bytes(lane) > 0) {
            return;
        }
        highest = priority;
    }
    outbox.rank_as(lane, channel);
}

std::optional<std::size_t> Outlet::send_first(Flow& flow, std::size_t slot) {
    if (flow.queue.front().expires <= depot_.now) {
        drop_first(flow);
        return 0;
    }
    const Parcel& parcel = flow.queue.front();
    const wire::Lane lane = lane_of(slot, parcel.cls != Class::Unreliable);
    const ByteSpan letter = letter_of(flow, parcel);
    const SendOptions options{.ttl = parcel.expires == never ? std::nullopt
                                                             : std::optional(parcel.ttl),
                              .key = connection_key(flow, parcel)};
    rank(lane, slot, parcel.channel);
    const SendResult result = link_->peer.send_on(lane, letter, options, parcel.expires);
    if (!result) {
        return std::nullopt;
    }
    if (lane.reliable()) {
        InFlight& sent = in_flight_[slot].emplace_back(InFlight{result.id, parcel.receipt});
        if (flow.is_topic()) {
            sent.flow = &flow;
            ++flow.in_flight;
        }
        if (parcel.cls == Class::ReliableOrdered) {
            sent.sequence = flow.order.next();
            flow.last_ordered = result.id;
            open_orders_ += flow.order.has_open() ? 0 : 1;
            flow.order.on_sent(parcel.expires);
        }
    }
    pop(flow);
    set_alarm(flow);
    return letter.size() + 1;
}

void Outlet::on_idle(Flow& flow) {
    if (!flow.is_topic()) {
        erase(flow.id);
    }
}

bool Outlet::take_outcome(MessageId id, Outcome outcome) {
    for (std::deque<InFlight>& channel : in_flight_) {
        if (channel.empty() || id < channel.front().id || id > channel.back().id) {
            continue;
        }
        const auto found = id == channel.front().id
                               ? channel.begin()
                               : std::ranges::lower_bound(channel, id, {}, &InFlight::id);
        if (found->id != id) {
            continue;
        }
        const InFlight sent = *found;
        channel.erase(found);
        if (sent.flow != nullptr) {
            --sent.flow->in_flight;
            if (sent.sequence) {
                sent.flow->order.on_outcome(*sent.sequence, outcome);
                raise_floor(*sent.flow);
            }
        }
        settle(sent.receipt, outcome);
        return true;
    }
    return false;
}

void Outlet::raise_floor(Flow& flow) {
    const bool had_open = flow.order.has_open();
    if (flow.order.raise_floor(depot_.now)) {
        owed_floors_.insert(flow.id);
        depot_.owner.owe(member_.life);
    }
    open_orders_ -= had_open && !flow.order.has_open() ? 1 : 0;
    set_alarm(flow);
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

void Outlet::doubt_names() {
    for (auto& [id, flow] : flows_) {
        flow.name_known = false;
    }
}

void Outlet::doubt_floors() {
    for (const auto& [id, flow] : flows_) {
        if (flow.order.has_open()) {
            owed_floors_.insert(id);
        }
    }
    depot_.owner.owe(member_.life);
}

bool Outlet::send_control(const wire::Control& control) {
    const bool was_idle = link_->peer.state() == SessionState::Idle;
    const SendResult result =
        link_->peer.send_reserved(Class::ReliableOrdered, wire::encode_control(control));
    if (result) {
        link_->owes_greeting |= was_idle;
        depot_.engine.links().touch(*link_);
    }
    return result || result.status == SendStatus::Closed;
}

bool Outlet::send_floors() {
    while (!owed_floors_.empty()) {
        wire::Control control{wire::ControlKind::Floors};
        auto next = owed_floors_.begin();
        for (; next != owed_floors_.end() && control.entries.size() < most_floors_at_once; ++next) {
            if (const Flow* const flow = find(*next)) {
                control.entries.push_back({.id = flow->id, .floor = flow->order.floor()});
            }
        }
        if (!send_control(control)) {
            return false;
        }
        owed_floors_.erase(owed_floors_.begin(), next);
    }
    return true;
}

std::optional<Outlet::Local> Outlet::take_local() {
    Flow& flow = *local_.pop_front();
    std::optional<Local> local;
    if (!flow.queue.empty() && flow.queue.front().expires <= depot_.clock.now()) {
        drop_first(flow);
    } else if (!flow.queue.empty()) {
        const Parcel parcel = pop(flow);
        const ByteSpan letter = letter_of(flow, parcel);
        local = Local{parcel.cls, {letter.begin(), letter.end()}, parcel.receipt, parcel.expires};
        if (parcel.cls == Class::ReliableOrdered) {
            flow.order.on_sent(Time::min());
            flow.order.raise_floor(depot_.now);
        }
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
