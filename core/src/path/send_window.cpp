#include "path/send_window.h"

#include <algorithm>

namespace taut::detail {

using State = SentPacket::State;

SentPacket& SendWindow::add(const SentPacket& sent, std::span<const Piece> pieces) {
    assert(sent.size > 0 && (sent.state == State::InFlight || sent.state == State::Untracked));
    SentPacket& packet = packets_.append() = sent;
    packet.first_piece = piece_base_ + pieces_.size();
    packet.piece_count = static_cast<std::uint16_t>(pieces.size());
    for (const Piece& each : pieces) {
        pieces_.append() = each;
    }
    if (packet.state == State::InFlight) {
        ++in_flight_;
        total_for(packet) += packet.cost();
        background_in_flight_ += packet.background ? 1 : 0;
    } else {
        advance_floor();
    }
    packet.flight = static_cast<std::uint32_t>(std::min<std::uint64_t>(flight_cost_, UINT32_MAX));
    return packet;
}

std::uint64_t SendWindow::next_unacked(std::uint64_t number) {
    number = std::clamp(number, base_, next_number());
    std::uint64_t found = number;
    while (found < next_number() && at(found).state == State::Acked) {
        found = at(found).acked_until;
    }
    while (number < found) {
        number = std::exchange(packets_[index_of(number)].acked_until, found);
    }
    return found;
}

void SendWindow::mark_acked(std::uint64_t number) {
    assert(knows(number) && at(number).state != State::Acked);
    packets_[index_of(number)].acked_until = number + 1;
    for (passed_ = std::max(passed_, base_); passed_ <= number; ++passed_) {
        if (const SentPacket& packet = at(passed_); packet.state == State::InFlight) {
            total_for(packet) -= packet.cost();
        }
    }
    finish(number, State::Acked);
}

void SendWindow::mark_lost(std::uint64_t number) {
    assert(is_in_flight(number));
    finish(number, State::Lost);
}

void SendWindow::finish(std::uint64_t number, State state) {
    SentPacket& packet = packets_[index_of(number)];
    if (packet.state == State::InFlight) {
        --in_flight_;
        total_for(packet) -= number >= passed_ ? packet.cost() : 0;
        background_in_flight_ -= packet.background ? 1 : 0;
    }
    packet.state = state;
    advance_floor();
}

void SendWindow::advance_floor() {
    while (floor_ < next_number() && at(floor_).state != State::InFlight) {
        ++floor_;
    }
    assert((in_flight_ == 0) == (floor_ == next_number()));
    assert(background_in_flight_ <= in_flight_ && base_ <= floor_);
}

void SendWindow::forget(Time keep_from, std::size_t limit) {
    while (base_ < floor_) {
        const SentPacket& oldest = packets_.front();
        if (oldest.state != State::Acked && oldest.sent >= keep_from && records() <= limit) {
            break;
        }
        pieces_.drop_front(oldest.piece_count);
        piece_base_ += oldest.piece_count;
        packets_.pop_front();
        ++base_;
    }
}

void SendWindow::trim() {
    packets_.trim();
    pieces_.trim();
}

} // namespace taut::detail
