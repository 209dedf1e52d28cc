#pragma once

#include "workloads/latency.h"

namespace taut::bench {

/// One flow at full speed, with a process for each end. The record lacks only `run`.
Record measure_throughput(const ThroughputRow& row, const Contender& contender, Backend backend,
                          std::uint64_t seed, const Timing& timing);

} // namespace taut::bench
