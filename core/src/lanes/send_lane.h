#pragma once

#include "lanes/credit.h"
#include "lanes/run_writer.h"
#include "lanes/send_buffer.h"
#include "lanes/shedding.h"

namespace taut::detail {

/// The sending end of one lane: it numbers messages, turns them into frames, makes lost frames
/// again, and keeps each message until the peer's verdict. send_lane_shedding.cpp has what it
/// gives up under overload.
class SendLane {
public:
    SendLane(wire::Lane lane, std::uint64_t first_sequence, SendBuffer& buffer, Credit& credit)
        : lane_(lane), buffer_(buffer), credit_(credit), first_started_(first_sequence) {}
    SendLane(const SendLane&) = delete;
    SendLane& operator=(const SendLane&) = delete;
    ~SendLane();

    wire::Lane id() const { return lane_; }

    void push(Outgoing& message) {
        waiting_.push_back(message);
        backlog_ += message.weight();
    }

    /// Gives up on a message. One that has started stays until the peer says what became of it.
    void cancel(Outgoing& message);

    /// As `cancel`, because the link did not get to it in time.
    void shed(Outgoing& message);
    void expire(Outgoing& message);

    void push_keyed(Outgoing& message);

    /// Queues a message that has the key of `stale`, which goes unless it is worth finishing.
    void replace(Outgoing& stale, Outgoing& fresh);

    /// Cancels those that no longer are, and says whether any are left. Once for each packet.
    bool review_superseded(const Manifest& manifest);

    /// As `SendBuffer::admit`, for a class 0 message with no key and no `ttl`.
    bool admit_unreliable(ByteSpan payload, std::uint32_t batch);

    bool has_work() const { return has_old_work() || waiting_.front() != nullptr; }
    bool is_idle() const { return !has_work() && started_.empty(); }
    bool can_write() const;

    /// Only a message with a key can stand ahead of one with a lower id.
    bool has_yet_to_start(MessageId id) const {
        const Outgoing* first = waiting_.front();
        while (first != nullptr && first->keyed && first->id > id) {
            first = first->next;
        }
        return first != nullptr && first->id <= id;
    }

    /// Payload that waits to be written, for the first time or again.
    std::uint64_t backlog() const {
        return backlog_ + (partial_ != nullptr ? partial_->size - partial_offset_ : 0);
    }

    /// Fills what it can of the packet: lost data first, then new.
    void write(wire::Writer& out, Manifest& manifest);

    void on_lost(const Piece& piece, std::uint64_t packet);
    void on_dropped(wire::Range sequences);
    void on_delivered(std::uint64_t below);
    std::uint64_t settled_below() const { return first_started_; }

    /// Reports started messages `Unknown`, and says whether there were any. They are skipped if
    /// the connection revives.
    bool abandon_started();
    void drop_waiting();

    /// Forgets the connection. Waiting messages stay.
    void restart(std::uint64_t first_sequence);
    void trim();

private:
    struct Resend {
        Piece piece;
        std::optional<std::uint64_t> lost_packet;
        std::size_t weight = 0;
    };

    std::uint64_t next_sequence() const { return first_started_ + started_.size(); }
    bool has_old_work() const { return !resends_.empty() || partial_ != nullptr; }
    Outgoing* still_wanted(std::uint64_t sequence);
    bool may_start(const Outgoing* message) const;
    void dequeue(Outgoing& message);
    void clear_resends();
    void start(Outgoing& message);
    void on_fully_written(Outgoing& message);
    void release_oldest(Outcome outcome);

    Shedding& shedding();
    void shed_before_starting(const Manifest& manifest);
    void note_started(Outgoing& message);
    void watch_backlog();
    void supersede(Outgoing& message);
    void finish_superseded(Outgoing& message);
    bool is_worth_finishing(const Outgoing& message, Shedding::Superseded& record,
                            const Manifest& manifest) const;
    void drop_waiting_superseded();

    void begin_fragments(Outgoing& message, const Manifest& manifest);
    void write_any(wire::Writer& out, Manifest& manifest);

    /// Each of these says whether it finished its work, leaving room for more.
    bool write_resend(wire::Writer& out, Piece& piece, Manifest& manifest);
    bool resend_messages(wire::Writer& out, Piece& piece, Manifest& manifest);
    bool resend_run(wire::Writer& out, Piece& piece, Manifest& manifest);
    bool resend_fragment(wire::Writer& out, Piece& piece, Manifest& manifest);
    bool write_partial(wire::Writer& out, Manifest& manifest);
    bool write_whole_messages(wire::Writer& out, Manifest& manifest);

    static std::size_t fragment_room(const wire::Writer& out, const Preamble& preamble) {
        return out.room() - std::min(out.room(), preamble.bytes().size());
    }
    std::uint32_t write_fragment(wire::Writer& out, const Outgoing& message, wire::Range bytes,
                                 Manifest& manifest);
    void record(const Piece& piece, Manifest& manifest) const;

    wire::Lane lane_;
    SendBuffer& buffer_;
    Credit& credit_;
    OutgoingList waiting_;
    Ring<Outgoing*> started_; ///< Stays empty on an unreliable lane.
    std::uint64_t first_started_;
    std::size_t started_charge_ = 0;
    std::uint64_t drops_known_below_ =
        0; ///< Drops are reported in order, so a repeat costs nothing.
    Ring<Resend> resends_;
    std::uint64_t backlog_ = 0;   ///< The weight of `waiting_` and `resends_`.
    Outgoing* partial_ = nullptr; ///< Being sent in fragments, for the first time.
    std::uint32_t partial_offset_ = 0;
    std::unique_ptr<Shedding> shedding_;
};

} // namespace taut::detail
