#pragma once

#include "base/random.h"
#include "sim/bottleneck.h"

namespace taut::sim {

/// Throws `std::invalid_argument`, naming the field, unless every impairment is in range.
void validate(const Impairments& impairments);

/// Whether the link does no more than delay every datagram alike and lose some, one by one.
bool is_plain(const Impairments& impairments);

/// Names a datagram among those of its link, and so selects its draws.
struct Ticket {
    Time instant{};
    std::uint32_t index = 0;
};

/// What a link does to one datagram.
struct Verdict {
    Fate fate = Fate::InFlight;
    Time arrival{};
    std::optional<Time> copy_arrival;
    std::optional<std::uint64_t> flipped_bit;
    Duration queued{};
};

/// What a link remembers from one datagram to the next.
struct LinkState {
    Bottleneck bottleneck;
    Time last_arrival{}; ///< For `keep_order`.
};

inline void flip_bit(std::span<std::byte> bytes, std::uint64_t bit) {
    bytes[static_cast<std::size_t>(bit / 8)] ^= std::byte{1} << (bit % 8);
}

/// One direction of a link. It holds no datagrams and no state, so it is made where it is needed:
/// every draw is a function of the link's key and a ticket, or for fades of the key and the time.
class LinkModel {
public:
    /// `impairments` must be valid, and outlive the model.
    LinkModel(const Impairments& impairments, std::uint64_t key)
        : impairments_(impairments), key_(key) {}

    /// The caller keeps `state` between calls. A `shared` bottleneck takes the place of its own.
    Verdict judge(Ticket ticket, Time now, std::size_t size, LinkState& state,
                  Bottleneck* shared = nullptr) const;

    /// The same for a link that `is_plain`, at a fraction of the cost.
    Verdict judge_plain(Ticket ticket, Time now) const;

    /// Whether a link with fades is in an outage at `time`.
    bool is_faded(Time time) const;

private:
    struct Flight {
        Duration time{};
        bool held_back = false;
    };

    detail::Random draws_for(Ticket ticket) const;
    Flight draw_flight(std::uint64_t seed) const;
    Time arrival_of(Flight flight, Time departure, LinkState& state) const;

    const Impairments& impairments_;
    std::uint64_t key_;
};

} // namespace taut::sim
