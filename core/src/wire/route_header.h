#pragma once

#include "wire/envelope.h"

namespace taut::wire {

inline constexpr std::size_t max_relays = 3;

/// The members that a datagram passes through, in order. With none, the way is direct.
class Via {
public:
    Via() = default;
    explicit Via(Life relay) { push_back(relay); }

    bool empty() const { return size_ == 0; }
    std::size_t size() const { return size_; }
    std::span<const Life> lives() const { return std::span(lives_).first(size_); }
    Life front() const { return lives().front(); }
    Life back() const { return lives().back(); }
    bool contains(Life life) const { return std::ranges::count(lives(), life) > 0; }

    void push_back(Life relay) { lives_.at(size_++) = relay; }

    Via reversed() const {
        Via back = *this;
        std::ranges::reverse(std::span(back.lives_).first(size_));
        return back;
    }

    friend bool operator==(const Via&, const Via&) = default;

private:
    std::array<Life, max_relays> lives_{};
    std::size_t size_ = 0;
};

void write_via(Writer& out, const Via& via);

/// Refuses a repeated life, so that no route has a loop.
Via read_via(Reader& in);

/// Comes before a packet that travels through relays. Its origin chooses the whole route.
struct RouteHeader {
    Life origin = 0;
    Life destination = 0;
    Via via;
    std::uint8_t passed = 0; ///< How many of the relays have forwarded it.
    bool copy = false;       ///< The packet has also been sent by the origin's main route.

    bool has_arrived() const { return passed == via.size(); }
    Life last_hop() const { return passed == 0 ? origin : via.lives()[passed - 1U]; }
    Life next_hop() const { return has_arrived() ? destination : via.lives()[passed]; }

    friend bool operator==(const RouteHeader&, const RouteHeader&) = default;
};

/// Zero for a direct route, which has no header.
constexpr std::size_t route_header_size(std::size_t relays) {
    return relays == 0 ? 0 : 3 + 8 * (2 + relays);
}

void write_header(Writer& out, const RouteHeader& header);

/// Leaves `in` at the packet inside, which is not itself a relayed one.
std::optional<RouteHeader> read_route_header(Reader& in);

} // namespace taut::wire
