#pragma once

#include "base/never.h"
#include "path/congestion/controller.h"

namespace taut::detail {

/// Where jitter keeps order, each packet waits for the slowest before it. So the closer packets
/// follow each other, the more of them ride on the crest of the jitter, and their delay rises with
/// the rate as if they queued. Unlike a queue, it never rises past the crest, which sparse packets
/// show as delay that swings to and fro.
class JitterCrest {
public:
    /// `delay` is one packet's, beyond the floor.
    void on_delay(Duration delay);

    void on_floor_moved(Duration rise);

    /// No more than `most_jitter` is believed, and `tolerated` of it is left to look like a queue.
    void on_round(Duration most_jitter, Duration tolerated);

    /// The part of every packet's delay that is put down to this.
    Duration lift() const { return lift_; }

    /// The part that was tolerated.
    Duration rest() const { return rest_; }

private:
    /// A round trip, or as many as give enough samples.
    struct Spell {
        Duration least = never;
        Duration most{};
        Duration last{};
        Duration longest_rise{};
        Duration longest_fall{};
        Duration rises{}; ///< Summed, as are the next.
        Duration falls{};
        unsigned samples = 0;
    };

    void learn(const Spell& spell);

    Spell spell_;
    Duration last_swing_ = std::chrono::hours(1); ///< So that the first spell counts in full.
    Duration last_most_ = std::chrono::hours(1);
    Duration usual_swing_{};
    Duration crest_{};
    Duration lift_{};
    Duration rest_{};
};

} // namespace taut::detail
