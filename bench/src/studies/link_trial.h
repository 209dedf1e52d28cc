#pragma once

#include "rig/way.h"
#include "studies/flows.h"
#include "studies/study.h"
#include "workloads/latency.h"

namespace taut::bench {

/// Flows that taut sends on one connection, and TCP on a connection each.
struct Sender {
    std::vector<Flow> flows{Flow{}};
    Duration start{};
};

struct LinkPlan {
    Impairments out;
    Impairments back;
    Timing timing;
    std::vector<Sender> senders{Sender{}};
    std::vector<RateChange> changes{}; ///< Of the way out.

    /// One CUBIC flow competes for the way out.
    bool beside_cubic = false;

    /// Each sender has a host of its own, taut's ends are `Node`s, and all hosts take turns on one
    /// half-duplex channel.
    bool shared_channel = false;
};

/// Gives whichever figures of `link_study` apply to the plan.
Findings run_link_trial(const LinkPlan& plan, const Contender& contender, std::uint64_t seed);

} // namespace taut::bench
