#pragma once

#include <optional>
#include <string>
#include <vector>

namespace taut::tools {

struct SimOptions {
    std::string scenario;
    bool json = false;
    bool check = false;
    bool link = false;
    std::optional<std::string> capacity;
    std::optional<std::string> seed;
    std::optional<std::string> seeds;
    std::optional<std::string> vary;
    std::optional<std::string> trace;
    std::vector<std::string> events;
    bool bytes = false;
    std::optional<std::string> pcap;
};

/// `taut sim`. Gives the exit status.
int run_sim(const SimOptions& options);

} // namespace taut::tools
