#pragma once

#include "path/congestion/controller.h"
#include "path/congestion/jitter_crest.h"

namespace taut::detail {

/// How long packets wait in queues: their delay, less the least delay of late. The peer's clock
/// tells the way out from the way back, and need not agree with this one.
class QueueMeter {
public:
    /// The least delays. On a slow link they depend on the size, so they are the longest packets'.
    struct Floor {
        Duration rtt{};
        std::uint16_t outward = 0; ///< In ticks, between unrelated clocks.
        std::uint16_t size = 0;    ///< 0 for no floor yet.

        void admit(const Floor& sample, double rate);
    };

    QueueMeter() = default;
    explicit QueueMeter(const Floor& floor) : floor_(floor) {}
    const Floor& floor() const { return floor_; }

    /// `rate` is the least that the path is known to carry, in bytes per second, or 0.
    void on_echo(Time now, const Echo& echo, double rate);

    /// See `JitterCrest::on_round`.
    void on_round(Duration most_jitter, Duration tolerated);

    Duration outward() const { return outward_; }
    Duration back() const { return back_; }

    /// How much one packet's delay says nothing about the next one's.
    Duration jitter() const { return jitter_; }

    /// No more delay than this is put down to the link's own unevenness.
    Duration most_noise() const { return std::chrono::milliseconds(30) + empty_rtt(); }

    Duration least_rtt() const { return floor_.rtt; }

    /// What has been taken off `outward` as jitter.
    Duration lift() const { return crest_out_.lift(); }

    /// How much of `outward` may yet be jitter, in every packet.
    Duration doubt() const { return crest_out_.rest(); }

    /// What a round trip would take at the present rate, with no queue.
    Duration empty_rtt() const { return floor_.rtt + crest_out_.lift() + crest_back_.lift(); }

    /// The longest packet that has been timed.
    std::size_t timed_size() const { return floor_.size; }

    void keep_floor_within(Duration least, Duration most);

    /// While a rival keeps the queue full, the least delay of late is not the path's.
    void keep_floor(Time now) { period_start_ = now; }

    /// The path itself has become longer: the next packet sets the floor.
    void forget_floor() { floor_ = next_floor_ = {}; }

private:
    void follow_floor(Time now, const Floor& sample, double rate);
    Floor take_off_lift(const Floor& sample);
    void note_step(Duration step);

    Floor floor_;
    Floor next_floor_; ///< Of this period alone.
    JitterCrest crest_out_;
    JitterCrest crest_back_;
    Time period_start_ = Time::min();
    Duration outward_{};
    Duration back_{};
    Duration jitter_{};
    Duration last_step_{};
    std::uint8_t steps_ = 0;
};

} // namespace taut::detail
