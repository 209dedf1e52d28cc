#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace taut::bench {

/// Those from `Links` on are studies, whose rows have lengths and links of their own.
enum class Part : std::uint8_t { Simnet, Latency, Throughput, Loopback, Links, Routes, Messaging };

struct MeasureOptions {
    std::vector<Part> parts;
    std::vector<std::string> rows;       ///< Shell patterns; empty for all.
    std::vector<std::string> transports; ///< Likewise.
    bool quick = false;
    std::optional<int> runs;
    std::optional<double> seconds; ///< Counted in each run.
    std::optional<int> load;       ///< Most packets a second, of the cases that run at once.
    bool series = false; ///< Saves every row's course in time, and not only the plotted one's.
    std::string backend = "auto";
    std::optional<std::filesystem::path> out;
    bool resume = false;
    bool overwrite = false;
};

/// Runs the parts, with progress on stderr, and prints their tables on stdout.
void measure(const MeasureOptions& options);

} // namespace taut::bench
