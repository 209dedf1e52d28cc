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

/// Flows that send flat out through one queue, on a 30 ms round trip unless `link` says otherwise.
Json flat_out(const std::vector<const char*>& kinds, double mbps, double queue_ms, int seconds,
              std::string_view link = "{}") {
    Json scenario = {
        {"durationMs", seconds * 1000},
        {"warmupMs", mbps < 1 ? 20'000 : 5000},
        {"shared", "bottleneck"},
        {"link",
         {{"delayMs", 15}, {"rateMbps", mbps}, {"queueBytes", std::round(mbps * queue_ms * 125)}}}};
    scenario["link"].update(parse(link));
    for (const char* kind : kinds) {
        scenario["flows"].push_back(
            {{"name", kind},
             {"transport", {{"type", "tcp"}, {"congestion", kind}}},
             {"workload", {{"type", "bulk"}, {"bytes", 1448}, {"stopMs", seconds * 1000}}}});
    }
    return scenario;
}

double goodput_of(const Json& scenario) {
    return report_of(scenario)["flows"][0]["goodputMbps"];
}

TEST(TcpAtABottleneck, FillsAWideASlowAndALopsidedLink) {
    EXPECT_NEAR(goodput_of(flat_out({"bbr"}, 100, 100, 7, R"({"delayMs": 50})")), 90, 9);
    EXPECT_NEAR(goodput_of(flat_out({"cubic"}, 0.064, 2000, 80, R"({"delayMs": 20})")), 0.057,
                0.0057);
    Json thin_way_back = flat_out({"cubic"}, 10, 60, 12);
    thin_way_back["links"] =
        parse(R"([{"from": "receiver", "to": "sender", "rateMbps": 0.1, "queueBytes": 3750}])");
    EXPECT_NEAR(goodput_of(thin_way_back), 9.5, 0.95);
}

TEST(TcpAtABottleneck, RandomLossRuinsCubicAndOnlyMuchOfItHurtsBbr) {
    EXPECT_NEAR(goodput_of(flat_out({"bbr"}, 20, 60, 12, R"({"loss": 0.05})")), 17.9, 1.79);
    const auto expect_within_twofold = [](const char* kind, std::string_view link, double kernel) {
        const double model = goodput_of(flat_out({kind}, 20, 60, 25, link));
        EXPECT_GT(model, kernel / 2) << kind << link;
        EXPECT_LT(model, kernel * 2) << kind << link;
    };
    expect_within_twofold("cubic", R"({"loss": 0.05})", 1.1);
    expect_within_twofold("cubic", R"({"loss": 0.2})", 0.1);
    expect_within_twofold("bbr", R"({"loss": 0.2})", 4.0);
}

TEST(TcpAtABottleneck, CubicFillsALongQueueAndBbrDoesNot) {
    const auto wait_of = [](const char* kind) -> double {
        return report_of(flat_out({kind}, 10, 300, 25))["flows"][0]["queue"]["p50Ms"];
    };
    EXPECT_NEAR(wait_of("cubic"), 255, 25);
    EXPECT_LT(wait_of("bbr"), 49);
}

TEST(TcpAtABottleneck, BbrWinsInAShortQueueAndCubicInALongOne) {
    const Json shallow = report_of(flat_out({"bbr", "cubic"}, 10, 30, 25))["flows"];
    EXPECT_GT(shallow[0]["goodputMbps"], 3 * shallow[1]["goodputMbps"].get<double>());
    const Json deep = report_of(flat_out({"bbr", "cubic"}, 10, 300, 25))["flows"];
    EXPECT_LT(deep[0]["goodputMbps"], deep[1]["goodputMbps"]);
}

} // namespace
} // namespace taut::lab::test
