#pragma once

#include <gtest/gtest.h>

#include "membership/rig/cluster.h"

namespace taut::rig {

inline constexpr Impairments radio{.delay = 15ms};
inline constexpr Impairments severed{.loss = 1.0};

using Names = std::vector<std::string>;
using Links = std::vector<std::pair<std::size_t, std::size_t>>;

/// A cluster whose links can be set one by one, and whose nodes send each other numbered messages.
class Mesh : public Cluster {
public:
    explicit Mesh(std::uint64_t seed, const Impairments& link = radio, NodeConfig base = {});

    void set_one_way(std::size_t from, std::size_t to, const Impairments& link);
    void set_both_ways(std::size_t a, std::size_t b, const Impairments& link);

    /// Severs every link among the first `count` nodes but these.
    void keep_only(std::size_t count, const Links& links);

    /// Starts a node behind a NAT of its own, and has it join node 0.
    void join_behind_nat(std::size_t i, NatKind kind);

    /// What one node has sent another. Each must arrive once, and in order.
    struct Flow {
        std::size_t from = 0;
        std::size_t to = 0;
        std::size_t bytes = 64;
        std::vector<Time> sent{};
        std::vector<Time> arrived{};

        bool complete() const { return !sent.empty() && arrived.size() == sent.size(); }
        Duration longest_gap() const;

        /// Of the messages sent from `since` on.
        Duration p99(Time since = {}) const;
    };

    Flow& flow(std::size_t from, std::size_t to, std::size_t bytes = 64);
    void send(Flow& flow);

    /// Sends on every flow at each interval.
    void stream(Duration duration, Duration interval = 20ms);

    /// Stops sending, and says whether everything arrives within `limit`.
    bool drain(Duration limit = 2s);

    Names via(std::size_t from, std::size_t to) { return (*this)[from].route(name(to))->via; }
    std::uint64_t total(std::uint64_t NodeStats::* counter);

    /// Called for each message, once it has been checked.
    std::function<void(const Flow&)> on_arrival;

private:
    std::deque<Flow> flows_;
};

/// 0-1, 1-2 and so on.
Links chain(std::size_t count);

Duration percentile_99(std::vector<Duration> samples);

/// So that a failure prints a number.
inline double ms(Duration duration) {
    return std::chrono::duration<double, std::milli>(duration).count();
}

} // namespace taut::rig
