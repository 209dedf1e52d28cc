#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace taut::bench {

enum class Part : std::uint8_t { Simnet, Latency, Throughput, Loopback };

struct MeasureOptions {
    std::vector<Part> parts;
    std::vector<std::string> rows;       ///< Shell patterns; empty for all.
    std::vector<std::string> transports; ///< Likewise.
    bool quick = false;
    std::optional<int> runs;
    std::optional<double> seconds; ///< Counted in each run.
    int load = 30'000; ///< Most packets a second, of the latency cases that run at once.
    std::string backend = "auto";
    std::optional<std::filesystem::path> out;
    bool resume = false;
    bool overwrite = false;
};

/// Runs the parts, with progress on stderr, and prints their tables on stdout.
void measure(const MeasureOptions& options);

} // namespace taut::bench
