#include "lanes/unreliable_inbox.h"

#include <algorithm>

namespace taut::detail {
namespace {

constexpr std::size_t most_incomplete = 256;

} // namespace

UnreliableInbox::UnreliableInbox(const Settings& settings, BlockPool& pool, Delivery& delivery)
    : delivery_(delivery), account_{pool, std::uint64_t{settings.receive_buffer} +
                                              settings.max_message + message_charge} {}

[[gnu::noinline]] void UnreliableInbox::on_message(wire::Lane lane, std::uint64_t sequence,
                                                   ByteSpan payload, const Validity& validity) {
    if (delivery_.is_open(lane)) {
        hand_over(lane, sequence, payload, validity);
        return;
    }
    make_room(payload.size());
    hold({lane, sequence, Reassembly(account_, payload, validity)});
}

[[gnu::noinline]] void UnreliableInbox::on_fragment(Time now, const wire::Fragment& fragment,
                                                    const Validity& validity) {
    const auto found = std::find_if(incomplete_.rbegin(), incomplete_.rend(), [&](const Entry& e) {
        return e.lane == fragment.lane && e.sequence == fragment.sequence;
    });
    Entry* entry = nullptr;
    if (found != incomplete_.rend()) {
        entry = &*found;
        entry->message.add(fragment, validity);
    } else {
        if (incomplete_.size() == most_incomplete) {
            incomplete_.erase(incomplete_.begin());
        }
        make_room(fragment.message_size);
        incomplete_.push_back(
            {fragment.lane, fragment.sequence, Reassembly(account_, fragment, validity)});
        entry = &incomplete_.back();
    }
    entry->last_fragment = now;
    if (!entry->message.complete()) {
        return;
    }
    Entry whole = std::move(*entry);
    incomplete_.erase(incomplete_.begin() + (entry - incomplete_.data()));
    if (delivery_.is_open(whole.lane)) {
        hand_over(whole.lane, whole.sequence, whole.message.payload(), whole.message.validity());
    } else {
        hold(std::move(whole));
    }
}

void UnreliableInbox::hand_over(wire::Lane lane, std::uint64_t sequence, ByteSpan payload,
                                const Validity& validity) {
    if (delivery_.is_fresh(lane, validity)) {
        delivery_.deliver(lane, sequence, payload, validity.deadline);
    }
}

void UnreliableInbox::make_room(std::uint64_t message_size) {
    while (!account_.has_room(message_size) && !held_.empty()) {
        held_.pop_front();
        delivery_.note_evicted();
    }
    while (!account_.has_room(message_size) && !incomplete_.empty()) {
        incomplete_.erase(incomplete_.begin());
    }
}

void UnreliableInbox::hold(Entry entry) {
    // Its sender has forgotten the values before it, so they must be made stale here, or a slow
    // handler would fall ever further behind.
    if (!delivery_.is_fresh(entry.lane, entry.message.validity())) {
        return;
    }
    delivery_.note_held(entry.lane, entry.sequence);
    held_.push_back(std::move(entry));
}

void UnreliableInbox::deliver_held() {
    while (!held_.empty() && delivery_.is_open(held_.front().lane)) {
        const Entry entry = held_.pop_front();
        hand_over(entry.lane, entry.sequence, entry.message.payload(), entry.message.validity());
    }
}

void UnreliableInbox::forget_stalled_since(Time time) {
    std::erase_if(incomplete_, [time](const Entry& entry) { return entry.last_fragment <= time; });
}

void UnreliableInbox::trim() {
    incomplete_.shrink_to_fit();
    held_.trim();
}

} // namespace taut::detail
