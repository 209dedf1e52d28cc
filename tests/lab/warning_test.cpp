#include "lab_support.h"

namespace taut::lab::test {
namespace {

Json second_with(std::string_view patch) {
    Json scenario = parse(R"({"durationMs": 1000, "flows": [{"workload": {"type": "stream"}}]})");
    scenario.merge_patch(parse(patch));
    return scenario;
}

std::string warnings_in(const Json& report) {
    std::string text;
    for (const Json& line : report.value("warnings", Json::array())) {
        text += (text.empty() ? "" : "\n") + line.get<std::string>();
    }
    return text;
}

TEST(Warnings, NameWhatHadNoEffect) {
    const std::vector<std::pair<const char*, const char*>> cases = {
        {R"({"warmupMs": 1000})", "warmupMs: nothing is measured, since the warm-up lasts until "
                                  "1000 ms and the run ends at 1000 ms"},
        {R"({"actions": [{"type": "crash", "node": "sender", "atMs": 1000}]})",
         "actions[0]: no effect, since it is due at 1000 ms and the run ends at 1000 ms"},
        {R"({"actions": [{"type": "crash", "node": "sender", "spreadMs": 600000000}]})",
         "actions[0]: no effect, since it is due at"},
        {R"({"flows": [{"workload": {"type": "bulk", "startMs": 2000}}]})",
         "flows[0].workload.startMs: nothing is sent"},
        {R"({"mesh": {"nodes": 4, "joinOverMs": 2000}})", "the last is due at 1500 ms"},
        {R"({"link": {"fadeMs": 20}})", "link.fadeMs: no effect"},
        {R"({"link": {"queueBytes": 100}})", "link.queueBytes: no effect"},
        {R"({"links": [{"from": "sender", "to": "receiver"}]})", "links[0]: no effect"},
        {R"({"flows": [{"transport": {"type": "tcp"}, "workload": {"type": "bulk", "ttlMs": 5}}]})",
         "flows[0].workload.ttlMs: no effect over TCP"},
        {R"({"actions": [{"type": "link"}]})", "sets no key"},
        {R"({"actions": [{"type": "partition", "nodes": ["sender", "receiver"]}]})", "every node"},
        {R"({"mesh": {"nodes": 2}, "actions": [{"type": "partition", "nodes": ["n1", "n2"]}]})",
         "every node"},
        {R"({"actions": [{"type": "heal"}, {"type": "partition", "nodes": ["sender"], "atMs": 1}]})",
         "actions[0]: no effect, since no partition"},
        {R"({"mesh": {"nodes": 2}, "actions": [{"type": "heal", "when": "suspected"}]})",
         "no suspicion came"},
        {R"({"actions": [{"type": "crash", "node": "sender"},
                         {"type": "pause", "node": "sender", "forMs": 5}]})",
         "actions[1]: no effect, since the node was not running"},
        {R"({"flows": [{"workload": {"type": "live", "startMs": 5}}], "actions": [{"type": "send"}]})",
         "the workload had not started"},
        {R"({"actions": [{"type": "drop", "message": 5, "atMs": 500}]})", "no such packet"},
        {R"({"actions": [{"type": "drop", "packet": "taut:0:sender:receiver:7:0"}]})",
         "no such packet"},
    };
    for (const auto& [patch, part] : cases) {
        const Json report = report_of(second_with(patch));
        EXPECT_EQ(report.value("warnings", Json::array()).size(), 1U) << patch;
        EXPECT_NE(warnings_in(report).find(part), std::string::npos) << warnings_in(report);
    }
}

TEST(Warnings, AreAbsentWhenEverythingHadItsEffect) {
    const Json report = report_of(second_with(R"({"durationMs": 5000, "warmupMs": 4999,
        "link": {"fadeMs": 20, "queueBytes": 9000}, "mesh": {"nodes": 3, "joinOverMs": 30},
        "flows": [{"workload": {"type": "live"}}],
        "actions": [{"type": "send"}, {"type": "drop", "message": 0},
            {"type": "drop", "packet": "taut:0:sender:receiver:0:0"},
            {"type": "drop", "from": "n2"}, {"type": "pause", "node": "n1", "forMs": 5},
            {"type": "partition", "nodes": ["n3"], "atMs": 500},
            {"type": "heal", "when": "suspected"}, {"type": "heal", "when": "suspected"},
            {"type": "link", "loss": 0.1, "rateMbps": 1, "atMs": 4999.999999}]})"));
    EXPECT_FALSE(report.contains("warnings")) << warnings_in(report);
}

TEST(Warnings, AreFewHoweverManyActionsAreLate) {
    Json scenario = second_with("{}");
    scenario["actions"] = Json(500, parse(R"({"type": "heal", "atMs": 2000})"));
    const std::vector<std::string> lines = foresee_warnings(scenario.dump());
    EXPECT_EQ(lines.size(), 21U);
    EXPECT_EQ(lines.back(), "and 480 more");
    EXPECT_EQ(report_of(scenario)["warnings"], Json(lines));
}

TEST(Warnings, ALiveRunThatIsSavedEarlyOpensWithTheSameOnes) {
    Simulation live(second_with(R"({"warmupMs": 500})").dump());
    live.act(R"({"type": "crash", "node": "sender", "atMs": 800})");
    live.advance(100ms);
    EXPECT_EQ(parse(live.report())["warnings"].size(), 2U);
    EXPECT_EQ(run(live.scenario()), live.report());
    live.advance(900ms);
    EXPECT_EQ(warnings_in(parse(live.report())), "");
}

TEST(Warnings, ALiveTraceRefusesANodeThatCannotJoinAndNamesOneThatHasNot) {
    const std::string_view of_late = R"({"trace": {"nodes": ["late"]}})";
    EXPECT_EQ(complaint([&] { const Simulation pair(second_with("{}").dump(), of_late); }),
              R"(trace.nodes: no node is called "late")");

    Simulation live(R"({"mesh": {"nodes": 2}})", of_late);
    live.advance(10ms);
    EXPECT_EQ(warnings_in(parse(live.report())),
              R"(trace.nodes: no node called "late" has joined)");
    live.act(R"({"type": "join", "node": "late"})");
    live.advance(10ms);
    EXPECT_EQ(warnings_in(parse(live.report())), "");
}

TEST(Input, ATraceThatEndsBeforeItBeginsIsRefused) {
    EXPECT_EQ(
        complaint([] { report_of(second_with("{}"), R"({"trace": {"fromMs": 5, "toMs": 4}})"); }),
        R"(trace.toMs: expected a time that is not before "fromMs", found 4)");
}

TEST(Pace, RequestsOnALinkWithNoDelayAreAMillisecondApart) {
    for (const std::string_view transport : {over_taut, over_tcp}) {
        Json scenario = one_flow(transport, R"({"type": "requestReply"})");
        scenario["durationMs"] = 100;
        scenario["link"]["delayMs"] = 0;
        const Json report = report_of(scenario);
        EXPECT_EQ(report["flows"][0]["messages"]["sent"], 100);
        EXPECT_EQ(report["flows"][0]["latencyMs"]["p99"], 0);
        EXPECT_NE(warnings_in(report).find("spaced 1 ms apart"), std::string::npos);

        scenario["flows"][0]["workload"]["pauseMs"] = 0.1;
        EXPECT_EQ(report_of(scenario)["flows"][0]["messages"]["sent"], 1000);
    }
}

TEST(Pace, ATransferThatTakesNoTimeIsNotCalledSlow) {
    Json scenario = one_flow(R"({"congestion": "fixed"})", R"({"type": "bulk", "bytes": 1000})");
    scenario["link"]["delayMs"] = 0;
    EXPECT_GT(report_of(scenario)["flows"][0]["goodputMbps"], 1e6);
}

TEST(Pace, ARunThatIsHeadingPastTheLimitIsRefusedEarly) {
    Json scenario = one_flow(over_taut, R"({"type": "requestReply"})");
    scenario["durationMs"] = 600'000'000;
    Simulation simulation(scenario.dump());
    EXPECT_NE(complaint([&] { simulation.finish(); }).find("at this pace"), std::string::npos);
    EXPECT_LT(parse(simulation.report())["flows"][0]["messages"]["sent"], 150'000);

    scenario["actions"] = parse(R"([{"type": "crash", "node": "sender", "atMs": 4000000}])");
    EXPECT_GT(report_of(scenario)["flows"][0]["messages"]["sent"], 130'000);
}

} // namespace
} // namespace taut::lab::test
