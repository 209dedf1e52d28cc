#pragma once

#include <span>

#include "tcp/congestion.h"
#include "tcp/scoreboard.h"

namespace taut::lab::tcp {

/// When a recovery from loss begins and ends, and whether it proves needless and is undone.
class Episode {
public:
    struct Ack {
        std::uint64_t acknowledged = 0;
        bool advanced = false;
        std::span<const Outstanding> delivered;
        std::optional<std::uint32_t> echo;
    };

    Episode(Scoreboard& scoreboard, Congestion& congestion)
        : scoreboard_(scoreboard), congestion_(congestion) {}

    Phase phase() const { return phase_; }

    /// Whether new data goes first, to test a timeout.
    bool holds_resends() const { return holds_resends_; }

    /// Gives whether a reduction was undone.
    bool on_ack(const Ack& ack, std::uint64_t sent, bool has_new_data);

    /// Gives whether a recovery began.
    bool on_losses(const Scoreboard::Detection& detection, std::uint64_t sent);

    /// `is_repeat` says that the cumulative ack has not moved since the last timeout.
    void on_timeout(std::uint64_t sent, bool is_repeat);

private:
    void reduce_window();
    bool proves_needless(const Ack& ack);

    Scoreboard& scoreboard_;
    Congestion& congestion_;
    Phase phase_ = Phase::Open;
    std::uint64_t end_ = 0;
    bool awaits_first_advance_ = false;
    bool doubts_timeout_ = false;
    bool holds_resends_ = false;
};

} // namespace taut::lab::tcp
