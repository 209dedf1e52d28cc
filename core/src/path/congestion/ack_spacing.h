#pragma once

#include "base/never.h"

namespace taut::detail {

/// How far apart to ask for acks: not at all, until they queue on the way back.
class AckSpacing {
public:
    Duration value() const { return spacing_; }

    /// Acks are queueing, so what they tell is stale.
    bool is_rising() const { return rising_; }

    struct Round {
        Duration length;
        unsigned acks;
        Duration queue_out; ///< The least of the round, as is the next.
        Duration queue_back;
        bool backlog;
    };

    void on_round(const Round& round) {
        using namespace std::chrono_literals;
        const Duration before = spacing_;
        // On a shared channel both ways wait alike, and the data is the cause.
        // A light flow would pay for fewer acks with its tail, and the queue is seldom its own.
        const Duration tolerated = round.backlog || spacing_ > 0ms ? 6ms : 50ms;
        if (round.queue_back > tolerated + round.queue_out && round.acks >= 4) {
            // Acks that have queued arrive as fast as the way back carries them.
            const Duration wanted = 3 * round.length / (2 * static_cast<int>(round.acks));
            spacing_ =
                earlier(later(spacing_, later(wanted, 1ms)), earlier(round.length / 2, most));
        } else if (round.queue_back < 2ms) {
            spacing_ = spacing_ < 1ms ? 0ms : spacing_ - spacing_ / 96;
        } else if (round.queue_back > 6ms && round.queue_out > round.queue_back + 6ms) {
            // So it is shared after all, and sparse acks would hide this flow's own bursts.
            spacing_ = spacing_ < 1ms ? 0ms : spacing_ - spacing_ / 8;
        }
        rising_ = spacing_ > before + before / 8;
    }

    static constexpr Duration most = std::chrono::milliseconds(200);

private:
    Duration spacing_{};
    bool rising_ = false;
};

} // namespace taut::detail
