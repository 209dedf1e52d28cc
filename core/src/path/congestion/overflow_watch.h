#pragma once

namespace taut::detail {

/// Notices a queue that holds only a packet or two. It is full before it is long, and each cycle of
/// growth loses too few packets to tell them from noise. But noise takes any packet alike, and
/// overflow only those that left beyond what the path holds.
class OverflowWatch {
public:
    /// True once that has been shown, and it then starts afresh.
    bool on_settled(bool lost, bool was_beyond) {
        Tally& tally = was_beyond ? beyond_ : within_;
        ++tally.packets;
        tally.lost += lost ? 1 : 0;
        const bool is_shown = beyond_.lost >= least_lost && within_.packets >= least_known &&
                              beyond_.share() > 3 * within_.share() + 0.1F;
        if (is_shown || tally.packets == most_known) {
            *this = {};
        }
        return is_shown;
    }

private:
    static constexpr unsigned least_lost = 5;
    static constexpr unsigned least_known = 12;
    static constexpr unsigned most_known = 100;

    struct Tally {
        unsigned packets = 0;
        unsigned lost = 0;

        float share() const { return static_cast<float>(lost) / static_cast<float>(packets); }
    };

    Tally within_;
    Tally beyond_;
};

} // namespace taut::detail
