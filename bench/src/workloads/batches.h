#pragma once

#include "workloads/latency.h"

namespace taut::bench {

/// Cases that run at the same time.
using Batch = std::vector<LatencyCase>;

/// Roughly how many packets a second the cases send, in both directions.
double estimated_load(const Batch& cases);

/// Packs the rows' cases into few batches of at most `max_load` packets a second. A row that fits
/// in a batch stays whole, so that its transports meet the same machine.
std::vector<Batch> pack_batches(const std::vector<Batch>& rows, double max_load);

} // namespace taut::bench
