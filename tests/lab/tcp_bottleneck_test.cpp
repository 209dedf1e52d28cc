// The TCP model at a bottleneck. The figures are the kernel's, from docs/tcp-model.md.

#include "lab_support.h"

namespace taut::lab::test {
namespace {

Json sawtooth_of(const char* congestion) {
    Json scenario = one_flow(over_tcp, R"({"type": "bulk", "bytes": 1448, "stopMs": 8000})");
    scenario["flows"][0]["transport"]["congestion"] = congestion;
    scenario.update({{"durationMs", 8000}, {"sampleMs", 10}});
    scenario["link"].update({{"rateMbps", 10}, {"queueBytes", 37'500}});
    return report_of(scenario, R"({"trace": {"types": ["rate"]}})");
}

/// The window after the last recovery, over the window before it.
double last_reduction(const Json& report) {
    const Json after = matching(report, R"({"reason": "avoidance"})").back();
    double peak = 0;
    for (const Json& sample : report["flows"][0]["series"]) {
        if (sample["atMs"] < after["atMs"] && sample["atMs"] > after["atMs"].get<double>() - 300) {
            peak = std::max(peak, sample["windowBytes"].get<double>());
        }
    }
    return after["windowBytes"].get<double>() / peak;
}

TEST(TcpWindow, ALossHalvesRenosAndLeavesCubicSevenTenths) {
    EXPECT_NEAR(last_reduction(sawtooth_of("reno")), 0.5, 0.03);
    EXPECT_NEAR(last_reduction(sawtooth_of("cubic")), 0.7, 0.03);
}

TEST(TcpWindow, RenoAddsASegmentInEachRoundTrip) {
    const Json report = sawtooth_of("reno");
    const Json& events = report["events"];
    EXPECT_EQ(events[0]["reason"], "slowStart");
    EXPECT_EQ(events[1]["reason"], "loss");

    const double from = matching(report, R"({"reason": "avoidance"})").at(1)["atMs"];
    const Json& series = report["flows"][0]["series"];
    const auto first = static_cast<std::size_t>(from / 10) + 1;
    double round_trips = 0;
    for (std::size_t i = first; i < first + 70; ++i) {
        round_trips += 10 / series[i]["srttMs"].get<double>();
    }
    const double growth = series[first + 70]["windowBytes"].get<double>() -
                          series[first]["windowBytes"].get<double>();
    EXPECT_NEAR(growth / 1448, round_trips, 2);
}

TEST(TcpWindow, BbrStartsDrainsAndCruises) {
    const Json events = sawtooth_of("bbr")["events"];
    EXPECT_EQ(events.front()["reason"], "starting");
    EXPECT_EQ(events.back()["reason"], "cruising");
}

} // namespace
} // namespace taut::lab::test
