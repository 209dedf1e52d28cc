#pragma once

#include "results/markdown.h"
#include "workloads/catalogue.h"

namespace taut::bench {

// Each of these gives Markdown. Rows without records are left out.

/// p99 and wire bytes for the rows that have targets, with a column for each transport.
std::string headline(const Table& latency);

/// The same for every row, with class 1 and the fixed window as well.
std::string latency_overview(const Table& latency);

/// Every figure of every transport.
std::string latency_details(const Table& latency);
std::string throughput_details(const Table& throughput);

/// Each target beside its figure.
std::string latency_targets(const Table& latency);
std::string throughput_targets(const Table& throughput);

/// How many targets are met, and the rows of the others.
std::string missed_targets(const Table& latency, const Table& throughput);

/// p99 and wire bytes under `SecureTransport`.
std::string sealed_latency(const Table& latency);

/// For each figure, how often a peer beats taut by more than 5%, and where by most.
std::string defeats(const Table& latency, const Table& throughput);

/// A sentence on how far SimNet's p99 is from the real link's.
std::string simulation_gap(const Table& latency, const Table& simulated);

/// A sentence on the delay that the rig itself added.
std::string rig_summary(const Table& rig);

/// The rows that `latency` has records for, a workload at a time.
std::vector<LatencyRow> measured_rows(const Table& latency);

/// Whichever of tuned TCP's two congestion controls had the lower p99 on `row`.
std::string better_tuned_tcp(const Table& latency, const LatencyRow& row);

} // namespace taut::bench
