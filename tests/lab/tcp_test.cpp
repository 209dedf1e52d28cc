#include "lab_support.h"

namespace taut::lab::test {
namespace {

/// Twenty lone messages settle the RTT. The last, at 2,000 ms, is lost `losses` times.
Json lone_loss(std::string_view transport, int losses) {
    Json scenario = one_flow(transport, R"({"type": "stream", "perSecond": 10, "messages": 21})");
    scenario["durationMs"] = 20'000;
    scenario["actions"] = {{{"type", "drop"}, {"message", 20}, {"count", losses}}};
    return traced(scenario);
}

std::vector<Json> resends(const Json& report) {
    std::vector<Json> packets = matching(report, R"({"type": "packet"})");
    std::erase_if(packets, [](const Json& packet) { return !packet.contains("replaces"); });
    return packets;
}

std::vector<double> times_of(const std::vector<Json>& events) {
    std::vector<double> times;
    times.reserve(events.size());
    for (const Json& event : events) {
        times.push_back(event["atMs"]);
    }
    return times;
}

// 30 + 200 ms is 58 ticks, and the wheel adds one. Doubled, it is rounded up to 32 ms.
TEST(TcpModel, TheTimeoutIsSrttPlusTheFloorAndThenDoubles) {
    const std::vector<Json> sent = resends(lone_loss(over_tcp, 4));
    ASSERT_EQ(times_of(sent), (std::vector<double>{2236, 2472, 2944, 3904}));
    EXPECT_EQ(sent[0]["cause"], "probe");
    EXPECT_EQ(sent[1]["cause"], "timeout");
    EXPECT_EQ(sent[1]["term"], "floor");
    EXPECT_EQ(sent[2]["term"], "backoff");
    EXPECT_EQ(sent[1]["window"], 1);
}

TEST(TcpModel, TunedTimeoutsOfAThinStreamStayLinear) {
    const Json report = lone_loss(R"({"type": "tcp", "tuned": true, "congestion": "cubic"})", 5);
    const std::vector<double> times = times_of(resends(report));
    ASSERT_EQ(times.size(), 5U);
    for (std::size_t i = 1; i < times.size(); ++i) {
        EXPECT_EQ(times[i] - times[i - 1], 44);
    }
}

TEST(TcpModel, KarnsRuleSkipsTheSampleUnlessATimestampSettlesIt) {
    const Json without = lone_loss(R"({"type": "tcp", "timestamps": false})", 1);
    EXPECT_EQ(matching(without, R"({"type": "rttSkipped", "atMs": 2266})").size(), 1U);
    EXPECT_TRUE(matching(without, R"({"type": "rtt", "atMs": 2266})").empty());

    const Json with = lone_loss(over_tcp, 1);
    EXPECT_EQ(matching(with, R"({"type": "rtt", "atMs": 2266})").at(0)["sampleMs"], 30);
}

TEST(TcpModel, ARestartedPeerAnswersWithAReset) {
    const Json report =
        traced(one_flow(over_tcp, R"({"type": "stream", "perSecond": 10})",
                        R"([{"atMs": 1000, "type": "restart", "node": "receiver"}])"));
    EXPECT_EQ(matching(report, R"({"type": "packet", "kind": "reset"})").at(0)["node"], "receiver");
}

TEST(TcpModel, AProbeFindsALostTailAfterTwoRoundTrips) {
    const Json report = traced(one_flow(over_tcp, R"({"type": "live", "bytes": 2896})",
                                        R"([{"type": "send"}, {"atMs": 1000, "type": "send"},
                                            {"type": "drop", "message": 1, "count": 2}])"));
    const std::vector<Json> sent = resends(report);
    ASSERT_EQ(sent.size(), 2U);
    EXPECT_EQ(sent[0]["term"], "twoRtt");
    EXPECT_EQ(sent[0]["atMs"], 1068);
    EXPECT_EQ(sent[1]["cause"], "laterAck");
    EXPECT_EQ(report["flows"][0]["timeouts"], 0);
}

TEST(TcpModel, AnAckWaitsForAnAnswerToRideOn) {
    const Json report = traced(one_flow(over_tcp, R"({"type": "requestReply", "messages": 10})"));
    const auto acks = matching(report, R"({"type": "packet", "kind": "ack", "node": "sender"})");
    const double last_reply = matching(report, R"({"type": "delivered"})").back()["atMs"];
    EXPECT_LE(acks.size(), 3U);
    EXPECT_NEAR(acks.back()["atMs"].get<double>() - last_reply, 42, 2);
}

TEST(TcpModel, SlowStartDoublesTheWindowFromTen) {
    Json scenario = one_flow(over_tcp, R"({"type": "bulk", "bytes": 1448, "messages": 150})");
    std::map<double, int> flights;
    for (const Json& packet : matching(traced(scenario), R"({"type": "packet", "kind": "data"})")) {
        ++flights[packet["atMs"]];
    }
    EXPECT_EQ(flights, (std::map<double, int>{{30, 10}, {60, 20}, {90, 40}, {120, 80}}));
}

/// 64 bytes every millisecond, for a second.
Json small_stream(std::string_view transport, std::string_view actions) {
    return traced(one_flow(
        transport, R"({"type": "stream", "bytes": 64, "perSecond": 1000, "messages": 1000})",
        actions));
}

TEST(TcpModel, ARunOfSmallLossesIsResentAsOneSegment) {
    const Json report =
        small_stream(over_tcp, R"([{"type": "drop", "from": "sender", "atMs": 500, "count": 20}])");
    const std::vector<Json> sent = resends(report);
    ASSERT_EQ(sent.size(), 1U);
    EXPECT_EQ(sent[0]["messages"].size(), 20U);
    EXPECT_EQ(report["flows"][0]["messages"]["delivered"], 1000);
}

TEST(TcpModel, ATimeoutThatOnlyLostAcksCausedIsUndone) {
    for (const char* transport :
         {R"({"type": "tcp"})", R"({"type": "tcp", "timestamps": false})"}) {
        const Json report = small_stream(transport, R"([
            {"type": "link", "from": "receiver", "to": "sender", "loss": 1, "atMs": 500},
            {"type": "link", "from": "receiver", "to": "sender", "loss": 0, "atMs": 700}])");
        const std::vector<Json> data = matching(report, R"({"type": "packet", "kind": "data"})");
        const auto timeout = std::ranges::find_if(
            data, [](const Json& packet) { return packet.value("cause", "") == "timeout"; });
        ASSERT_NE(timeout, data.end());
        EXPECT_LE((*timeout)["window"], 2);
        EXPECT_GE(timeout[1]["window"], timeout[-1]["window"]) << transport;
    }
}

TEST(TcpModel, LostSacksAreNotTakenForReordering) {
    const Json report = small_stream(R"({"type": "tcp", "congestion": "bbr"})", R"([
        {"type": "drop", "message": 500}, {"type": "drop", "message": 502},
        {"type": "drop", "from": "receiver", "atMs": 515.5}, {"type": "drop", "message": 900}])");
    // The third SACK beyond the hole shows the loss, with no allowance.
    EXPECT_NEAR(resends(report).back()["atMs"].get<double>(), 933, 0.1);
}

TEST(TcpModel, SacksAfterTheThirdWaitToGoTogether) {
    const Json report = small_stream(over_tcp, R"([{"type": "drop", "message": 500}])");
    std::vector<double> times =
        times_of(matching(report, R"({"type": "packet", "node": "receiver"})"));
    std::erase_if(times, [](double time) { return time < 515 || time > 523; });
    EXPECT_EQ(times, (std::vector<double>{516, 517, 518, 520.01, 522.01}));
}

TEST(TcpModel, BbrFillsABottleneckWithoutFillingItsQueue) {
    Json scenario =
        one_flow(R"({"type": "tcp", "congestion": "bbr"})", R"({"type": "bulk", "bytes": 65536})");
    scenario["link"].update(parse(R"({"rateMbps": 10, "queueBytes": 1000000})"));
    const Json report = report_of(
        scenario, R"({"trace": {"types": ["rtt"], "nodes": ["sender"], "fromMs": 3000}})");
    EXPECT_GT(report["flows"][0]["goodputMbps"], 9);
    ASSERT_GT(report["events"].size(), 500U);
    for (const Json& sample : report["events"]) {
        ASSERT_LT(sample["sampleMs"], 55);
    }
}

// Mathis, Semke, Mahdavi and Ott: MSS / RTT × 1.22 / √loss, which is 4.7 Mbit/s here.
TEST(TcpModel, CubicFollowsTheSquareRootLaw) {
    Json scenario = one_flow(over_tcp, R"({"type": "bulk", "bytes": 65536})");
    scenario["durationMs"] = 60'000;
    scenario["links"] = parse(R"([{"from": "sender", "to": "receiver", "loss": 0.01}])");
    EXPECT_NEAR(report_of(scenario)["flows"][0]["goodputMbps"].get<double>(), 4.7, 1.2);
}

} // namespace
} // namespace taut::lab::test
