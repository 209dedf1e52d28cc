#include "lab_support.h"

namespace taut::lab::test {
namespace {

const std::string small = R"({
  "durationMs": 300,
  "link": {"loss": 0.1},
  "flows": [{"workload": {"type": "stream"}}]
})";

void expect_refusal(const std::string& text, const std::string& part) {
    const std::string message = complaint([&] { validate(text); });
    EXPECT_NE(message.find(part), std::string::npos) << message << "\nlacks: " << part;
    EXPECT_TRUE(std::ranges::all_of(message, [](char c) { return c >= ' ' && c <= '~'; }));
    EXPECT_LT(message.size(), 400U);
}

std::string small_with(std::string_view patch) {
    Json scenario = parse(small);
    scenario.merge_patch(parse(patch));
    return scenario.dump();
}

TEST(Input, EditorsHabitsChangeNothing) {
    std::string windows = "\xef\xbb\xbf";
    for (const char c : small) {
        windows += c == '\n' ? "\r\n\t" : std::string(1, c);
    }
    EXPECT_EQ(run(windows), run(small));
    EXPECT_EQ(run(small_with(R"({"seed": 1.0, "durationMs": 3e2})")), run(small));
}

TEST(Input, SyntaxErrorsNameTheLineAndTheCause) {
    expect_refusal("{\n\"seed\": 1,\n}", "line 3, column 1: JSON allows no comma before }");
    expect_refusal("{\n// why\n}", "line 2, column 1: JSON has no comments");
    expect_refusal("{'seed': 1}", "straight double quotes");
    expect_refusal("{\xe2\x80\x9cseed\xe2\x80\x9d: 1}", "straight double quotes");
    expect_refusal("{\"seed\":\xc2\xa0 1}", "no-break space");
    expect_refusal("{\"seed\": 1,\n\n\"seed\": 2}",
                   "line 3, column 6: the key \"seed\" is repeated");
    expect_refusal("{\"title\": \"caf\xe9\"}", "not UTF-8");
    expect_refusal(std::string("\xff\xfe{\0}\0", 6), "UTF-16");
    expect_refusal(small + std::string(1, '\0') + "more", "zero bytes");
    expect_refusal(small + small, "line 5");
    expect_refusal("{\"seed\": 1", "unexpected end of input");
    expect_refusal("{\"seed\": 1e999}", "too large");
    expect_refusal("{\"seed\": \x1b[2J}", "line 1");
    expect_refusal("{\"seed\": NaN}", "no NaN");
    expect_refusal("{seed: 1}", "keys in double quotes");
    expect_refusal("```json\n{}\n```", "code fence");
    expect_refusal(" \n", "empty");
    expect_refusal("[]", "expected an object, found a list");
}

TEST(Input, MistakesNameTheKeyAndWhatWasExpected) {
    const std::vector<std::pair<const char*, const char*>> cases = {
        {R"({"link": {"loss": 5}})", "link.loss: expected a number from 0 to 1, found 5"},
        {R"({"link": {"delayMs": "15ms"}})", "link.delayMs: expected a number of milliseconds"},
        {R"({"link": {"delay": 15}})", "link: unknown key \"delay\"; expected one of delayMs"},
        {R"({"\u001b[2J": 1})", R"(unknown key "\u001b[2J")"},
        {R"({"seed": 1.5})", "seed: expected a whole number"},
        {R"({"seed": 9007199254740993})", "seed: expected a whole number"},
        {R"({"version": 2, "newKey": 1})", "needs a later release"},
        {R"({"flows": []})", "nothing to run"},
        {R"({"flows": [{"worklaod": {}}]})", "flows[0]: unknown key \"worklaod\""},
        {R"({"flows": [{"workload": {"type": "bulk", "perSecond": 1}}]})", "unknown key"},
        {R"({"flows": [{"workload": {"type": "requestReply", "class": 0}}]})", "giveUpMs"},
        {R"({"flows": [{"workload": {"type": "bulk"}}, {"workload": {"type": "bulk"}}]})",
         "flows[1]: another flow is called \"taut\""},
        {R"({"mesh": {"nodes": ["a", "a"]}})", "mesh.nodes[1]: another node"},
        {R"({"mesh": {"nodes": ["=1+1"]}})", "mesh.nodes[0]: expected a name"},
        {R"({"actions": [{"type": "send"}]})", "workload is \"live\""},
        {R"({"actions": [{"type": "crash", "node": "a"}]})",
         "actions[0].node: expected \"sender\""},
        {R"({"actions": [{"type": "drop", "packet": "taut:1:sender:receiver:0:0"}]})",
         "a packet of this scenario"},
        {R"({"actions": [{"type": "drop", "packet": ":::::"}]})", "of a packet event"},
        {R"({"mesh": {"nodes": 2}, "actions": [{"type": "partition", "nodes": ["n1", "sender"]}]})",
         "separate networks"},
        {R"({"mesh": {"nodes": 2}, "actions": [{"type": "join", "node": "n1"}]})", "already has"},
    };
    for (const auto& [patch, part] : cases) {
        expect_refusal(small_with(patch), part);
    }
}

TEST(Input, LimitsAreRefusedBeforeAnythingRuns) {
    expect_refusal(std::string(1'000'000, '['), "nested more than 16 levels");
    expect_refusal(std::string(max_input_bytes + 1, ' '), "16 MiB");
    expect_refusal(small_with(R"({"mesh": {"nodes": 2001}})"), "from 1 to 2000");
    expect_refusal(small_with(R"({"durationMs": 1e12})"), "from 0 to 604800000");
    expect_refusal(small_with(R"({"durationMs": 600000000})"), "10 million messages");
}

TEST(Input, FilledInDefaultsAreTheOnesThatRun) {
    const std::string scenario = R"({"durationMs": 1500, "link": {"loss": 0.1},
        "mesh": {"nodes": 3, "swim": {"preset": "slowLink"}},
        "flows": [{"workload": {"type": "stream"}},
                  {"transport": {"type": "tcp", "tuned": true}, "workload": {"type": "stream"}},
                  {"name": "over", "from": "n1", "to": "n2", "workload": {"type": "requestReply"}}]})";
    const std::string filled = validate(scenario);
    EXPECT_EQ(parse(filled)["flows"][1]["transport"]["rtoFloorMs"], 8);
    EXPECT_EQ(parse(filled)["link"]["delayMs"], 1);
    EXPECT_EQ(validate(filled), filled);
    EXPECT_EQ(run(filled), run(scenario));
}

TEST(Sweep, EachRowIsTheRunThatItNames) {
    std::vector<std::size_t> progress;
    const Json rows = parse(sweep(
        small,
        R"({"seeds": 2, "seed": 7, "parameter": "flows.taut.transport.rtoFloorMs", "values": [3, 90]})",
        [&](std::string_view, std::size_t done, std::size_t total) {
            progress.push_back(done);
            EXPECT_EQ(total, 4U);
        }));
    EXPECT_EQ(progress, (std::vector<std::size_t>{1, 2, 3, 4}));

    Json last = parse(small);
    last["seed"] = 8;
    last["flows"][0]["transport"]["rtoFloorMs"] = 90;
    EXPECT_EQ(rows[3], (Json{{"value", 90}, {"seed", 8}, {"report", report_of(last)}}));
    EXPECT_NE(rows[1]["report"]["traceHash"], rows[3]["report"]["traceHash"]);
}

TEST(Sweep, ABadPlanIsRefusedBeforeTheFirstRun) {
    const auto refusal = [](std::string_view plan) {
        return complaint([&] {
            sweep(small, plan, [](auto, auto, auto) { ADD_FAILURE() << "a run was made"; });
        });
    };
    EXPECT_EQ(refusal(R"({"parameter": "link.loss", "values": [0, 2]})"),
              "link.loss: expected a number from 0 to 1, found 2");
    EXPECT_EQ(refusal(R"({"parameter": "flows.tcp.copies", "values": [1]})"),
              "the scenario has nothing at \"flows.tcp.copies\"");
    EXPECT_EQ(refusal(R"({"parameter": "link.loss"})"), "sweep: the key \"values\" is missing");
    EXPECT_EQ(refusal(R"({"seeds": 10000, "parameter": "link.loss", "values": [0, 1]})"),
              "sweep: more than the limit of 10,000 runs");
}

TEST(Input, FlowsNamedByDigitsKeepTheirSettings) {
    const std::string scenario = R"({"durationMs": 100, "flows": [
        {"name": "1", "workload": {"type": "stream", "bytes": 500}},
        {"name": "2", "workload": {"type": "stream"}}]})";
    EXPECT_EQ(parse(validate(scenario))["flows"][0]["workload"]["bytes"], 500);
    EXPECT_EQ(parse(sweep(scenario, R"({"seeds": 2})")).size(), 2U);
}

TEST(Input, ATraceOfAnUnknownNodeOrFlowIsRefusedRatherThanEmpty) {
    const Json mesh = parse(R"({"durationMs": 100, "mesh": {"nodes": ["a", "b"]},
        "actions": [{"atMs": 10, "type": "join", "node": "late"}]})");
    EXPECT_FALSE(report_of(mesh, R"({"trace": {"nodes": ["a", "late"]}})")["events"].empty());
    EXPECT_EQ(complaint([&] { report_of(mesh, R"({"trace": {"nodes": ["sender"]}})"); }),
              R"(trace.nodes: no node is called "sender")");
    EXPECT_EQ(complaint([&] { report_of(mesh, R"({"trace": {"flows": ["x"]}})"); }),
              R"(trace.flows: no flow is called "x")");
}

TEST(Input, TheEngineRunsAtEveryLimitThatItSharesWithTheCore) {
    const auto scenario = [](int datagram, int queue) {
        return Json{{"durationMs", 100},
                    {"link", {{"rateMbps", 1}, {"queueBytes", queue}}},
                    {"mesh", {{"nodes", 2}, {"session", {{"maxDatagram", datagram}}}}}};
    };
    EXPECT_EQ(report_of(scenario(900, 1 << 28))["mesh"]["agreed"], true);
    EXPECT_THROW(validate(scenario(899, 0).dump()), InputError);
    EXPECT_THROW(validate(scenario(900, (1 << 28) + 1).dump()), InputError);
}

} // namespace
} // namespace taut::lab::test
