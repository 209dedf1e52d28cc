#pragma once

#include "plan.h"

namespace taut::mesh {

class World;

/// What stops datagrams whatever the weather: the terrain's gaps, cuts, and narrow paths. It also
/// changes addresses, and remembers each that a place has had.
class Obstacles {
public:
    explicit Obstacles(World& world);

    void cut(std::size_t from, std::size_t to, Time until);
    bool is_cut(std::size_t from, std::size_t to) const;

    /// Datagrams longer than `mtu` vanish, both ways.
    void narrow(std::size_t place, std::size_t other, std::size_t mtu, Time until);
    bool any_narrowed() const { return !narrows_.empty(); }

    /// Another address or port, or behind a NAT perhaps only another mapping.
    void move(std::size_t place);
    bool has_moved(std::size_t place) const { return moved_.contains(place); }

    /// A new process binds the place's own address.
    void move_back(std::size_t place);

    void note_source(std::size_t place, const Endpoint& source) { sources_.emplace(place, source); }
    bool was_at(std::size_t place, const Endpoint& address) const;

private:
    using Link = std::pair<std::size_t, std::size_t>;

    struct Narrow {
        std::size_t mtu = 0;
        Time until{};
    };

    bool stops(Link link, std::size_t size);

    World& world_;
    std::map<Link, Time> cut_until_;
    std::map<Link, Narrow> narrows_;
    std::set<std::size_t> moved_;
    std::set<std::pair<std::size_t, Endpoint>> sources_;
    std::uint16_t moves_ = 0;
};

} // namespace taut::mesh
