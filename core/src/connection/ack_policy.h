#pragma once

#include "base/timers.h"

namespace taut::detail {

/// Decides when an ack goes: with data if there is any, else at once, unless a short wait is
/// likely to save a packet.
class AckPolicy {
public:
    struct Arrival {
        bool elicits = false; ///< It wants an ack.
        bool patient = false; ///< Its sender allows `stream_ack_delay`.
        bool largest = false; ///< It has the largest number so far.
        bool disorder =
            false; ///< It opened or filled a hole, which the sender should hear at once.
    };

    /// The sender's wish for the packet in hand, or zero.
    void set_spacing(Duration spacing) { spacing_ = spacing; }

    void on_arrival(Time now, const Arrival& arrival);

    /// There is news without a packet, such as deliveries after a pause.
    void send_now(Time now) { due_ = std::min(due_, now); }

    /// When an ack must go even with no data to ride on.
    Time deadline() const { return due_; }

    /// Too much is unacknowledged to wait for the end of the batch being read.
    bool urgent() const {
        return unacked_ >= (spacing_ > Duration{} ? most_unacked_if_spaced : most_unacked);
    }

    /// Whether a packet that is going anyway should carry an ack.
    bool worth_attaching() const { return due_ != never || repeats_left_ > 0; }

    /// What the sender should take off its RTT sample. A first ack's own wait is left in, so
    /// that the RTO learns of it and of a slow handler.
    Duration delay(Time now) const { return largest_untold_ ? Duration{} : now - largest_arrived_; }

    void on_ack_sent();
    void on_data_sent(Time now);
    void on_timer() { expects_reply_ = false; }

private:
    static constexpr unsigned most_unacked = 16;

    /// An ack has room for the holes among this many, even at heavy loss.
    static constexpr unsigned most_unacked_if_spaced = 128;

    Time due_ = never;
    Time largest_arrived_{};
    Duration spacing_{};
    std::optional<Time> awaiting_reply_since_;
    unsigned unacked_ = 0;
    unsigned repeats_left_ = 0;
    bool largest_untold_ = false;
    bool expects_reply_ = false;
};

} // namespace taut::detail
