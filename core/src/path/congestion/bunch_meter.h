#pragma once

#include "base/never.h"
#include "path/congestion/controller.h"

namespace taut::detail {

/// A queue lets packets out one by one. Packets that left apart and arrive together have met
/// jitter, and the size of their bunches tells how much.
class BunchMeter {
public:
    void on_acked(const SentPacket& packet);

    /// The next ack will look like a bunch, and be none.
    void on_acks_missed() { unechoed_.is_doubtful = true; }

    void on_echo(const Echo& echo);
    void on_round(bool acks_are_spaced);

    /// About the range of the jitter that would make such bunches; zero if they are rare.
    Duration jitter() const;

private:
    struct Bunch {
        Time first_sent = never;
        unsigned packets = 0;
        bool is_doubtful = false;
    };

    struct Tally {
        float packets = 0;
        float bunched = 0;
        float seconds = 0; ///< Of jitter, summed over the bunched packets.
    };

    void end_bunch();

    Bunch unechoed_;
    Bunch bunch_;
    Tally round_;
    Time last_sent_{};
    float share_ = 0; ///< Of packets that come in bunches.
    float seconds_ = 0;
    std::uint16_t last_arrived_ = 0;
};

} // namespace taut::detail
