#pragma once

#include <map>
#include <set>

#include "dice.h"
#include "taut/sim_net.h"

namespace taut::mesh {

/// Who hears whom when nothing is wrong, by place. The first one to three places are the spine: a
/// row of public relays, which always come back. Every other place is a leaf of one of them, so a
/// chain of at most three relays joins any two members. The other links are there by chance.
class Terrain {
public:
    Terrain(Dice& dice, std::size_t size);

    /// Everybody hears everybody, and there is no NAT. Only then are the spare places used.
    bool is_open() const { return gaps_.empty() && nats_.empty(); }

    bool on_spine(std::size_t place) const { return place < spine_; }
    std::size_t parent_of(std::size_t place) const;
    bool hears(std::size_t from, std::size_t to) const { return !gaps_.contains({from, to}); }
    bool relays(std::size_t place) const { return !declining_.contains(place); }
    std::optional<Nat> nat_of(std::size_t place) const;

    /// Whether the two are sure to reach each other directly, both ways.
    bool joins(std::size_t place, std::size_t other) const;

private:
    void draw_gaps(Dice& dice, std::size_t size);
    void draw_nats(Dice& dice, std::size_t size);

    std::size_t spine_ = 1;
    std::vector<std::size_t> parents_;
    std::set<std::pair<std::size_t, std::size_t>> gaps_;
    std::set<std::size_t> declining_;
    std::map<std::size_t, Nat> nats_;
};

} // namespace taut::mesh
