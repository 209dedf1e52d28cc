#pragma once

#include <memory>

#include "lanes/send_lane.h"
#include "wire/packet.h"

namespace taut::detail {

/// All that the application has sent one peer and not yet heard the end of. It outlives any one
/// connection, and decides which lane fills each packet.
class Outbox {
public:
    explicit Outbox(Context& context);

    SendResult accept(wire::Lane lane, ByteSpan payload);
    SendResult accept_perishable(wire::Lane lane, ByteSpan payload, const Limits& limits);

    Time next_expiry() const { return buffer_.next_expiry(); }

    /// Called whenever the peer may transmit.
    void expire(Time now);

    /// Starts a connection, with the limits that the peer announced.
    void connect(const wire::Introduction& peer);

    /// Longer messages go in fragments from now on, even those that first went whole.
    void set_longest_whole(std::size_t bytes) { credit_.set_longest_whole(bytes); }

    /// Ends one. If that leaves any outcome unknown, the messages queued behind are dropped, so
    /// that none overtakes a lost one. Otherwise they wait for the next connection.
    void disconnect();

    /// Ends every message, but keeps what it takes to go on with the connection.
    void give_up();

    /// False only if nothing waits to be written.
    bool has_active_lanes() const { return active_ != 0; }

    /// Payload that was accepted and has not been sent, or waits to be sent again.
    std::uint64_t waiting_bytes() const;
    std::uint64_t waiting_bytes(wire::Lane lane) const;

    /// Whether that message, or one before it on the lane is still to start.
    bool has_yet_to_start(wire::Lane lane, MessageId id) const {
        const Scheduled* const scheduled = find(lane);
        return scheduled != nullptr && scheduled->lane.has_yet_to_start(id);
    }

    /// A bit for each lane that has only a few bytes to write, while another has many.
    std::uint64_t light_lanes() const;

    /// Messages wait, and the peer has room for none of them.
    bool blocked_by_credit() const;

    /// Moves each channel's limit, and with it the most credit that is used.
    void set_limit(std::size_t bytes);

    /// `lanes` has a bit for each lane that the window has room for.
    bool can_write(std::uint64_t lanes) const;
    void write(wire::Writer& out, std::uint64_t lanes, Manifest& manifest);

    /// Settled frames, which answer the peer's Dropped ones.
    void write_settled(wire::Writer& out);

    void on_lost(const Piece& piece, std::uint64_t packet);
    void on_dropped(const wire::Dropped& frame);
    void on_delivered(const wire::Delivered& frame);

    bool drained() const { return buffer_.unreported() == 0; }
    bool awaits_verdicts() const { return credit_.in_use(); }

    /// A bit for each lane whose priority is below the highest.
    std::uint64_t background_lanes() const { return background_; }
    void on_priorities_changed();

    /// Gives a service's lane the priority of one of the application's channels, while in use.
    void rank_as(wire::Lane lane, std::uint8_t channel);

    SendBuffer& buffer() { return buffer_; }
    const SendBuffer& buffer() const { return buffer_; }
    void trim();

private:
    /// Start-time fair queueing: the lane that has had the least, for its weight, goes next.
    struct Scheduled {
        Scheduled(wire::Lane id, std::uint64_t first_sequence, Outbox& outbox);

        std::uint64_t bit() const { return lane.id().bit(); }

        SendLane lane;
        std::uint64_t virtual_time = 0;
        std::uint8_t ranks_as = 0;
    };

    /// A lane exists only while it is in use. Meanwhile its place keeps its next sequence number.
    struct Place {
        std::unique_ptr<Scheduled> scheduled;
        std::uint64_t idle_sequence = 0;
    };

    unsigned priority_of(wire::Lane lane) const;
    Scheduled* find(wire::Lane lane) const;
    Scheduled& find_or_add(wire::Lane lane);
    Scheduled& activate(wire::Lane lane);
    void add_lane(wire::Lane lane);
    Scheduled& lowest_of(std::uint64_t lanes) const;
    Scheduled* pick(std::uint64_t lanes) const;
    Scheduled* pick_fairly(std::uint64_t lanes) const;
    void review_superseded(const Manifest& manifest);

    template <typename Visit>
    void for_each_lane(Visit visit) {
        for (const auto& [scheduled, idle_sequence] : lanes_) {
            if (scheduled) {
                visit(scheduled->lane);
                active_ |= scheduled->lane.has_work() ? scheduled->bit() : 0;
            }
        }
    }

    const Settings& settings_;
    SendBuffer buffer_;
    Credit credit_;
    std::vector<Place> lanes_; ///< By index.
    std::uint64_t active_ = 0;
    std::uint64_t background_ = 0;
    std::uint64_t owes_settled_ = 0;
    std::uint64_t superseding_ = 0; ///< Lanes that may be finishing replaced messages.
    std::uint64_t virtual_clock_ = 0;
    std::uint32_t batch_ = 0; ///< Differs for messages that had a chance to transmit between them.
};

} // namespace taut::detail
