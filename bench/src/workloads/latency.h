#pragma once

#include "pipes/contender.h"
#include "rig/probe.h"
#include "workloads/catalogue.h"

namespace taut::bench {

struct Timing {
    Duration warm_up;
    Duration counted;
    Duration drain{}; ///< The workload runs on for this long, while counted messages finish.

    Duration total() const { return warm_up + counted + drain; }
};

struct LatencyCase {
    const LatencyRow* row;
    const Contender* contender;
};

struct LatencyResults {
    std::vector<Record> records; ///< One for each case, lacking only `run`.
    Record rig;                  ///< What a bare probe's delay gained from the load beside it.
};

/// Runs the cases at the same time, each on a link of its own. Rows with fades use the TUN
/// forwarder whatever `backend` says.
LatencyResults measure_latency(const std::vector<LatencyCase>& cases, Backend backend,
                               std::uint64_t seed, const Timing& timing);

/// The same workload in SimNet, for a taut contender.
Record simulate_latency(const LatencyCase& what, std::uint64_t seed, const Timing& timing);

} // namespace taut::bench
