#pragma once

#include <optional>
#include <vector>

#include "taut/member.h"

namespace taut::lab {

/// What every node believes about every other, beside the truth, which only a simulator knows.
/// Nodes go by their hosts' indices.
class Beliefs {
public:
    using Belief = std::optional<MemberState>; ///< Nothing for an unknown member.

    void add_node();

    /// A new life knows nobody, and what is believed of its predecessor does not count for it.
    void start_life(std::size_t node);

    /// A node that is down, paused or leaving is out of everybody's reach.
    void set_running(std::size_t node, bool running);
    void partition(const std::vector<std::size_t>& side);
    void heal();

    /// Numbers each node so that two have the same number where a chain of links joins them.
    void set_islands(const std::vector<std::uint32_t>& islands);

    Belief belief(std::size_t observer, std::size_t subject) const;
    void believe(std::size_t observer, std::size_t subject, Belief belief);
    void learn_life(std::size_t observer, std::size_t subject, bool is_current);

    bool running(std::size_t node) const { return nodes_[node].running; }
    bool separated(std::size_t a, std::size_t b) const {
        return nodes_[a].side != nodes_[b].side || nodes_[a].island != nodes_[b].island;
    }
    bool partitioned(std::size_t a, std::size_t b) const {
        return nodes_[a].side != nodes_[b].side;
    }

    /// Whether nothing has happened since all last agreed that would excuse this accusation.
    bool is_false_accusation(std::size_t observer, std::size_t subject) const;
    void forget_excuses();

    std::uint64_t wrong() const { return wrong_; }
    std::uint64_t total() const;

private:
    struct Cell {
        Belief belief;
        bool of_current_life = false;
    };
    struct NodeTruth {
        bool running = false;
        bool disturbed = false;
        std::uint32_t side = 0;
        std::uint32_t recent_side = 0; ///< Outlasts a heal.
        std::uint32_t island = 0;
        std::uint64_t recent_islands = 0; ///< A hash of those that it has been on.
        std::vector<Cell> view;
    };

    Cell cell(std::size_t observer, std::size_t subject) const;
    void replace(std::size_t observer, std::size_t subject, Cell cell);
    bool is_wrong(std::size_t observer, std::size_t subject) const;
    std::uint64_t wrong_around(std::size_t node) const;
    void recount();

    std::vector<NodeTruth> nodes_;
    std::uint32_t last_side_ = 0;
    std::uint64_t started_ = 0;
    std::uint64_t running_ = 0;
    std::uint64_t wrong_ = 0;
};

} // namespace taut::lab
