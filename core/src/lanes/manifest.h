#pragma once

#include <algorithm>
#include <vector>

#include "path/peer_clock.h"
#include "path/piece.h"
#include "taut/observer.h"

namespace taut::detail {

/// How long `bytes` of one message take at a rate in bytes per second: no time, if it is unknown.
inline Duration time_to_send(std::uint32_t bytes, std::optional<std::uint64_t> rate) {
    if (!rate) {
        return {};
    }
    return Duration(static_cast<std::int64_t>(std::uint64_t{bytes} * 1'000'000'000 /
                                              std::max<std::uint64_t>(*rate, 1)));
}

/// The packet being built: when it goes, and what went into it.
struct Manifest {
    Time sent{};
    const PeerClock* peer_clock = nullptr; ///< Null if the peer takes no deadlines and no keys.
    bool observed = false;

    std::optional<std::uint64_t> rate; ///< Bytes per second that the path is thought to carry.
    Duration trip{};                   ///< One way.
    Duration unanswered{};             ///< For how long no packet has been acked.
    std::uint64_t number = 0;
    std::uint64_t floor = 0; ///< Every packet below it was acked or declared lost.

    std::vector<Piece> pieces;
    std::vector<event::Carried> carried; ///< Filled only for an observer.
    std::optional<std::uint64_t> replaces;
    std::uint64_t lanes = 0; ///< A bit for each.

    void reset(Time now, const PeerClock* clock, bool for_observer) {
        sent = now;
        peer_clock = clock;
        observed = for_observer;
        pieces.clear();
        carried.clear();
        replaces.reset();
        lanes = 0;
    }
};

} // namespace taut::detail
