#include "lab_support.h"

namespace taut::lab::test {
namespace {

Json mesh_of(std::string_view mesh, std::string_view actions = "[]") {
    return {{"durationMs", 12'000},
            {"link", {{"delayMs", 5}}},
            {"mesh", parse(mesh)},
            {"actions", parse(actions)}};
}

/// The pairs, such as "ab", between which a packet arrived from `from_ms` on.
std::set<std::string> links_used(const Json& scenario, int from_ms = 0) {
    const Json options = {{"trace", {{"types", {"packet"}}, {"fromMs", from_ms}}}};
    std::set<std::string> used;
    for (const Json& packet :
         matching(report_of(scenario, options.dump()), R"({"fate": "arrives"})")) {
        used.insert(packet["node"].get<std::string>() + packet["peer"].get<std::string>());
    }
    return used;
}

using Pairs = std::set<std::string>;

TEST(Topology, OnlyNeighboursHearEachOther) {
    const auto used = [](std::string_view topology) {
        Json scenario = mesh_of(R"({"nodes": ["a", "b", "c", "d"]})");
        scenario["mesh"]["topology"] = parse(topology);
        return links_used(scenario);
    };
    EXPECT_EQ(used(R"("chain")"), (Pairs{"ab", "ba", "bc", "cb", "cd", "dc"}));
    EXPECT_EQ(used(R"("ring")"), (Pairs{"ab", "ba", "bc", "cb", "cd", "dc", "ad", "da"}));
    EXPECT_EQ(used(R"("star")"), (Pairs{"ab", "ba", "ac", "ca", "ad", "da"}));
    EXPECT_EQ(used(R"([["a", "d"], ["b", "c"]])"), (Pairs{"ad", "da", "bc", "cb"}));
}

TEST(Topology, ANewcomerHearsOnlyItsIntroducer) {
    EXPECT_EQ(links_used(mesh_of(R"({"nodes": ["a", "b"], "topology": "chain"})",
                                 R"([{"atMs": 500, "type": "join", "node": "c", "via": "b"}])")),
              (Pairs{"ab", "ba", "bc", "cb"}));
}

TEST(Topology, ACutMayBeOneWayAndOutlastsAChangeOfLoss) {
    Json scenario = mesh_of(R"({"nodes": ["a", "b", "c"]})", R"([
        {"atMs": 1000, "type": "cut", "from": "a", "to": "b", "oneWay": true},
        {"atMs": 1000, "type": "link", "loss": 0}])");
    EXPECT_EQ(links_used(scenario, 1000), (Pairs{"ba", "ac", "ca", "bc", "cb"}));
    scenario["actions"].push_back({{"atMs", 2000}, {"type", "mend"}, {"from", "b"}, {"to", "a"}});
    EXPECT_TRUE(links_used(scenario, 2000).contains("ab"));
}

TEST(Topology, NodesAreApartOnlyWhenNoChainJoinsThem) {
    Json scenario = mesh_of(R"({"nodes": ["a", "b", "c"]})", R"([
        {"atMs": 1000, "type": "cut", "from": "a", "to": "c"},
        {"atMs": 3000, "type": "cut", "from": "b", "to": "c"}])");
    scenario["durationMs"] = 20'000;
    const Json mesh = report_of(scenario)["mesh"];
    EXPECT_EQ(mesh["changes"][0]["agreedMs"], 0);
    EXPECT_TRUE(mesh["changes"][1]["firstDeathMs"].is_number());
    EXPECT_EQ(mesh["agreed"], true);
    EXPECT_EQ(mesh["falseDeaths"], 0);
}

TEST(Topology, WhatIsSentToAnAddressThatWasLeftIsUnreachable) {
    const Json report = traced(one_flow(R"({"type": "goBackN"})", R"({"type": "stream"})",
                                        R"([{"atMs": 1000, "type": "move", "node": "receiver"}])"));
    EXPECT_EQ(matching(report, R"({"type": "unreachable"})").at(0)["node"], "receiver");
    EXPECT_LT(matching(report, R"({"type": "delivered"})").back()["atMs"], 1020);
}

TEST(Topology, ANodeBehindANatIsSeenAtAnotherAddressAndJoinsThroughOneThatIsNot) {
    Simulation simulation(mesh_of(R"({"nodes": ["a", "b"], "nat": [{"node": "a"}]})").dump());
    std::vector<std::string> packets;
    simulation.capture([&](Time, Endpoint from, Endpoint to, std::uint8_t, ByteSpan) {
        packets.push_back(from.to_string() + " to " + to.to_string());
    });
    simulation.advance(100ms);
    EXPECT_EQ(packets.at(0), "10.250.0.1:40000 to 10.0.0.2:7000");
}

Json with_stream(Json scenario, const char* from, const char* to) {
    scenario["flows"] = {
        {{"from", from},
         {"to", to},
         {"workload",
          {{"type", "stream"}, {"perSecond", 20}, {"startMs", 5000}, {"messages", 100}}}}};
    return scenario;
}

TEST(Routes, TheTraceFollowsAMessageRoundACutLink) {
    const Json scenario = mesh_of(R"({"nodes": ["a", "b", "c"]})",
                                  R"([{"atMs": 6000, "type": "cut", "from": "a", "to": "b"}])");
    const Json report = report_of(with_stream(scenario, "a", "b"),
                                  R"({"trace": {"types": ["packet", "route"], "fromMs": 6000}})");
    const Json via_c = Json::array({"c"});
    EXPECT_EQ(matching(report, R"({"type": "route", "node": "a", "peer": "b"})").at(0)["via"],
              via_c);

    const std::vector<Json> hops =
        matching(report, R"({"messages": [{"message": 60, "resent": false, "flow": "taut"}]})");
    ASSERT_EQ(hops.size(), 2U);
    EXPECT_EQ(hops[0]["peer"], "c");
    EXPECT_EQ(hops[1]["node"], "c");
    for (const Json& hop : hops) {
        EXPECT_EQ(hop["kind"], "data");
        EXPECT_EQ(hop["origin"], "a");
        EXPECT_EQ(hop["target"], "b");
        EXPECT_EQ(hop["via"], via_c);
    }

    const Json& flow = report["flows"][0];
    EXPECT_EQ(flow["messages"]["delivered"], 100);
    ASSERT_EQ(flow["routes"].size(), 2U);
    EXPECT_TRUE(flow["routes"][0]["via"].empty());
    EXPECT_EQ(flow["routes"][1]["via"], via_c);
    EXPECT_GT(flow["routes"][1]["packets"], 70);
}

TEST(Routes, AChainAgreesAndCarriesMessagesFromEndToEnd) {
    const Json report =
        report_of(with_stream(mesh_of(R"({"nodes": 5, "topology": "chain"})"), "n1", "n5"));
    EXPECT_EQ(report["mesh"]["agreed"], true);
    EXPECT_EQ(report["flows"][0]["messages"]["delivered"], 100);
    EXPECT_EQ(report["flows"][0]["routes"].back()["via"], Json::array({"n2", "n3", "n4"}));
}

TEST(Routes, NothingIsLostBehindANatOrToAMove) {
    for (const char* type : {"fullCone", "portRestricted", "symmetric"}) {
        Json scenario = mesh_of(R"({"nodes": ["a", "b", "c"]})",
                                R"([{"atMs": 7000, "type": "move", "node": "c"}])");
        scenario["mesh"]["nat"] = {{{"node", "b"}, {"type", type}},
                                   {{"node", "c"}, {"type", type}}};
        const Json report = report_of(with_stream(scenario, "b", "c"));
        EXPECT_EQ(report["flows"][0]["messages"]["delivered"], 100) << type;
        EXPECT_EQ(report["mesh"]["agreed"], true) << type;
    }
}

TEST(Routes, AConnectionOutlivesAMoveOfEitherEnd) {
    for (const char* node : {"sender", "receiver"}) {
        Json scenario = one_flow(over_taut, R"({"type": "stream", "messages": 300})");
        scenario["actions"] = {{{"atMs", 2000}, {"type", "move"}, {"node", node}}};
        EXPECT_EQ(report_of(scenario)["flows"][0]["outcomes"]["delivered"], 300) << node;
    }
}

} // namespace
} // namespace taut::lab::test
