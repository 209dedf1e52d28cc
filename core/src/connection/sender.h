#pragma once

#include "connection/buffer_sizer.h"
#include "connection/gate.h"
#include "connection/lifecycle.h"
#include "lanes/outbox.h"
#include "path/loss_detection.h"
#include "path/recovery.h"
#include "repair/encoder.h"
#include "repair/planner.h"

namespace taut::detail {

/// The sending half of a connection: what may go now, what was acked, and what was lost.
/// sender_acks.cpp has the acks and losses, and sender_sizing.cpp the search for the path's size.
class Sender {
public:
    Sender(const Settings& settings, Lifecycle& lifecycle, Outbox& outbox, Reporter& reporter,
           Recovery& recovery, PeerClock peer_clock);

    /// A data packet takes these three steps, stopping at the first false.
    bool has_data(Time now);
    bool write_data(Time now, wire::Writer& out, wire::Header& header);
    void finish_data(Time now, std::size_t datagram_size);

    /// Likewise for a repair packet.
    bool has_repair(Time now);
    bool write_repair(Time now, wire::Writer& out);
    void finish_repair(Time now, std::size_t datagram_size);

    /// A packet of the search for the path's size: how long to make it, or zero for no padding.
    /// `after_data` says that no data packet can go now.
    std::optional<std::size_t> size_probe_due(Time now, bool after_data);
    void finish_size_probe(Time now, std::size_t datagram_size, bool padded);

    /// Whether more data could follow at once.
    bool has_backlog() const { return outbox_.can_write(Gate::all_lanes); }

    void on_ack(Time now, const wire::Ack& ack);
    void on_delivered(Time now, const wire::Delivered& frame);
    void on_clock(Time now, const wire::Ack& ack, wire::Clock reading);
    void on_loss_report(Time now, const wire::LossReport& report);
    void on_heard() { detector_.on_heard(); }

    void set_timers(auto& timers) const {
        timers.set(Timer::Retransmit, detector_.timeout_deadline());
        timers.set(Timer::Reorder, detector_.reorder_deadline());
        timers.set(Timer::Pace, {recovery_.pacer.deadline()});
        timers.set(Timer::Repair, {planner_ != nullptr ? planner_->deadline() : never});
        timers.set(Timer::Status, status_deadline());
    }

    void fire_timers(Time now, Timers& timers);

    /// Has a packet go even if there is no data for it.
    void probe() { probe_owed_ = true; }

    /// What was learnt of the old route is forgotten. If it failed, what is in flight goes again.
    void on_route_changed(Time now, Duration rtt, bool old_route_failed);

    /// Whether a copy of that size may go by a second path. If so, it is charged as repair.
    bool spend_on_copy(Time now, std::size_t size);

    /// Stops waiting for the packets in flight.
    void abandon_flight();

    /// Since when every packet has gone without an ack.
    std::optional<Time> unanswered_since() const { return unanswered_since_; }
    unsigned timeouts() const { return detector_.timeouts(); }

    const SendWindow& window() const { return window_; }
    const Manifest& manifest() const { return draft_->manifest; }
    /// Fills in the figures by which an application can adapt.
    void describe(Stats& stats) const;

    void trim(Time now);

private:
    /// The data packet being built.
    struct Draft {
        Manifest manifest;
        SentPacket packet;
    };

    bool goodbye_due() const;

    /// Once its goodbye is acked, a sender keeps asking after the peer until it hears one too.
    bool awaits_news() const { return outbox_.awaits_verdicts() || lifecycle_.goodbye_acked(); }
    Deadline status_deadline() const;
    void note_backlog(Time now);
    void write_control(Time now, wire::Writer& out);
    void write_messages(Time now, wire::Writer& out, wire::Header& header);
    bool is_fast_stream(Time now) const;
    void protect(Time now, std::uint64_t number, ByteSpan frames, std::size_t packet_size);
    void on_acked(Time now, std::uint64_t number, bool was_passed);
    std::optional<Duration> round_trip_of(Time now, const wire::Ack& ack) const;
    void steer(Time now, const Echo& echo);
    void sample_rtt(Time now, Duration sample);
    std::size_t window_in_use() const;
    void detect_losses(Time now, Duration latest_rtt);
    void on_timeout(Time now);
    void declare_lost(Time now, LossCause cause);
    void tell_size_search_of_loss(Time now, std::uint64_t number);
    void on_size_changed(std::size_t before);
    void forget_old_packets(Time now);

    const Settings& settings_;
    Lifecycle& lifecycle_;
    Outbox& outbox_;
    Reporter& reporter_;
    Recovery& recovery_;
    SendWindow window_;
    LossDetector detector_;
    Gate gate_;
    BufferSizer buffer_sizer_;
    std::uint64_t open_lanes_ = 0; ///< For the packet being built.
    PeerClock peer_clock_;
    std::unique_ptr<repair::Planner> planner_; ///< Only with a `redundancy`.
    std::unique_ptr<repair::Encoder> encoder_; ///< Only while packets are protected.

    std::unique_ptr<Draft> draft_; ///< Kept from packet to packet, until the connection is idle.
    std::uint64_t first_on_route_ = 0; ///< Earlier packets say nothing of the present route.
    Time last_sent_{};
    std::optional<Time> unanswered_since_;
    bool probe_owed_ = false;

    /// A Delivered mark can be lost with nothing in flight to bring another, so the sender asks.
    Time last_status_{};
    Time backlog_ends_at_ = Time::min(); ///< Until then, RTT samples are ignored.
    unsigned idle_probes_ = 0;

    /// Losses that the peer has reported, less those that acks have shown.
    std::int32_t hidden_losses_ = 0;
};

} // namespace taut::detail
