#pragma once

#include "workloads/catalogue.h"

namespace taut::bench {

// Each of these gives a Markdown table, aligned so that it also reads well in a terminal. Rows
// without records are left out, and with no rows the text is empty.

/// p99 and wire bytes for the rows that have targets, with a column for each transport.
std::string headline(const Table& latency);

/// Every figure of every transport on the rows of one workload, or of all if `family` is empty.
std::string latency_details(const Table& latency, const std::string& family = "");

std::string latency_targets(const Table& latency);
std::string class_comparison(const Table& latency);
std::string simulation_comparison(const Table& latency, const Table& simulated);
std::string throughput_details(const Table& throughput);
std::string throughput_targets(const Table& throughput);

/// taut with and without `SecureTransport`, on the rows that ran both.
std::string sealing_cost(const Table& latency, const Table& throughput);

/// Every row on which a peer beats taut by more than 5%.
std::string defeats(const Table& latency, const Table& throughput);

/// A sentence on the delay that the rig itself added.
std::string rig_summary(const Table& rig);

/// The records of one transport on one row.
template <typename Row>
Table records_of(const Table& table, const Row& row, const std::string& transport) {
    return table.where(row.key()).where({{"transport", transport}});
}

/// The rows that `latency` has records for, a workload at a time.
std::vector<LatencyRow> measured_rows(const Table& latency);

/// Whichever of tuned TCP's two congestion controls had the lower p99 on `row`.
std::string better_tuned_tcp(const Table& latency, const LatencyRow& row);

/// Three significant digits or a whole number, with commas.
std::string figure(double value);

} // namespace taut::bench
