#pragma once

#include "studies/study.h"
#include "workloads/latency.h"

namespace taut::bench {

/// A latency workload by request or by topic. Each of its flows is a mesh of two.
Findings run_messaging_trial(const LatencyCase& what, std::uint64_t seed, const Timing& timing);

/// One topic at full speed, on loopback.
Findings run_topic_throughput_trial(const Contender& contender, std::size_t size,
                                    const Timing& timing);

} // namespace taut::bench
