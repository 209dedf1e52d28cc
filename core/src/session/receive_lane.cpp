#include "session/receive_lane.h"

#include <algorithm>

namespace taut::detail {

ReceiveLane::Slot* ReceiveLane::open_slot(std::uint64_t sequence) {
    // Every message is charged, so credit limits how far ahead an honest sender can be.
    const std::uint64_t reach = account_.limit / message_charge;
    if (sequence < next_ || sequence - next_ >= reach || dropped_.size() > reach) {
        return nullptr;
    }
    const auto index = static_cast<std::size_t>(sequence - next_);
    while (slots_.size() <= index) {
        slots_.push_back({});
    }
    return slots_[index].fate == Slot::Fate::Open ? &slots_[index] : nullptr;
}

[[gnu::noinline, gnu::flatten, gnu::hot]] void
ReceiveLane::on_message_out_of_turn(std::uint64_t sequence, ByteSpan payload) {
    Slot* const slot = open_slot(sequence);
    if (slot == nullptr || slot->message.exists()) {
        return;
    }
    if (is_due(sequence) && delivery_.is_open(lane_)) {
        slot->fate = Slot::Fate::Delivered;
        delivery_.deliver(lane_, sequence, payload);
        advance();
    } else if (account_.has_room(payload.size())) {
        slot->message = Reassembly(account_, payload);
        on_complete(sequence, *slot);
    }
}

[[gnu::noinline]] void ReceiveLane::on_fragment(const wire::Fragment& fragment) {
    Slot* const slot = open_slot(fragment.sequence);
    if (slot == nullptr || slot->message.complete()) {
        return;
    }
    if (slot->message.exists()) {
        slot->message.add(fragment);
    } else if (account_.has_room(fragment.message_size)) {
        slot->message = Reassembly(account_, fragment);
    }
    if (slot->message.complete()) {
        on_complete(fragment.sequence, *slot);
    }
}

void ReceiveLane::on_complete(std::uint64_t sequence, Slot& slot) {
    if (is_due(sequence) && try_to_finish(sequence, slot)) {
        advance();
    } else {
        first_held_ = std::min(first_held_, sequence);
        delivery_.note_held(lane_, sequence);
    }
}

bool ReceiveLane::try_to_finish(std::uint64_t sequence, Slot& slot) {
    if (delivery_.is_open(lane_)) {
        slot.fate = Slot::Fate::Delivered;
        delivery_.deliver(lane_, sequence, slot.message.payload());
    } else if (delivery_.refuses(lane_)) {
        slot.fate = Slot::Fate::Dropped;
    } else {
        return false;
    }
    slot.message = {};
    return true;
}

void ReceiveLane::advance() {
    for (; !slots_.empty(); ++next_) {
        Slot& slot = slots_.front();
        if (slot.fate == Slot::Fate::Open &&
            !(slot.message.complete() && try_to_finish(next_, slot))) {
            return;
        }
        if (slots_.pop_front().fate == Slot::Fate::Dropped) {
            dropped_.insert(next_);
        }
    }
}

[[gnu::noinline]] void ReceiveLane::on_skip(wire::Range sequences) {
    const std::uint64_t end = std::min(sequences.end, next_ + account_.limit / message_charge);
    for (std::uint64_t sequence = std::max(sequences.begin, next_); sequence < end; ++sequence) {
        if (Slot* const slot = open_slot(sequence)) {
            *slot = {{}, Slot::Fate::Dropped};
        }
    }
    advance();
}

void ReceiveLane::on_settled(std::uint64_t below) {
    settled_ = std::clamp(below, settled_, next_);
    dropped_.erase_below(settled_);
}

[[gnu::noinline]] bool ReceiveLane::deliver_held() {
    const std::uint64_t mark_before = next_;
    advance();
    if (lane_.cls() == Class::ReliableUnordered && first_held_ != UINT64_MAX) {
        first_held_ = std::max(first_held_, next_);
        for (; first_held_ < next_ + slots_.size(); ++first_held_) {
            Slot& slot = slots_[static_cast<std::size_t>(first_held_ - next_)];
            if (slot.message.complete() && !try_to_finish(first_held_, slot)) {
                return next_ != mark_before;
            }
        }
        first_held_ = UINT64_MAX;
        advance();
    }
    return next_ != mark_before;
}

[[gnu::flatten, gnu::hot]] bool ReceiveLane::write_report(wire::Writer& out) const {
    std::uint64_t below = next_;
    for (std::size_t i = 0; i < dropped_.size(); ++i) [[unlikely]] {
        const std::size_t most_with_the_mark = 2 + 2 + 3 * wire::varint_size(next_);
        if (out.room() < most_with_the_mark) {
            below = dropped_[i].begin;
            break;
        }
        wire::write_frame(out, wire::Dropped{lane_, dropped_[i]});
    }
    return wire::write_frame(out, wire::Delivered{lane_, below}) && below == next_;
}

void ReceiveLane::trim() {
    slots_.trim();
    dropped_.trim();
}

} // namespace taut::detail
