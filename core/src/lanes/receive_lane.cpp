#include "lanes/receive_lane.h"

#include <algorithm>

namespace taut::detail {

void ReceiveLane::ensure_backlog() {
    if (!backlog_) {
        backlog_ = std::make_unique<Backlog>(account_);
    }
}

bool ReceiveLane::wants(std::uint64_t sequence) const {
    return sequence >= next_ && sequence - next_ < account_.reach() &&
           account_.has_room_for_ranges() && !backlog_->closed.contains(sequence);
}

ReceiveLane::Held::iterator ReceiveLane::place_of(std::uint64_t sequence) {
    const bool is_last = backlog_->held.empty() || backlog_->held.rbegin()->first < sequence;
    return is_last ? backlog_->held.end() : backlog_->held.lower_bound(sequence);
}

[[gnu::flatten, gnu::noinline]] void
ReceiveLane::on_any_message(std::uint64_t sequence, ByteSpan payload, const Validity& validity) {
    ensure_backlog();
    auto place = place_of(sequence);
    const bool is_held = place != backlog_->held.end() && place->first == sequence;
    if (!wants(sequence) || (is_held && place->second.complete())) {
        return;
    }
    if (is_held) {
        place = backlog_->held.erase(place); // One resend was cut up, and another was not.
    }
    if (is_due(sequence) && delivery_.is_open(lane_) && hand_over(sequence, payload, validity)) {
        advance();
    } else if (account_.has_room(payload.size())) {
        on_complete(backlog_->held.try_emplace(place, sequence, account_, payload, validity));
    }
}

[[gnu::noinline]] void ReceiveLane::on_fragment(const wire::Fragment& fragment,
                                                const Validity& validity) {
    ensure_backlog();
    auto place = place_of(fragment.sequence);
    if (place != backlog_->held.end() && place->first == fragment.sequence) {
        if (place->second.complete()) {
            return;
        }
        place->second.add(fragment, validity);
    } else if (wants(fragment.sequence) && account_.has_room(fragment.message_size)) {
        place = backlog_->held.try_emplace(place, fragment.sequence, account_, fragment, validity);
    } else {
        return;
    }
    if (place->second.complete()) {
        on_complete(place);
    }
}

void ReceiveLane::on_complete(Held::iterator message) {
    const std::uint64_t sequence = message->first;
    if (is_due(sequence) && try_to_finish(message)) {
        advance();
    } else {
        backlog_->first_complete = std::min(backlog_->first_complete, sequence);
        delivery_.note_held(lane_, sequence);
    }
}

bool ReceiveLane::try_to_finish(Held::iterator message) {
    const auto& [sequence, contents] = *message;
    assert(contents.complete() && is_due(sequence));
    if (delivery_.is_open(lane_)) {
        if (!hand_over(sequence, contents.payload(), contents.validity())) {
            return false;
        }
    } else if (delivery_.refuses(lane_)) {
        drop({sequence, sequence + 1});
    } else {
        return false;
    }
    backlog_->held.erase(message);
    return true;
}

bool ReceiveLane::hand_over(std::uint64_t sequence, ByteSpan payload, const Validity& validity) {
    const Turn turn = delivery_.turn_of(lane_, payload);
    if (turn == Turn::Later) {
        return false;
    }
    if (turn == Turn::Now && delivery_.is_fresh(lane_, validity)) {
        close({sequence, sequence + 1});
        delivery_.deliver(lane_, sequence, payload, validity.deadline);
    } else {
        drop({sequence, sequence + 1});
    }
    return true;
}

void ReceiveLane::close(wire::Range sequences) {
    assert(sequences.begin >= next_);
    if (sequences.begin == next_ && backlog_->closed.empty()) {
        next_ = sequences.end;
    } else {
        backlog_->closed.insert(sequences);
        next_ = backlog_->closed.take_run_at(next_);
    }
}

void ReceiveLane::drop(wire::Range sequences) {
    backlog_->dropped.insert_missing(sequences, backlog_->closed);
    close(sequences);
}

void ReceiveLane::advance() {
    while (!backlog_->held.empty() && backlog_->held.begin()->first == next_ &&
           backlog_->held.begin()->second.complete() && try_to_finish(backlog_->held.begin())) {
    }
    assert(backlog_->held.empty() || backlog_->held.begin()->first >= next_);
}

[[gnu::noinline]] void ReceiveLane::on_skip(wire::Range sequences) {
    sequences.begin = std::max(sequences.begin, next_);
    sequences.end = std::min({sequences.end, next_ + account_.reach(), wire::max_varint});
    if (sequences.begin < sequences.end && account_.has_room_for_ranges()) {
        ensure_backlog();
        backlog_->held.erase(backlog_->held.lower_bound(sequences.begin),
                             backlog_->held.lower_bound(sequences.end));
        drop(sequences);
        advance();
    }
}

void ReceiveLane::on_settled(std::uint64_t below) {
    if (backlog_) {
        backlog_->dropped.erase_below(std::min(below, next_));
    }
}

bool ReceiveLane::deliver_held() {
    if (!has_unfinished()) {
        return false;
    }
    const std::uint64_t mark_before = next_;
    advance();
    if (lane_.cls() == Class::ReliableUnordered) {
        deliver_unordered();
    }
    return next_ != mark_before;
}

void ReceiveLane::deliver_unordered() {
    std::uint64_t first_left = UINT64_MAX;
    for (auto next = backlog_->held.lower_bound(backlog_->first_complete);
         next != backlog_->held.end();) {
        const auto message = next++;
        if (message->second.complete() && !try_to_finish(message)) {
            first_left = std::min(first_left, message->first);
            if (!delivery_.is_open(lane_)) {
                break;
            }
            next = pass_followers(message);
        }
    }
    backlog_->first_complete = first_left;
}

/// Or each hole that is filled would cost a look at every message that a service has had held.
ReceiveLane::Held::iterator ReceiveLane::pass_followers(Held::iterator first) {
    auto& [sequence, message] = *first;
    auto next = message.followers == 0
                    ? std::next(first)
                    : backlog_->held.lower_bound(sequence + message.followers + 1);
    for (; next != backlog_->held.end() && next->first == sequence + message.followers + 1 &&
           next->second.complete() &&
           delivery_.waits_behind(next->second.payload(), message.payload());
         ++next) {
        ++message.followers;
    }
    return next;
}

bool ReceiveLane::write_report(wire::Writer& out) const {
    const std::uint64_t below = backlog_ != nullptr ? write_drops(out) : next_;
    return wire::write_frame(out, wire::Delivered{lane_, below}) && below == next_;
}

/// Gives the number below which every drop has been told.
std::uint64_t ReceiveLane::write_drops(wire::Writer& out) const {
    const std::size_t most_with_the_mark = 2 + 2 + 3 * wire::varint_size(next_);
    for (const auto& [begin, end] : backlog_->dropped.ranges()) {
        if (begin >= next_ || out.room() < most_with_the_mark) {
            return std::min(begin, next_);
        }
        assert(end <= next_);
        wire::write_frame(out, wire::Dropped{lane_, {begin, end}});
    }
    return next_;
}

void ReceiveLane::trim() {
    if (backlog_ && !has_unfinished() && backlog_->dropped.empty()) {
        backlog_.reset();
    }
}

} // namespace taut::detail
