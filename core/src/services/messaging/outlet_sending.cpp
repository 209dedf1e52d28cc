// What an outlet gives its connection, and what it makes of the outcomes.

#include "services/messaging/outlet.h"

namespace taut::detail::messaging {
namespace {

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
/// small, and otherwise by 63 bits of hash.
std::optional<std::uint64_t> connection_key(const Flow& flow, const Parcel& parcel) {
    if (!parcel.key) {
        return std::nullopt;
    }
    const std::uint64_t scope = flow.is_topic() ? flow.id : 0;
    if (scope >> 31 == 0 && *parcel.key >> 32 == 0) {
        return scope << 32 | *parcel.key;
    }
    return scramble(scramble(scope) + *parcel.key) | std::uint64_t{1} << 63;
}

} // namespace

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

std::optional<FlowId> Outlet::oldest_in(std::size_t slot) const {
    return in_flight_[slot].oldest_flow();
}

ByteSpan Outlet::letter_of(const Flow& flow, const Parcel& parcel, std::uint64_t floor) {
    if (!flow.is_topic()) {
        return parcel.bytes;
    }
    wire::Writer out = depot_.writer_for(parcel.bytes);
    wire::write_letter(out,
                       wire::Publication{.alias = flow.id,
                                         .channel = parcel.channel,
                                         .ordered = parcel.cls == Class::ReliableOrdered,
                                         .replayed = parcel.replayed,
                                         .name = flow.name_known ? std::string_view() : flow.topic,
                                         .sequence = flow.order.next(),
                                         .floor = floor,
                                         .revision = parcel.revision,
                                         .payload = parcel.bytes});
    return out.written();
}

/// The channel that flows share has the highest priority of those that are in it.
void Outlet::rank(const Parcel& parcel, std::size_t slot) {
    const wire::Lane lane = lane_of(slot, parcel.cls != Class::Unreliable);
    Outbox& outbox = link_->peer.outbox();
    if (slot == 0) {
        const std::uint8_t priority = depot_.engine.settings().priorities[parcel.channel];
        std::uint8_t& highest = light_priority_[static_cast<std::size_t>(lane.cls())];
        if (priority < highest && outbox.waiting_bytes(lane) > 0) {
            return;
        }
        highest = priority;
    }
    outbox.rank_as(lane, parcel.channel);
}

[[gnu::flatten]] Scheduler::Batch Outlet::send_batch(Flow& flow, std::size_t slot,
                                                     std::size_t enough, std::size_t heaviest) {
    Scheduler::Batch batch;
    std::optional<std::pair<Class, std::uint8_t>> ranked;
    while (!flow.queue.empty() && batch.bytes < enough && flow.queue.front().weight() <= heaviest) {
        const Parcel& parcel = flow.queue.front();
        if (parcel.expires <= depot_.now) {
            drop_first(flow);
            batch.moved = true;
            continue;
        }
        if (ranked != std::pair(parcel.cls, parcel.channel)) {
            ranked.emplace(parcel.cls, parcel.channel);
            rank(parcel, slot);
        }
        const std::size_t added = send_first(flow, slot);
        if (added == 0) {
            break;
        }
        batch = {batch.bytes + added, true};
    }
    set_alarm(flow);
    return batch;
}

std::size_t Outlet::send_first(Flow& flow, std::size_t slot) {
    const Parcel& parcel = flow.queue.front();
    const wire::Lane lane = lane_of(slot, parcel.cls != Class::Unreliable);
    // A class 2 message replaces one that has left only if the floor can pass that at once.
    // Otherwise it would be held behind the gap until it was replaced in turn.
    const bool ordered = parcel.cls == Class::ReliableOrdered;
    const bool passes_open =
        ordered && flow.order.is_outdated_by(parcel.key) && flow.last_ordered_slot == slot;
    const ByteSpan letter =
        letter_of(flow, parcel, passes_open ? flow.order.next() : flow.order.floor());
    const SendResult result = link_->peer.send_on(
        lane, letter,
        {parcel.expires, connection_key(flow, parcel), parcel.ttl, passes_open || !ordered});
    if (!result) {
        return 0;
    }
    if (lane.reliable()) {
        note_in_flight(flow, slot, result.id, passes_open);
    }
    --never_sent_;
    pop(flow);
    return letter.size() + 1;
}

void Outlet::note_in_flight(Flow& flow, std::size_t slot, MessageId id, bool passes_open) {
    const Parcel& parcel = flow.queue.front();
    const bool ordered = parcel.cls == Class::ReliableOrdered;
    in_flight_[slot].add({id, parcel.receipt, flow.id, flow.is_topic() ? &flow : nullptr, ordered,
                          ordered ? flow.order.next() : 0});
    flow.in_flight += flow.is_topic() ? 1 : 0;
    if (ordered) {
        flow.last_ordered = id;
        flow.last_ordered_slot = slot;
        open_orders_ += flow.order.has_open() ? 0 : 1;
        if (passes_open) {
            flow.order.pass_all();
        }
        flow.order.on_sent(parcel.expires, parcel.key);
    }
}

std::optional<Receipt> Outlet::take_outcome(MessageId id, Outcome outcome) {
    InFlight::Message sent;
    for (InFlight& channel : in_flight_) {
        if (!channel.take(id, sent)) {
            continue;
        }
        if (sent.topic != nullptr) {
            --sent.topic->in_flight;
            if (sent.ordered) {
                sent.topic->order.on_outcome(sent.sequence, outcome);
                raise_floor(*sent.topic);
            }
        }
        return sent.receipt;
    }
    return std::nullopt;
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

} // namespace taut::detail::messaging
