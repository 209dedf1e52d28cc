// Links with a rate, flows that share them, and what is measured there.

#include "lab_support.h"

namespace taut::lab::test {
namespace {

/// Class 0 at a fixed window pays no heed to the link. 1,000 B every 4 ms is a little over 2
/// Mbit/s.
Json blind_flows(int count, std::string_view link) {
    Json scenario = {{"durationMs", 2000}, {"warmupMs", 1000}, {"link", parse(link)}};
    for (int i = 0; i < count; ++i) {
        scenario["flows"].push_back(parse(R"({"transport": {"windowPackets": 4096},
            "workload": {"type": "stream", "bytes": 1000, "perSecond": 250, "class": 0}})"));
        scenario["flows"].back()["name"] = "f" + std::to_string(i);
    }
    return scenario;
}

double total_goodput(const Json& scenario) {
    const Json report = report_of(scenario);
    double sum = 0;
    for (const Json& flow : report["flows"]) {
        sum += flow["goodputMbps"].get<double>();
    }
    return sum;
}

Json transport_of(std::string_view transport) {
    const Json scenario = one_flow(transport, R"({"type": "stream"})");
    return parse(validate(scenario.dump()))["flows"][0]["transport"];
}

TEST(Congestion, AWindowAloneIsFixedAndNoWindowIsAdaptive) {
    EXPECT_EQ(transport_of("{}")["congestion"], "adaptive");
    EXPECT_EQ(transport_of(R"({"windowPackets": 8})")["congestion"], "fixed");
    EXPECT_EQ(transport_of(R"({"congestion": "fixed"})")["windowPackets"], 64);
    EXPECT_EQ(transport_of(R"({"congestion": "adaptive", "windowPackets": 8})")["congestion"],
              "adaptive");
    const Json mesh = parse(validate(R"({"mesh": {"nodes": 2, "session": {"windowPackets": 8}}})"));
    EXPECT_EQ(mesh["mesh"]["session"]["congestion"], "fixed");
}

TEST(Congestion, WritingTheDefaultsOutChangesNothing) {
    for (const char* transport : {"{}", R"({"windowPackets": 8})", R"({"congestion": "fixed"})"}) {
        const std::string text = one_flow(transport, R"({"type": "bulk"})").dump();
        EXPECT_EQ(run(validate(text)), run(text)) << transport;
    }
}

TEST(Sharing, FlowsCompeteOnlyWhenTheyAreToldTo) {
    Json scenario = blind_flows(2, R"({"rateMbps": 3})");
    EXPECT_NEAR(total_goodput(scenario), 4, 0.05);
    scenario["shared"] = "bottleneck";
    EXPECT_NEAR(total_goodput(scenario), 2.85, 0.1);
}

TEST(Sharing, AChannelCarriesOneDirectionAtATime) {
    Json scenario = blind_flows(0, R"({"rateMbps": 1, "delayMs": 0})");
    scenario["flows"] = parse(R"([{"transport": {"type": "goBackN", "timeoutMs": 1000},
                                   "workload": {"type": "bulk", "bytes": 41}}])");
    scenario["shared"] = "bottleneck";
    EXPECT_NEAR(total_goodput(scenario), 41.0 / 82, 0.005);
    scenario["shared"] = "channel";
    EXPECT_NEAR(total_goodput(scenario), 41.0 / (82 + 41), 0.005);
}

TEST(Sharing, AMeshNodesLinksWaitForItsUplink) {
    Json scenario = blind_flows(2, R"({"rateMbps": 3})");
    scenario["mesh"] = parse(R"({"nodes": ["a", "b", "c"], "session": {"windowPackets": 4096}})");
    for (Json& flow : scenario["flows"]) {
        flow.erase("transport");
        flow.update({{"from", "a"}, {"to", flow["name"] == "f0" ? "b" : "c"}});
        flow["workload"]["startMs"] = 200;
    }
    EXPECT_NEAR(total_goodput(scenario), 4, 0.05);
    scenario["shared"] = "bottleneck";
    EXPECT_LT(total_goodput(scenario), 3);
    scenario["flows"][1].update({{"from", "c"}, {"to", "b"}});
    EXPECT_NEAR(total_goodput(scenario), 4, 0.05);
}

TEST(Sharing, AnActionOnOneFlowLeavesTheOtherAlone) {
    for (const char* action :
         {R"({"type": "link", "loss": 1})", R"({"type": "crash", "node": "receiver"})",
          R"({"type": "partition", "nodes": ["sender"]})",
          R"({"type": "cut", "from": "sender", "to": "receiver"})",
          R"({"type": "drop", "from": "sender", "count": 100000})"}) {
        Json scenario = blind_flows(2, R"({"rateMbps": 10})");
        scenario["shared"] = "bottleneck";
        scenario["actions"] = Json::array({parse(action)});
        scenario["actions"][0]["flow"] = "f1";
        const Json flows = report_of(scenario)["flows"];
        EXPECT_NEAR(flows[0]["goodputMbps"], 2, 0.02) << action;
        EXPECT_EQ(flows[1]["goodputMbps"], 0) << action;
    }
}

TEST(Sharing, HealingOneFlowLeavesTheOtherCutOff) {
    Json scenario = blind_flows(2, R"({"rateMbps": 10})");
    scenario["shared"] = "bottleneck";
    scenario["actions"] = parse(R"([{"atMs": 100, "type": "partition", "nodes": ["sender"]},
                                    {"atMs": 200, "type": "heal", "flow": "f0"}])");
    const Json flows = report_of(scenario)["flows"];
    EXPECT_NEAR(flows[0]["goodputMbps"], 2, 0.02);
    EXPECT_EQ(flows[1]["goodputMbps"], 0);
}

TEST(Sharing, APacketsIdDropsItInItsOwnFlow) {
    Json scenario = blind_flows(2, R"({"rateMbps": 10})");
    scenario.update({{"shared", "bottleneck"}, {"durationMs", 100}});
    const Json id = matching(traced(scenario), R"({"type": "packet", "flow": "f1"})").at(9)["id"];
    scenario["actions"] = {{{"type", "drop"}, {"packet", id}}};
    const std::vector<Json> dropped = matching(traced(scenario), R"({"fate": "dropped"})");
    ASSERT_EQ(dropped.size(), 1U);
    EXPECT_EQ(dropped[0]["id"], id);
}

TEST(Queue, TheReportGivesItsDelayAndWhatOverflowedIt) {
    const Json report = traced(blind_flows(1, R"({"rateMbps": 1, "queueBytes": 12500})"));
    std::vector<double> waits;
    double overflowed = 0;
    for (const Json& packet : matching(report, R"({"type": "packet", "node": "sender"})")) {
        if (packet["atMs"] >= 1000 && packet["fate"] == "queueFull") {
            ++overflowed;
        } else if (packet["atMs"] >= 1000) {
            waits.push_back(packet.value("queueMs", 0.0));
        }
    }
    std::ranges::sort(waits);
    const Json& queue = report["flows"][0]["queue"];
    EXPECT_NEAR(queue["p50Ms"], waits.at(waits.size() / 2), 1);
    EXPECT_NEAR(queue["p50Ms"], 90, 10);
    EXPECT_EQ(queue["maxMs"], waits.back());
    EXPECT_EQ(queue["overflowed"], overflowed);
    EXPECT_NEAR(queue["overflowShare"], 0.5, 0.06);
    EXPECT_FALSE(report_of(blind_flows(1, "{}"))["flows"][0].contains("queue"));
}

TEST(Links, ATraceGivesFifteenHundredBytesAtEachOfItsMoments) {
    for (const char* shared : {"none", "bottleneck"}) {
        Json scenario = blind_flows(1, R"({"capacity": "4\n20\n24\n"})");
        scenario["shared"] = shared;
        EXPECT_NEAR(total_goodput(scenario), 1.5 * 0.95, 0.05) << shared;
    }
    EXPECT_NE(complaint([] {
                  validate(blind_flows(1, R"({"capacity": "4\nx"})").dump());
              }).find("link.capacity: "),
              std::string::npos);
}

TEST(Links, TheMtuCountsTheHeaders) {
    Json scenario = one_flow(R"({"type": "stopAndWait"})", R"({"type": "stream", "bytes": 535})");
    scenario["link"]["mtu"] = 576;
    EXPECT_GT(report_of(scenario)["flows"][0]["messages"]["delivered"], 0);
    scenario["link"]["mtu"] = 575;
    EXPECT_EQ(matching(traced(scenario), R"({"type": "packet"})").at(0)["fate"], "tooBig");
}

TEST(Series, FollowsARateThatChangesInOneDirection) {
    Json scenario = blind_flows(1, R"({"rateMbps": 10, "queueBytes": 5000})");
    scenario["actions"] = parse(R"([{"atMs": 1000, "type": "link", "from": "sender",
                                     "to": "receiver", "rateMbps": 1}])");
    const Json unsampled = report_of(scenario);
    scenario["sampleMs"] = 500;
    const Json report = traced(scenario);
    EXPECT_EQ(report["traceHash"], unsampled["traceHash"]);

    const Json& series = report["flows"][0]["series"];
    ASSERT_EQ(series.size(), 4U);
    EXPECT_NEAR(series[1]["goodputMbps"], 2, 0.02);
    EXPECT_EQ(series[1]["overflowed"], 0);
    EXPECT_NEAR(series[3]["goodputMbps"], 0.95, 0.03);
    EXPECT_NEAR(series[3]["sentMbps"], 2.1, 0.1);
    EXPECT_NEAR(series[3]["queueMs"], 30, 10);
    EXPECT_GT(series[3]["overflowed"], 50);

    Json last = matching(report, R"({"type": "sample"})").back();
    last.erase("type");
    last.erase("flow");
    EXPECT_EQ(last, series[3]);
}

TEST(Series, IsTheSameHoweverTheRunIsStepped) {
    Json scenario = blind_flows(2, R"({"rateMbps": 3})");
    scenario.update({{"sampleMs", 100}, {"shared", "channel"}});
    Simulation stepped(scenario.dump());
    for (int i = 0; i < 40; ++i) {
        stepped.advance(50ms);
    }
    EXPECT_EQ(stepped.report(), run(scenario.dump()));
}

TEST(Workloads, ABulkRunsFlatOutFromItsStartToItsStop) {
    for (const char* transport : {"{}", R"({"congestion": "fixed"})", R"({"type": "tcp"})"}) {
        Json scenario = one_flow(transport, R"({"type": "bulk", "bytes": 1000, "startMs": 1000,
                                                "stopMs": 3000})");
        scenario["link"].update({{"rateMbps", 2}, {"queueBytes", 80'000}});
        scenario.update({{"sampleMs", 1000}, {"durationMs", 6000}});
        const Json series = report_of(scenario)["flows"][0]["series"];
        EXPECT_EQ(series[0]["sentMbps"], 0) << transport;
        EXPECT_GT(series[2]["sentMbps"], 1.7) << transport;
        EXPECT_EQ(series[5]["goodputMbps"], 0) << transport;
    }
}

TEST(Workloads, SeveralShareOneConnectionAndPriorityDecidesBetweenThem) {
    const Json report = traced(parse(R"({"durationMs": 300, "link": {"delayMs": 5}, "flows": [
        {"name": "low", "transport": {"windowPackets": 16, "priorities": [0, 2]},
         "workload": {"type": "bulk", "bytes": 1000}},
        {"name": "high", "over": "low", "workload": {"type": "bulk", "bytes": 1000, "channel": 1}}]})"));
    EXPECT_EQ(matching(report, R"({"type": "packet", "kind": "hello"})").size(), 1U);
    const double low = report["flows"][0]["goodputMbps"];
    EXPECT_NEAR(report["flows"][1]["goodputMbps"].get<double>() / low, 4, 1.5);
}

TEST(Workloads, TheLongestGapCoversAnOutageAndAFlowThatNeverResumes) {
    Json scenario = one_flow(R"({"type": "selectiveRepeat"})", R"({"type": "stream"})",
                             R"([{"atMs": 1000, "type": "link", "loss": 1},
                                 {"atMs": 2000, "type": "link", "loss": 0}])");
    EXPECT_NEAR(report_of(scenario)["flows"][0]["longestGapMs"], 1050, 50);
    scenario["actions"].erase(1);
    EXPECT_EQ(report_of(scenario)["flows"][0]["longestGapMs"], 3995);
}

} // namespace
} // namespace taut::lab::test
