#pragma once

#include "results/table.h"
#include "taut/sim_net.h"

namespace taut::bench {

struct LatencyTarget {
    std::string transport;
    double p99_ms;
    std::optional<double> wire;
};

/// A workload on a link, and the transports that run it.
struct LatencyRow {
    std::string name;   ///< On the command line.
    std::string family; ///< Shared by the rows of one workload: `rr`, `stream64` or `stream512`.
    std::size_t size;
    std::int64_t rate; ///< Messages per second of a stream; 0 for request-reply.
    int flows;
    Impairments link;
    std::vector<std::string> transports{};
    std::vector<LatencyTarget> targets{};

    bool is_stream() const { return rate > 0; }
    std::string workload_label() const;
    std::string link_label() const;

    /// The columns that tell its records from other rows'.
    Record key() const;
};

/// `transport` must reach `factor` times the best of `peers`.
struct ThroughputTarget {
    double factor;
    std::vector<std::string> peers;
    std::string peers_label;
    std::string transport = "taut";
};

struct ThroughputRow {
    std::string name;
    std::string label;
    std::size_t size;
    std::optional<Impairments> link; ///< Empty for loopback.
    std::vector<std::string> transports;
    std::vector<ThroughputTarget> targets;

    Record key() const { return {{"row", name}}; }
};

const std::vector<LatencyRow>& latency_rows();
const std::vector<ThroughputRow>& throughput_rows();

/// Tables with their columns and no records.
Table latency_table();
Table throughput_table();
Table rig_table();

} // namespace taut::bench
