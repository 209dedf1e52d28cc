#pragma once

#include "base/ring.h"
#include "path/piece.h"
#include "wire/frames.h"

namespace taut::detail {

struct SentPacket {
    enum class State : std::uint8_t {
        InFlight,
        Lost,      ///< Kept for a while, since a late ack shows that the loss was spurious.
        Acked,     ///< See `acked_until`.
        Untracked, ///< Repair: it takes no room in the window and is never resent.
    };

    Time sent{};
    Duration grace{}; ///< How long repair may take to rebuild it.
    /// Once acked: all from this packet up to that number are, so a repeated range costs one hop.
    std::uint64_t acked_until = 0;
    std::uint64_t first_piece = 0;
    std::uint32_t flight = 0; ///< The cost of all that was in flight as it left, itself included.
    std::uint32_t uplink_position = 0; ///< See `UplinkWindow`.
    std::uint16_t piece_count = 0;
    std::uint16_t size = 0; ///< Of its datagram.
    State state = State::InFlight;
    std::uint8_t losses = 0;     ///< Of the packets that it replaces, in a row.
    bool patient : 1 = false;    ///< Its ack may wait for the next packet.
    bool background : 1 = false; ///< It carries only channels below the top priority.
    bool resend : 1 = false;
    bool goodbye : 1 = false;
    bool size_probe : 1 = false;
    bool exempt : 1 = false; ///< Small, and let past the controller, whose window it leaves alone.
    bool has_messages : 1 = false; ///< Or repair for them.
    bool leading : 1 = false;      ///< No other left at the same instant before it.

    /// What a datagram takes of a link, with about what IP and UDP add.
    static constexpr std::uint32_t cost_of(std::size_t size) {
        return static_cast<std::uint32_t>(size) + 32;
    }
    std::uint32_t cost() const { return cost_of(size); }
};

/// The packets sent and what became of each. The window counts those in flight, wherever they
/// are in the numbering, so a hole does not stall the packets behind it.
class SendWindow {
public:
    explicit SendWindow(std::uint64_t first_number)
        : base_(first_number), floor_(first_number), passed_(first_number) {}

    std::uint64_t next_number() const { return base_ + packets_.size(); }
    /// The oldest packet in flight, or `next_number`.
    std::uint64_t floor() const { return floor_; }
    /// One more than the largest number acked.
    std::uint64_t passed() const { return passed_; }
    std::size_t in_flight() const { return in_flight_; }
    std::size_t background_in_flight() const { return background_in_flight_; }
    std::size_t records() const { return packets_.size(); }

    /// Without packets that have been overtaken: lost or late, they are in no queue any more.
    std::uint64_t flight_cost() const { return flight_cost_; }

    std::uint64_t exempt_cost() const { return exempt_cost_; }

    bool knows(std::uint64_t number) const { return number >= base_ && number < next_number(); }
    bool is_in_flight(std::uint64_t number) const {
        return knows(number) && at(number).state == SentPacket::State::InFlight;
    }
    const SentPacket& at(std::uint64_t number) const { return packets_[index_of(number)]; }
    const Piece& piece(const SentPacket& packet, std::size_t index) const {
        return pieces_[static_cast<std::size_t>(packet.first_piece - piece_base_) + index];
    }

    /// Fills in its `flight`.
    SentPacket& add(const SentPacket& sent, std::span<const Piece> pieces);

    /// The first packet from `number` on that is known and not yet acked, or `next_number`.
    std::uint64_t next_unacked(std::uint64_t number);
    void mark_acked(std::uint64_t number);
    void mark_lost(std::uint64_t number);

    /// Visits the packets that the floor has passed since the last call.
    void settle(auto visit) {
        for (settled_ = std::max(settled_, base_); settled_ < floor_; ++settled_) {
            visit(at(settled_));
        }
    }

    /// Drops finished records, but keeps lost ones sent since `keep_from`, within `limit` records.
    void forget(Time keep_from, std::size_t limit);
    void trim();

private:
    std::size_t index_of(std::uint64_t number) const {
        return static_cast<std::size_t>(number - base_);
    }
    std::uint64_t& total_for(const SentPacket& packet) {
        return packet.exempt ? exempt_cost_ : flight_cost_;
    }
    void finish(std::uint64_t number, SentPacket::State state);
    void advance_floor();

    Ring<SentPacket> packets_;
    Ring<Piece> pieces_;
    std::uint64_t base_;
    std::uint64_t floor_;
    std::uint64_t passed_;
    std::uint64_t settled_ = 0;
    std::uint64_t piece_base_ = 0;
    std::uint64_t flight_cost_ = 0;
    std::uint64_t exempt_cost_ = 0;
    std::uint32_t in_flight_ = 0;
    std::uint32_t background_in_flight_ = 0;
};

} // namespace taut::detail
