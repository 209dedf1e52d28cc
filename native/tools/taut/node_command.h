#pragma once

#include <optional>
#include <string>
#include <vector>

#include "keys/protection.h"

namespace taut::tools {

struct NodeOptions {
    std::optional<std::string> name;
    std::string bind;
    std::vector<std::string> join;
    std::string advertise;
    std::string metadata;
    std::string cluster;
    Protection protection;
    std::string preset = "lan";
    std::optional<double> suspicion_seconds;
    std::optional<std::uint64_t> max_rate;
    bool no_relay = false;
    std::optional<std::uint64_t> relay_rate;
    std::string metrics_file;
    std::string record_file;
    bool watch = false;
    bool literal = false;
    bool json = false;
};

/// `taut node`: runs a member until it leaves, and gives the exit status.
int run_node(const NodeOptions& options);

} // namespace taut::tools
