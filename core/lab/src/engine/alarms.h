#pragma once

#include <algorithm>
#include <vector>

#include "taut/types.h"

namespace taut::lab {

/// A deadline that does not come.
inline constexpr Time never = Time::max();

/// One deadline for each host. They are the leaves of a binary tree whose other nodes hold the
/// earlier of their two children, so moving one leaves no stale copy behind, as a heap would.
class Alarms {
public:
    Time earliest() const { return tree_[1]; }

    void set(std::size_t host, Time time) {
        while (host >= leaves()) {
            grow();
        }
        for (std::size_t node = leaves() + host; node > 0; node /= 2) {
            tree_[node] = time;
            time = std::min(time, tree_[node ^ 1]);
        }
    }

    /// Stops the earliest alarm, and gives its host: the lowest, among equals.
    std::size_t take_earliest() {
        std::size_t node = 1;
        while (node < leaves()) {
            node = 2 * node + (tree_[2 * node] == earliest() ? 0 : 1);
        }
        set(node - leaves(), never);
        return node - leaves();
    }

private:
    std::size_t leaves() const { return tree_.size() / 2; }

    void grow() {
        std::vector<Time> larger(2 * tree_.size(), never);
        std::ranges::copy(std::span(tree_).last(leaves()), &larger[tree_.size()]);
        for (std::size_t node = tree_.size() - 1; node > 0; --node) {
            larger[node] = std::min(larger[2 * node], larger[2 * node + 1]);
        }
        tree_ = std::move(larger);
    }

    std::vector<Time> tree_ = std::vector<Time>(2, never); ///< The root is at 1.
};

} // namespace taut::lab
