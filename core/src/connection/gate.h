#pragma once

#include "lanes/outbox.h"
#include "path/recovery.h"
#include "taut/stats.h"

namespace taut::detail {

/// Decides which lanes may fill the next packet. Messages wait here, where priorities and deadlines
/// apply, and not in a queue along the path.
class Gate {
public:
    static constexpr std::uint64_t all_lanes = ~std::uint64_t{0};

    Gate(const Settings& settings, const Outbox& outbox, const SendWindow& window,
         Recovery& recovery)
        : settings_(settings), outbox_(outbox), window_(window), recovery_(recovery) {}

    /// A bit for each, or 0 if none that may go has anything to send. A refusal by the pacer starts
    /// its timer.
    std::uint64_t open_lanes(Time now);

    /// A packet has been filled from those lanes. Says whether it is `SentPacket::exempt`.
    bool on_sent(std::size_t size);

    Limit limit() const;

private:
    std::uint64_t lanes_open_on_path(Time now);
    std::uint64_t lanes_within_ceiling() const;
    std::uint64_t express_lanes() const;
    bool has_allowance() const;
    bool has_top_backlog() const;

    const Settings& settings_;
    const Outbox& outbox_;
    const SendWindow& window_;
    Recovery& recovery_;

    /// Bytes that have passed the controller since it last let a packet go.
    std::uint32_t overdraft_ = 0;
    bool express_ = false;

    /// The top priority has used up what may pass, so it takes its turns by weight until it is
    /// empty.
    bool top_is_bulk_ = false;
};

} // namespace taut::detail
