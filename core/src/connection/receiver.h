#pragma once

#include "connection/ack_policy.h"
#include "connection/receive_window.h"
#include "lanes/inbox.h"
#include "path/loss_meter.h"
#include "path/peer_clock.h"
#include "repair/decoder.h"
#include "wire/packet.h"

namespace taut::detail {

/// What a packet holds, found by a first pass that checks every frame before any takes effect.
struct Contents {
    bool elicits_ack = false;
    bool has_repair = false;
    Duration ack_spacing{};
    std::optional<wire::Clock> clock;
    std::span<const wire::Frame> frames;
    ByteSpan message_frames; ///< From the first frame that is about messages to the last.
};

/// Empty if a frame is malformed. The decoded frames are kept in `storage`.
std::optional<Contents> survey(ByteSpan frames, std::vector<wire::Frame>& storage);

/// The receiving half of a connection: numbered packets in, deliveries and acks out.
class Receiver {
public:
    Receiver(Context& context, Delivery& delivery, Reporter& reporter);

    bool is_duplicate(std::uint64_t number) const { return window_.seen(number); }

    /// Records a numbered packet, duplicate or not, before its frames are handled.
    void on_packet(Time now, Duration waited, const wire::Header& header, const Contents& contents);

    /// Handles the frames that concern this half, and ignores the others.
    void on_frame(Time now, const wire::Header& header, const wire::Frame& frame);

    /// Handles the packets that the last one let repair rebuild. `storage` is for their frames.
    void handle_rebuilt(Time now, std::vector<wire::Frame>& storage);

    void deliver_held(Time now);

    /// Adds an ack to a packet that is going anyway, if one is worth it and all of it fits.
    void attach_ack(Time now, wire::Writer& out);

    /// Fills a packet that is sent for its ack.
    void write_ack(Time now, wire::Writer& out);

    AckPolicy& ack_policy() { return ack_policy_; }
    const AckPolicy& ack_policy() const { return ack_policy_; }
    const Inbox& inbox() const { return inbox_; }
    void trim(Time now);

private:
    void record(Time now, std::uint64_t number, AckPolicy::Arrival arrival);
    void take_rebuilt(Time now, std::vector<wire::Frame>& storage);
    void on_repair(std::uint64_t number, const wire::Repair& frame);
    void on_deadline(Time now, const wire::Deadline& frame);
    void write_clock_if_due(Time now, wire::Writer& out);
    bool write_feedback(Time now, wire::Writer& out, std::size_t ack_room);
    repair::Decoder& decoder();

    const Context& context_;
    Reporter& reporter_;
    ReceiveWindow window_;
    AckPolicy ack_policy_;
    LossMeter loss_meter_;
    Inbox inbox_;
    Time arrived_{};    ///< Of the packet being handled, which may then have lain unread.
    Validity validity_; ///< Of its next messages.
    bool owes_clock_ = false;
    std::uint16_t largest_arrived_ = 0; ///< See `wire::Ack::arrived`.
    Time clock_stale_at_ = Time::min();
    std::unique_ptr<repair::Decoder> decoder_; ///< Made when the peer starts to protect packets.
};

} // namespace taut::detail
