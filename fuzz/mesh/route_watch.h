#pragma once

#include "world.h"

namespace taut::mesh {

/// What `drill_outsider` asks a relay to carry.
inline constexpr std::string_view outsiders_words = "from outside the mesh";

/// Checks the routes that nodes choose, and what relays put on the wire.
class RouteWatch {
public:
    explicit RouteWatch(World& world);
    RouteWatch(const RouteWatch&) = delete;
    RouteWatch& operator=(const RouteWatch&) = delete;
    ~RouteWatch() { world_.on_sent = nullptr; }

    void watch(Life& life);
    void on_end(const Life& life);
    void audit(const Life& life);

private:
    void on_route(Life& life, const event::RouteChanged& change);
    void on_datagram(const DatagramEvent& event);
    void check_cap(const Life& relay, std::size_t size);

    World& world_;
    std::map<std::size_t, Allowance> allowances_; ///< By life, as is the next.
    std::map<std::size_t, std::uint64_t> paid_;
};

/// The fewest relays by which two lives are sure to reach each other now, if three are enough.
std::optional<std::size_t> relays_between(const World& world, const Life& from, const Life& to);

} // namespace taut::mesh
