#pragma once

#include "base/ring.h"
#include "taut/sim_net.h"

namespace taut::sim {

inline constexpr std::size_t max_queue = std::size_t{1} << 28;

/// Throws `std::invalid_argument`, naming what is out of range or out of order.
void validate(const Capacity& capacity);

/// A datagram's way through a bottleneck.
struct Passage {
    Fate fate = Fate::InFlight;
    Time departure{}; ///< When its last bit leaves.
    Duration queued{};
};

/// A policer, a drop-tail queue and a transmitter, for one link or several. Its capacity is known
/// ahead, so it can tell at once when a datagram will leave, and holds none.
class Bottleneck {
public:
    /// Whether `link` needs one at all.
    static bool is_on(const Impairments& link) {
        return link.rate || link.police_rate || link.bottleneck != 0 ||
               link.pause > Duration::zero();
    }

    /// `capacity` must be valid.
    void set_capacity(Capacity capacity) { capacity_ = std::move(capacity); }

    /// `size` includes the link's overhead. `now` never goes back.
    Passage admit(const Impairments& link, Time now, std::size_t size);

private:
    struct Slot {
        Time departure{};
        Duration sending{};
        std::uint64_t used_of_instant = 0; ///< The bytes that a trace has let go at `departure`.
    };

    struct Waiting {
        Time departure{};
        std::size_t size = 0;
    };

    using Change = std::vector<RateChange>::const_iterator;

    bool passes_policer(const Impairments& link, Time now, std::size_t size);
    bool is_steady(const Impairments& link) const;
    bool has_room(const Impairments& link, Time now, std::size_t size);
    Change first_change_after(Time time) const;
    Slot send_at_rate(const Impairments& link, Time start, std::size_t size) const;
    Slot send_by_trace(Time start, std::size_t size) const;

    Capacity capacity_;
    Slot last_;
    Time bucket_full_at_{};
    detail::Ring<Waiting> waiting_; ///< Kept only while the rate is not steady.
    std::size_t waiting_bytes_ = 0;
};

} // namespace taut::sim
