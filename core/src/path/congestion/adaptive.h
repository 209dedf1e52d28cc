#pragma once

#include "path/congestion/ack_spacing.h"
#include "path/congestion/bunch_meter.h"
#include "path/congestion/controller.h"
#include "path/congestion/loss_judge.h"
#include "path/congestion/overflow_watch.h"
#include "path/congestion/queue_meter.h"
#include "path/congestion/train_meter.h"

namespace taut::detail {

/// Steers by the queue, not by loss. The window grows until packets wait some 15 ms, and is then
/// cut by just what waits, so the link stays busy and its queue is often empty. Flows that share a
/// link see the same queue and cut together, and the smaller grows faster for its size, so they
/// even out.
///
///     Starting -> Cruising <-> Yielding -> Competing <-> Draining -> Cruising
///     Starting, Cruising <-> Trying
class Adaptive final : public Controller {
public:
    /// What is worth keeping through a silence.
    struct Memory {
        QueueMeter::Floor floor;
        Duration cycle{};
        Time bursts_from{};
        LossJudge::Tally noise;
        float window = 0;
        float ceiling = 0;
        float best_rate = 0;
        float rate = 0;
        float packet_cost = 0;
        std::uint16_t full_cost = 0;
        std::uint8_t burstiness = 0;

        Rate payload_rate() const;
    };

    /// What is known of a path before anything is sent on it.
    struct Outset {
        Duration first_rtt{};
        std::size_t max_datagram = 0;
        bool is_gentle = false; ///< For a member, whose gossip must not wait long behind data.

        double window() const;
    };

    explicit Adaptive(const Outset& outset);
    explicit Adaptive(const Memory& memory);

    /// Small, until it is woken. Many connections only ever receive.
    static std::unique_ptr<Controller> asleep(const Outset& outset);

    std::uint64_t window() const override { return static_cast<std::uint64_t>(window_); }
    std::optional<Pace> on_sent(const SentPacket& packet, const RttEstimator& rtt) override;
    void on_acked(const SentPacket& packet) override;
    void on_settled(const SentPacket& packet) override;
    void on_rebuilt(std::uint64_t packets) override { loss_.on_rebuilt(packets); }
    std::optional<RateReason> on_echo(Time now, const Echo& echo) override;
    void on_acks_missed() override { bunches_.on_acks_missed(); }
    void on_lateness(Duration usual) override { lateness_ = usual; }
    void on_held_back() override { pressing_ = round_.limited = true; }
    void on_nothing_to_send() override { pressing_ = round_.saturated = false; }
    std::size_t most_resends(const Silence& silence) const override;
    Duration ack_spacing() const override { return ack_spacing_.value(); }
    Duration queue() const override { return meter_.outward(); }
    Rate rate(const RttEstimator& rtt, std::size_t max_datagram) const override;
    std::unique_ptr<Controller> fall_asleep() const override;

private:
    using Change = std::optional<RateReason>;

    /// The same on every path, or flows with different round trips would not share.
    static constexpr Duration target_queue = std::chrono::milliseconds(15);

    /// RFC 9002's first window, and what a flow that never fills its window may always have.
    static constexpr double first_packets = 10;

    /// A round trip cannot be measured more finely, and a simulated one may be zero.
    static constexpr Duration least_cycle = std::chrono::microseconds(10);

    enum class Phase : std::uint8_t {
        Starting,  ///< The path's limit is unknown: double each round trip.
        Cruising,  ///< Grow gently, until a queue stands.
        Yielding,  ///< After a cut: wait for the queue to empty.
        Trying,    ///< After loss with no queue: see whether it falls with the rate.
        Competing, ///< The queue would not empty, so it is another's: hold a share of it.
        Draining,  ///< Step out of that queue, to see what is left.
    };

    /// From one moment until a packet sent then is acked.
    struct Round {
        Time start{};
        Duration total_rtt{};
        Duration most_queue{};
        Duration total_queue{};
        Duration least_queue = never;
        Duration least_queue_back = never;
        std::uint32_t delivered = 0;
        std::uint32_t peak_flight = 0;
        std::uint32_t acks = 0;
        std::uint8_t burst = 0; ///< The most packets that left at one instant.
        bool limited = false;   ///< Data had to wait.
        bool saturated = false; ///< All the time.
        bool starves = false;   ///< See `is_starved`.
    };

    /// Consecutive packets that all waited too long.
    struct Stretch {
        Time first_arrival{};
        Duration first_queue{};
        Duration least_queue{};
        std::uint32_t delivered = 0; ///< Since the first.
        std::uint32_t samples = 0;
    };

    /// What has been seen since the first cut for the present queue.
    struct Retreat {
        Duration floor{};       ///< The least RTT at the last cut.
        Duration level_queue{}; ///< It has not moved since the window was `level_window`.
        Duration most_queue{};
        Time over_since{}; ///< When a packet last met a short queue.
        float level_window = 0;
        float window_before = 0;
        float rate_before = 0;
        std::uint8_t samples_over = 0;
        std::uint8_t cuts = 0; ///< After the first.
        std::uint8_t level_rounds = 0;
        bool was_large = false; ///< Enough packets that its cuts must show.
    };

    /// What is known of a flow that keeps the queue full.
    struct Rival {
        Duration rtt{};                  ///< With its packets alone in the queue.
        Duration rtt_shared{};           ///< The most with both, since the last drain.
        Duration rtt_most{};             ///< Likewise, since it was first suspected.
        Duration rtt_if_unmoved = never; ///< By this flow's push.
        Duration rtt_before_drain{};
        Duration rtt_draining{};
        Time suspected_until{}; ///< It may only have left the queue empty for a moment.
        Time cleared_until{};   ///< What seemed a rival drained with this flow, as its own kind do.
        std::uint16_t peer_ticks = 0;
        std::uint8_t regaining_rounds = 2; ///< With loss, before loss is heeded.
        std::uint8_t squeezes = 0;         ///< Queues in a row that outlasted the first cut.
        std::uint8_t steady_drains = 0;
        std::uint8_t trains = 0;
        bool has_pushed = false;
        bool has_cycled =
            false; ///< This flow has met an overflow with a share that no crowd would leave it.
        bool is_back = false; ///< The link was measured when it first came.
        bool is_confirmed = false;
    };

    bool is_limited() const { return round_.limited || was_limited_; }
    bool is_deep() const { return round_.start < deep_until_; }
    double used() const { return std::max(round_.peak_flight, earlier_peak_flight_); }
    /// How long one packet takes of the link.
    Duration packet_time() const { return from_seconds(packet_cost_ / best_rate_); }
    bool is_narrow() const { return packet_time() > target_queue; }
    bool has_short_queue() const { return round_.start < bursts_from_ && full_queue_ > target(); }
    bool may_grow() const;
    double sending_rate() const;
    void enter(Phase phase, Time now);
    void set_window(double bytes);
    void begin_round(Time now);
    void add_to_round(Duration cycle);
    void end_gentle_start(const Echo& echo);
    void measure_link(const Echo& echo);
    void end_round(Time now);
    Change steer(Time now, const Echo& echo, bool round_over);

    // adaptive_queue.cpp
    Duration target() const;
    Duration tolerated_jitter() const;
    Duration threshold() const;
    double flight_of(const Echo& echo) const;
    bool extend_stretch(const Echo& echo);
    double growth(Duration queue, Duration elapsed) const;
    Change grow(Time now, const Echo& echo);
    Duration expected_queue(const Echo& echo) const;
    bool finds_room(const Echo& echo) const;
    void begin_yielding(Time now);
    double carried_by_arrivals(const Echo& echo) const;
    Change meet_queue(Time now, const Echo& echo);
    Change yield_to_stretch(Time now, const Echo& echo);
    Change yield(Time now, double carried);
    Change keep_yielding(Time now, const Echo& echo, bool round_over);
    Change yield_again(Time now, const Echo& echo);
    bool is_level();
    void resume(Time now);

    // adaptive_loss.cpp
    double carried_lately() const;
    bool is_harmless(const SentPacket& packet) const;
    bool is_starved(const SentPacket& packet) const;
    bool queue_stands() const;
    bool outruns_link() const;
    bool may_overflow() const;
    void note_short_queue(Time now);
    void watch_overflow(const SentPacket& packet);
    void sift_losses();
    bool suspects_loss(bool round_over) const;
    Change begin_trial(Time now);
    Change try_window(Time now, double window);
    Change keep_trying(Time now);

    // adaptive_competing.cpp
    Duration crowd_queue() const;
    bool suspects_rival(Time now) const;
    Change begin_competing(Time now);
    bool must_measure(Time now) const;
    Change send_train();
    Change compete(Time now, const Echo& echo, bool round_over);
    void note_queue_gone(Time now);
    bool has_rival_vanished() const;
    double fair_window() const;
    bool is_drain_due(Time now, const Echo& echo);
    Change press_or_drain(Time now, const Echo& echo);
    bool is_queue_short() const;
    Change push(Time now);
    Change drain(Time now, bool round_over);
    Change stop_competing(Time now, double window);

    QueueMeter meter_;
    BunchMeter bunches_;
    TrainMeter train_;
    LossJudge loss_;
    OverflowWatch overflow_;
    AckSpacing ack_spacing_;
    Round round_;
    Stretch stretch_;
    Retreat retreat_;
    Rival rival_;

    double window_;
    float ceiling_ = 0;    ///< What the path last held with no queue; 0 until its limit is met.
    float before_cut_ = 0; ///< The window before the last cut.
    float packet_cost_;    ///< Recent mean.
    float best_rate_ = 0;  ///< Of arrivals, fading: the link is at least this fast.
    float rate_ = 0;       ///< Bytes per second that arrive: smoothed, or at first the best.
    std::uint32_t earlier_peak_flight_ = 0;
    std::uint32_t earlier_delivered_ = 0;
    std::uint16_t full_cost_; ///< Of the longest packet.

    Duration cycle_;        ///< From sending a packet to hearing of it.
    Duration first_rtt_{};  ///< The handshake's, until it has been used.
    Duration peak_queue_{}; ///< The most that stood for a round, or that the last cut answered.
    Duration rest_queue_{}; ///< The least since the last cut.
    Duration deep_queue_{}; ///< What the last cut answered.
    Duration full_queue_{}; ///< What it was when it last overflowed.
    Duration lateness_{};
    Duration unevenness_{}; ///< Delay that has lately come and gone by itself.
    Time phase_start_{};
    Time noise_holds_until_ = Time::min();
    Time measured_at_ = Time::min(); ///< When a train last gave `best_rate_`.
    Time last_empty_{};              ///< When a packet last met next to no queue.
    Time last_cut_ = Time::min();    ///< Packets from before it say nothing of its effect.
    Time deep_until_{}; ///< A long queue has stood of late, so loss without one is noise.
    Time bursts_from_ = Time::min(); ///< Not before, after they have overflowed a queue.
    std::uint8_t phase_rounds_ = 0;
    std::uint8_t burst_ = 0;
    std::uint8_t train_left_ = 0; ///< Packets still to send unpaced.
    std::uint8_t burstiness_ = 0; ///< Rises with each round that has a burst, and else falls.
    std::uint8_t trials_ = 0;     ///< In a row.
    Phase phase_ = Phase::Starting;
    bool pressing_ = false; ///< Data has waited, and has not run out since.
    bool wants_train_ = true;
    bool is_gentle_ = false;
    bool was_limited_ = false;
    bool was_saturated_ = false;
    std::uint8_t overflows_ = 0; ///< How often in a row the limit has shown as loss, up to 2.
};

} // namespace taut::detail
