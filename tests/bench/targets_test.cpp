#include <gtest/gtest.h>

#include <algorithm>

#include "workloads/latency.h"

namespace taut::bench {
namespace {

using namespace std::chrono_literals;

/// A p99 rests on few events, so it takes a long run, and the median of several, to be steady.
constexpr std::uint64_t runs = 5;
constexpr Timing timing{3s, 60s, 2s};

double median(std::vector<double> values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
}

TEST(LatencyTargets, HoldInSimNetWithAndWithoutRepairAndSealed) {
#ifndef NDEBUG
    // The sanitizers take ten times as long to reach the same simulated figures.
    const auto rows = std::span(latency_rows()).first(1);
#else
    const auto& rows = latency_rows();
#endif
    int checked = 0;
    for (const LatencyRow& row : rows) {
        for (const LatencyTarget& target : row.targets) {
            SCOPED_TRACE(row.name + ", " + target.transport);
            if (contender_named(target.transport).obstacle()) {
                continue; // Sealed, in a build without libsodium.
            }
            std::vector<double> p99_ms;
            std::vector<double> wire;
            for (std::uint64_t seed = 1; seed <= runs; ++seed) {
                const Record record =
                    simulate_latency({&row, &contender_named(target.transport)}, seed, timing);
                p99_ms.push_back(std::stod(record.at("p99_ms")));
                wire.push_back(std::stod(record.at("wire")));
            }
            EXPECT_LE(median(p99_ms), target.p99_ms);
            if (target.wire) {
                EXPECT_LE(median(wire), *target.wire);
            }
            ++checked;
        }
    }
    EXPECT_GT(checked, 0);
}

} // namespace
} // namespace taut::bench
