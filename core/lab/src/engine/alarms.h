#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "taut/types.h"

namespace taut::lab {

/// A deadline that does not come.
inline constexpr Time never = Time::max();

/// GCC compiles `std::min` of two durations to a branch, and of their counts to none.
constexpr Time sooner(Time a, Time b) {
    return Time(std::min(a.count(), b.count()));
}

/// One deadline for each host. They are the leaves of a binary tree whose other nodes hold the
/// earlier of their two children, so moving one leaves no stale copy behind, as a heap would.
class Alarms {
public:
    Time earliest() const { return Time(tree_[1]); }

    void add_host() {
        if (++hosts_ > leaves_) {
            grow();
        }
    }

    void set(std::size_t host, Time time) {
        std::size_t node = leaves_ + host;
        Ticks ticks = time.count();
        if (std::exchange(tree_[node], ticks) == ticks) {
            return;
        }
        for (; node > 1; node /= 2) {
            ticks = std::min(ticks, tree_[node ^ 1]);
            tree_[node / 2] = ticks;
        }
    }

    /// Visits, in order, the hosts whose alarms are due. They stay so until they are set again.
    template <typename Visit>
    void for_each_due(Time now, Visit visit) const {
        const Ticks due = now.count();
        for (std::size_t node = 1; tree_[node] <= due; ++node) {
            while (node < leaves_) {
                node = 2 * node + (tree_[2 * node] > due ? 1 : 0);
            }
            visit(node - leaves_);
            // Climb to the nearest left child whose sibling has an alarm due too.
            while (node % 2 == 1 || tree_[node + 1] > due) {
                if (node == 1) {
                    return;
                }
                node /= 2;
            }
        }
    }

private:
    using Ticks = Time::rep;

    void grow() {
        std::vector<Ticks> larger(2 * tree_.size(), never.count());
        std::ranges::copy(std::span(tree_).last(leaves_), &larger[tree_.size()]);
        for (std::size_t node = tree_.size() - 1; node > 0; --node) {
            larger[node] = std::min(larger[2 * node], larger[2 * node + 1]);
        }
        tree_ = std::move(larger);
        leaves_ *= 2;
    }

    std::vector<Ticks> tree_ = std::vector<Ticks>(2, never.count()); ///< The root is at 1.
    std::size_t leaves_ = 1;
    std::size_t hosts_ = 0;
};

} // namespace taut::lab
