#pragma once

#include <variant>
#include <vector>

#include "taut/endpoint.h"
#include "wire/route_header.h"

namespace taut::wire {

/// Tries one route. The scouts of a round leave together, each on a route of its own, its slot.
struct Scout {
    std::uint8_t slot = 0; ///< Below `max_slots`.
    std::uint32_t tag = 0; ///< Random: whoever returns it was at the end of that route.

    /// Unless zero, the sender hears nothing, so the way back may be at fault. It is how many
    /// silent rounds the sender allows its own way, which is more where loss is common.
    std::uint8_t urgent = 0;
    std::optional<Endpoint> inside{}; ///< The sender's address behind its NAT.

    friend bool operator==(const Scout&, const Scout&) = default;
};

inline constexpr std::size_t max_slots = 8;

/// Answers a `Scout`.
struct Report {
    std::uint64_t round = 0;
    std::uint8_t slot = 0;
    std::uint32_t tag = 0;
    std::uint8_t arrived = 0;  ///< A bit for each slot of the round that has come so far.
    std::uint32_t rescued = 0; ///< Copies that brought something new, in all. It wraps.

    friend bool operator==(const Report&, const Report&) = default;
};

/// A search of `origin`'s got through by these relays.
struct Trail {
    Life origin = 0;
    Via via;

    friend bool operator==(const Trail&, const Trail&) = default;
};

/// A set of lives in one word. It may seem to hold others too, and `salt` changes which.
struct LifeFilter {
    std::uint64_t bits = 0;

    void add(Life life, std::uint64_t salt) { bits |= bit(life, salt); }
    bool has(Life life, std::uint64_t salt) const { return (bits & bit(life, salt)) != 0; }
    static std::uint64_t bit(Life life, std::uint64_t salt);

    friend bool operator==(const LifeFilter&, const LifeFilter&) = default;
};

/// Spreads from member to member, looking for routes that its origin does not know.
struct Search {
    Trail trail;               ///< So far. It ends with the sender, unless that is the origin.
    std::uint64_t id = 0;      ///< Higher in each search of the origin's, and the filters' salt.
    std::uint8_t depth = 1;    ///< The most relays.
    LifeFilter sought{};       ///< Who is to answer.
    LifeFilter onward{};       ///< To whom a relay passes it.
    std::vector<Trail> seen{}; ///< Searches that reached the origin, whose answers may be lost.

    friend bool operator==(const Search&, const Search&) = default;
};

inline constexpr std::size_t max_seen_trails = 4;

/// Answers a `Search`.
struct Found {
    std::uint64_t id = 0;
    Via via;

    friend bool operator==(const Found&, const Found&) = default;
};

struct RoutingPacket {
    Life to = 0;
    Life from = 0;

    /// Microseconds since the sender's life began. A `Scout`'s names its round, and a `Report`'s
    /// says when the scout arrived.
    std::uint64_t stamp = 0;

    std::variant<Scout, Report, Search, Found> content;

    friend bool operator==(const RoutingPacket&, const RoutingPacket&) = default;
};

inline constexpr std::size_t max_routing_packet = 256;

/// The start of a packet, which ends with its sender's life.
inline constexpr std::size_t routing_names_size = 18;

void write_packet(Writer& out, const RoutingPacket& packet);
std::optional<RoutingPacket> read_routing_packet(ByteSpan body);

} // namespace taut::wire
