#pragma once

#include "studies/flows.h"
#include "studies/study.h"
#include "taut/sim_net.h"
#include "workloads/latency.h"

namespace taut::bench {

/// What befalls a mesh while its first and last members talk.
enum class Mishap : std::uint8_t {
    None,
    Cut,        ///< Of the link between those two.
    CutOut,     ///< Only from the first to the last.
    CutBack,    ///< Only from the last to the first.
    HeavyLoss,  ///< That link loses 80% each way.
    NewPorts,   ///< Of the NAT that the last member is behind, from the start.
    NewAddress, ///< Likewise.
};

struct MeshPlan {
    std::size_t members = 3;
    Impairments link{.delay = std::chrono::milliseconds(15)};

    /// Whether there is a link between two members, given the earlier one first.
    std::function<bool(std::size_t, std::size_t)> linked = [](auto...) { return true; };

    /// Members start this far apart, each joining through the earlier ones that it has a link to.
    Duration between_joins{};

    /// From the first member to the last. One with no rate is of requests and replies.
    Flow flow{.size = 512, .per_second = 50};
    bool both_ways = false;
    Duration flow_start = std::chrono::seconds(3);

    Mishap mishap = Mishap::None;
    Duration mishap_at{}; ///< And up to a second later, by the seed, to vary its timers' phases.
    Timing timing{};
};

/// Gives whichever figures of `route_study` apply to the plan.
Findings run_mesh_trial(const MeshPlan& plan, const Contender& contender, std::uint64_t seed);

/// Bulk data between two nodes on loopback: directly, and through a third.
Findings run_forwarding_trial(const Contender& contender, const Timing& timing);

} // namespace taut::bench
