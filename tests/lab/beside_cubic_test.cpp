// With default settings taut neither starves a CUBIC flow nor is starved by it.

#include "lab_support.h"

namespace taut::lab::test {
namespace {

constexpr double link_mbps = 10;

void expect_both_get_a_quarter(int queue_ms, bool taut_starts_first, int later_ms = 5000) {
    Json scenario = parse(R"({"durationMs": 30000, "warmupMs": 10000, "shared": "bottleneck",
        "link": {"delayMs": 15},
        "flows": [{"workload": {"type": "bulk", "bytes": 8000, "stopMs": 30000}},
                  {"transport": {"type": "tcp", "congestion": "cubic"},
                   "workload": {"type": "bulk", "bytes": 8000, "stopMs": 30000}}]})");
    scenario["link"].update({{"rateMbps", link_mbps}, {"queueBytes", queue_ms * link_mbps * 125}});
    scenario["flows"][taut_starts_first ? 1 : 0]["workload"]["startMs"] = later_ms;

    const Json flows = report_of(scenario)["flows"];
    for (const Json& flow : flows) {
        EXPECT_GE(flow["goodputMbps"], link_mbps / 4) << flow["name"];
        EXPECT_LE(flow["queue"]["overflowShare"], 0.1) << flow["name"];
    }
}

TEST(BesideCubic, InAShortQueueWhenTautIsFirst) {
    expect_both_get_a_quarter(30, true);
}

TEST(BesideCubic, InAShortQueueWhenCubicIsFirst) {
    expect_both_get_a_quarter(30, false);
}

TEST(BesideCubic, InALongQueueWhenTautIsFirst) {
    // CUBIC's start fills the queue, and may swallow the train that measures the link.
    for (int later_ms = 3000; later_ms <= 6000; later_ms += 500) {
        SCOPED_TRACE(later_ms);
        expect_both_get_a_quarter(300, true, later_ms);
    }
}

TEST(BesideCubic, InALongQueueWhenCubicIsFirst) {
    expect_both_get_a_quarter(300, false);
}

} // namespace
} // namespace taut::lab::test
