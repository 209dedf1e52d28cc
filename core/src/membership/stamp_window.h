#pragma once

#include <algorithm>
#include <array>

#include "membership/gossip_packet.h"

namespace taut::membership {

/// Lets each of one sender's packets through once. It keeps the highest few stamps, so a packet
/// that was overtaken by more than that is refused, as if it had been lost.
class StampWindow {
public:
    bool accept(Stamp stamp) {
        Stamp& lowest = *std::ranges::min_element(seen_);
        if (stamp <= lowest || std::ranges::find(seen_, stamp) != seen_.end()) {
            return false;
        }
        lowest = stamp;
        return true;
    }

    void refuse_up_to(Stamp stamp) {
        for (Stamp& seen : seen_) {
            seen = std::max(seen, stamp);
        }
    }

    Stamp highest() const { return *std::ranges::max_element(seen_); }

private:
    std::array<Stamp, 8> seen_{};
};

} // namespace taut::membership
