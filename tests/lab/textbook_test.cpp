#include "lab_support.h"

namespace taut::lab::test {
namespace {

using Numbers = std::vector<int>;

Json textbook(std::string_view type, int messages, std::string_view actions = "[]") {
    Json scenario = one_flow("{}", R"({"type": "bulk"})", actions);
    scenario["flows"][0]["transport"]["type"] = type;
    scenario["flows"][0]["workload"]["messages"] = messages;
    return scenario;
}

Json& transport_in(Json& scenario) {
    return scenario["flows"][0]["transport"];
}

Numbers values(const Json& report, std::string_view pattern, const char* key) {
    Numbers found;
    for (const Json& event : matching(report, pattern)) {
        found.push_back(event[key]);
    }
    return found;
}

Numbers data_sent(const Json& report) {
    return values(report, R"({"type": "packet", "kind": "data"})", "seq");
}

Numbers acks_sent(const Json& report) {
    return values(report, R"({"type": "packet", "kind": "ack"})", "ack");
}

constexpr std::string_view third_is_lost = R"([{"type": "drop", "message": 2}])";

// The next three are the book's own diagrams.
TEST(Textbook, StopAndWaitAlternatesItsBitAndSpotsTheCopyAfterALostAck) {
    const Json report =
        traced(textbook("stopAndWait", 3, R"([{"type": "drop", "from": "receiver", "nth": 2}])"));
    EXPECT_EQ(data_sent(report), (Numbers{0, 1, 1, 0}));
    EXPECT_EQ(acks_sent(report), (Numbers{0, 1, 1, 0}));
    EXPECT_EQ(values(report, R"({"verdict": "duplicate"})", "atMs"), Numbers{145});
    EXPECT_EQ(values(report, R"({"type": "delivered"})", "message"), (Numbers{0, 1, 2}));
}

TEST(Textbook, GoBackNDiscardsWhatFollowsALossAndSendsItAllAgain) {
    const Json report = traced(textbook("goBackN", 6, third_is_lost));
    EXPECT_EQ(data_sent(report), (Numbers{0, 1, 2, 3, 4, 5, 2, 3, 4, 5}));
    EXPECT_EQ(acks_sent(report), (Numbers{0, 1, 1, 1, 1, 2, 3, 4, 5}));
    EXPECT_EQ(values(report, R"({"verdict": "discarded"})", "seq"), (Numbers{3, 4, 5}));
    EXPECT_EQ(values(report, R"({"type": "timerFired"})", "atMs"), Numbers{130});
    EXPECT_TRUE(matching(report, R"({"type": "timer"})").back()["deadlineMs"].is_null());
}

TEST(Textbook, SelectiveRepeatBuffersWhatFollowsALossAndSendsOnlyThatAgain) {
    const Json report = traced(textbook("selectiveRepeat", 6, third_is_lost));
    EXPECT_EQ(data_sent(report), (Numbers{0, 1, 2, 3, 4, 5, 2}));
    EXPECT_EQ(acks_sent(report), (Numbers{0, 1, 3, 4, 5, 2}));
    EXPECT_EQ(values(report, R"({"type": "timerFired", "atMs": 100})", "slot"), Numbers{2});
    EXPECT_EQ(values(report, R"({"type": "delivered", "atMs": 115})", "message"),
              (Numbers{2, 3, 4, 5}));
    for (const char* pattern : {R"({"type": "window", "side": "receive", "atMs": 45})",
                                R"({"type": "window", "side": "send", "atMs": 60})"}) {
        const Json window = matching(report, pattern).back();
        EXPECT_EQ(window["base"], 2);
        EXPECT_EQ(window["marked"], (Numbers{3, 4, 5}));
    }
}

/// The book's dilemma: every ack of the first window is lost.
Json misdeliveries(std::string_view type, int window, int space) {
    Json scenario = textbook(type, 40);
    transport_in(scenario).update({{"windowPackets", window}, {"sequenceSpace", space}});
    scenario["actions"] = {{{"type", "drop"}, {"from", "receiver"}, {"count", window}}};
    return report_of(scenario)["flows"][0]["misdelivered"];
}

TEST(Textbook, OneSequenceNumberTooFewDeliversAnOldMessageAsNew) {
    for (const int window : {1, 3, 4, 7}) {
        EXPECT_EQ(misdeliveries("goBackN", window, window + 1)["count"], 0);
        EXPECT_EQ(misdeliveries("selectiveRepeat", window, 2 * window)["count"], 0);
        for (const Json& wrong : {misdeliveries("goBackN", window, window),
                                  misdeliveries("selectiveRepeat", window, 2 * window - 1)}) {
            ASSERT_GT(wrong["count"], 0) << window;
            EXPECT_EQ(wrong["first"]["message"], 0);
            EXPECT_EQ(wrong["first"]["fault"], "duplicate");
        }
    }
}

TEST(Textbook, TheLeastSpaceIsEnoughUnderLossDamageAndCopies) {
    for (const auto& [type, space] :
         {std::pair("stopAndWait", 2), {"goBackN", 5}, {"selectiveRepeat", 8}}) {
        Json scenario = textbook(type, 300);
        scenario["durationMs"] = 600'000;
        scenario["link"].update({{"loss", 0.2}, {"corrupt", 0.1}, {"duplicate", 0.1}});
        transport_in(scenario)["sequenceSpace"] = space;
        for (const char* workload : {"bulk", "requestReply"}) {
            scenario["flows"][0]["workload"]["type"] = workload;
            const Json flow = report_of(scenario)["flows"][0];
            EXPECT_EQ(flow["messages"]["delivered"], 300) << type;
            EXPECT_EQ(flow["misdelivered"]["count"], 0) << type;
        }
    }
}

/// Packets of 1,000 B take 1 ms to send, and a = 15. Acks take no time and are never lost.
Json on_the_books_link(std::string_view type, int window, double loss, double timeout_ms) {
    Json scenario = textbook(type, 1'000'000);
    scenario["durationMs"] = type == "stopAndWait" || loss > 0 ? 200'000 : 15'000;
    scenario["links"] = {{{"from", "sender"}, {"to", "receiver"}, {"rateMbps", 8}, {"loss", loss}}};
    scenario["link"]["queueBytes"] = 1'000'000;
    scenario["flows"][0]["workload"]["bytes"] = 959;
    transport_in(scenario)["timeoutMs"] = timeout_ms;
    if (type != "stopAndWait") {
        transport_in(scenario)["windowPackets"] = window;
    }
    return report_of(scenario)["flows"][0];
}

double utilization(const Json& flow) {
    return flow["goodputMbps"].get<double>() / (8 * 0.959);
}

double efficiency(const Json& flow) {
    const double delivered = flow["messages"]["delivered"];
    return delivered / (delivered + flow["retransmits"].get<double>());
}

TEST(TextbookFormulas, WithoutLossUtilizationIsTheWindowOverOnePlusTwoA) {
    EXPECT_NEAR(utilization(on_the_books_link("stopAndWait", 1, 0, 100)), 1.0 / 31, 1e-4);
    for (const char* type : {"goBackN", "selectiveRepeat"}) {
        for (const int window : {3, 16, 40}) {
            EXPECT_NEAR(utilization(on_the_books_link(type, window, 0, 100)),
                        std::min(1.0, window / 31.0), 0.003);
        }
    }
}

TEST(TextbookFormulas, UnderLossEachWastesWhatItShould) {
    constexpr int window = 8;
    for (const double p : {0.02, 0.1, 0.3}) {
        SCOPED_TRACE(p);
        EXPECT_NEAR(utilization(on_the_books_link("stopAndWait", 1, p, 31.001)) * 31, 1 - p, 0.02);
        EXPECT_NEAR(efficiency(on_the_books_link("selectiveRepeat", window, p, 50)), 1 - p, 0.01);
        EXPECT_NEAR(efficiency(on_the_books_link("goBackN", window, p, 50)),
                    (1 - p) / (1 - p + window * p), 0.02);
    }
}

TEST(LossByMessage, TheSameSendingOfAMessageMeetsTheSameFateInEveryFlow) {
    Json scenario = parse(R"({"durationMs": 300000, "lossBy": "message",
                              "link": {"delayMs": 15, "loss": 0.2}})");
    for (const char* type : {"stopAndWait", "goBackN", "selectiveRepeat", "taut"}) {
        scenario["flows"].push_back(
            {{"transport", {{"type", type}}},
             {"workload", {{"type", "bulk"}, {"bytes", 1000}, {"messages", 200}}}});
    }
    std::map<std::pair<std::string, int>, int> sendings;
    std::map<std::pair<int, int>, std::string> fates;
    double lost = 0;
    const Json report = report_of(scenario, R"({"trace": {"types": ["packet"]}})");
    for (const Json& packet : report["events"]) {
        if (!packet["messages"].empty()) {
            const int message = packet["messages"][0]["message"];
            const int sending = sendings[{packet["flow"], message}]++;
            const auto [fate, is_new] = fates.try_emplace({message, sending}, packet["fate"]);
            EXPECT_EQ(packet["fate"], fate->second);
            lost += is_new && packet["fate"] == "lost" ? 1 : 0;
        }
    }
    EXPECT_EQ(sendings.size(), 800U);
    EXPECT_NEAR(lost / static_cast<double>(fates.size()), 0.2, 0.05);
    EXPECT_EQ(report["traceHash"], report_of(scenario)["traceHash"]);
}

TEST(Drops, NthCountsEverySendingWhateverOtherDropsTake) {
    const Json report = traced(textbook("stopAndWait", 1, R"([{"type": "drop", "message": 0},
        {"type": "drop", "message": 0, "nth": 2}, {"type": "drop", "message": 0, "nth": 1},
        {"type": "drop", "message": 0, "from": "receiver"}])"));
    EXPECT_EQ(values(report, R"({"fate": "dropped"})", "atMs"), (Numbers{0, 100, 215}));
}

} // namespace
} // namespace taut::lab::test
