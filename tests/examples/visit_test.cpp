#include <csignal>

#include "fed_process.h"
#include "node_fixture.h"
#include "taut/metrics.h"

namespace taut::tools::test {
namespace {

class Visit : public NodeFixture {
protected:
    std::string taut(const std::string& command, const std::string& rest) const {
        return "taut " + command + " --preset patient --join " + own.address().to_string() + " " +
               rest;
    }

    Subscription listen() {
        return own.node.subscribe("t", [this](const Member&, std::string_view, const Message& m) {
            heard.emplace_back(reinterpret_cast<const char*>(m.payload.data()), m.payload.size());
        });
    }

    TemporaryFolder folder;
    std::vector<std::string> heard;
};

TEST_F(Visit, PublishesATextOrEveryLineOfALongInput) {
    const Subscription subscription = listen();
    Process one(folder.path(), taut("publish", "t 'two words'"));
    EXPECT_EQ(run_until_ended(one), 0) << one.err();
    std::vector<std::string> expected{"two words"};
    std::string input = "\xef\xbb\xbf";
    for (int i = 0; i < 300; ++i) {
        expected.push_back(std::to_string(i) + std::string(10'000, 'x'));
        input += expected.back() + "\r\n";
    }
    write_file(folder / "lines", input);
    Process many(folder.path(), taut("publish", "t <lines"));
    EXPECT_EQ(run_until_ended(many), 0) << many.err();
    EXPECT_TRUE(heard == expected);
}

TEST_F(Visit, PublishingToNobodyOrToABadTopicFails) {
    Process unheard(folder.path(), taut("publish", "t x --timeout 100ms"));
    EXPECT_EQ(run_until_ended(unheard), 1);
    EXPECT_EQ(unheard.err(), "taut: t has 0 subscribers, so nothing was published\n");
    Process bad(folder.path(), taut("publish", "'a/*' x"));
    EXPECT_EQ(run_until_ended(bad), 2);
}

TEST_F(Visit, ARetainedTextStaysUntilASignal) {
    Process publisher(folder.path(), "exec " + taut("publish", "--name t --retain t kept"));
    ASSERT_TRUE(joined());
    const Subscription subscription = listen();
    EXPECT_TRUE(run_until([&] { return heard == std::vector<std::string>{"kept"}; }));
    publisher.signal(SIGTERM);
    EXPECT_TRUE(run_until_ended(publisher).has_value());
    EXPECT_EQ(own.node.member("t")->state, MemberState::Left);
}

TEST_F(Visit, SubscribesAndEscapesWhatItPrints) {
    own.node.publish("a/b", Class::ReliableOrdered, std::as_bytes(std::span("\x1b!", 2)),
                     {.retain = true});
    Process text(folder.path(), taut("subscribe", "'a/*' --count 1"));
    EXPECT_EQ(run_until_ended(text), 0);
    EXPECT_EQ(text.out(), "<own> a/b \\x1b!\n");
    Process json(folder.path(), taut("subscribe", "a/b --count 1 --json"));
    EXPECT_EQ(run_until_ended(json), 0);
    EXPECT_TRUE(
        json.out().ends_with(R"("base64":"GyE=","from":"own","topic":"a/b","text":"\u001b!"})"
                             "\n"))
        << json.out();
}

TEST_F(Visit, ARequestsExitStatusSaysHowItEnded) {
    Responder held;
    own.node.serve("echo",
                   [](const Member&, ByteSpan bytes, const Responder& r) { r.reply(bytes); });
    own.node.serve("fail", [](const Member&, ByteSpan, const Responder& r) { r.fail("jammed"); });
    own.node.serve("slow", [&](const Member&, ByteSpan, Responder r) { held = std::move(r); });
    write_file(folder / "in", "two\nlines");
    for (const auto& [rest, status, printed] :
         std::vector<std::tuple<std::string, int, std::string>>{
             {"own echo - <in --timeout 60", 0, "two\nlines"},
             {"own fail --timeout 60", 3, "taut: failed: jammed\n"},
             {"own other --timeout 60", 4, "taut: the member has no such service\n"},
             {"nobody echo", 5, "taut: not run: no member has that name\n"},
             {"own slow --timeout 1", 6, "taut: it may have run: the request timed out\n"}}) {
        Process process(folder.path(), taut("request", rest));
        EXPECT_EQ(run_until_ended(process), status) << rest;
        EXPECT_EQ(process.out() + process.err(), printed);
    }
}

TEST_F(Visit, ListsTheMembersOnceOrUntilStopped) {
    Process once(folder.path(), taut("members", "--timeout 60"));
    EXPECT_EQ(run_until_ended(once), 0);
    EXPECT_NE(once.out().find(" ms "), std::string::npos) << once.out();
    EXPECT_NE(once.out().find("direct"), std::string::npos);
    EXPECT_EQ(once.err(), "taut: own gave no table: it has not called serve_members, so this is "
                          "the shell's own\n");

    Process watch(folder.path(), "exec " + taut("members", "--watch"));
    ASSERT_TRUE(run_until_said(watch, "own"));
    own.node.set_metadata("changed");
    EXPECT_TRUE(run_until_said(watch, "changed"));
    watch.signal(SIGINT);
    EXPECT_EQ(run_until_ended(watch), 0);
}

TEST_F(Visit, ShowsTheTableOfTheMemberThatCarriesTheTraffic) {
    serve_members(own.node);
    Process node(folder.path(), "exec " + taut_node("--preset patient --watch --json"));
    ASSERT_TRUE(joined());
    loop.every(std::chrono::milliseconds(20), [this] { own.send("t", std::string(500, 'x')); });
    const auto figure = [](const std::string& json, const std::string& name, const char* key) {
        const std::size_t row = json.rfind(R"({"name":")" + name + '"');
        return std::stod(json.substr(json.find(':', json.find(key, row)) + 1));
    };

    Process of_own(folder.path(), taut("members", "--json --timeout 60"));
    EXPECT_EQ(run_until_ended(of_own), 0);
    EXPECT_TRUE(of_own.out().ends_with("\"seenBy\":\"own\"}\n")) << of_own.out();
    EXPECT_GT(figure(of_own.out(), "t", "sentBitsPerSecond"),
              figure(of_own.out(), "t", "receivedBitsPerSecond"));

    Process of_t(folder.path(), taut("members", "--of t --json --timeout 60"));
    EXPECT_EQ(run_until_ended(of_t), 0);
    EXPECT_LT(figure(of_t.out(), "own", "sentBitsPerSecond"),
              figure(of_t.out(), "own", "receivedBitsPerSecond"));
    EXPECT_EQ(of_t.out().find(R"("state":"left")"), std::string::npos) << "the first shell";
    EXPECT_TRUE(run_until_said(node, "receivedBitsPerSecond"));

    Process of_nobody(folder.path(), taut("members", "--of nobody"));
    EXPECT_EQ(run_until_ended(of_nobody), 1);
    EXPECT_EQ(of_nobody.err(), "taut: nobody gave no table: no member has that name\n");
}

TEST_F(Visit, ANodeKeepsItsMetricsInAFileButReplacesNoOther) {
    write_file(folder / "notes", "precious");
    Process refused(folder.path(), taut_node("--metrics notes"));
    EXPECT_EQ(run_until_ended(refused), 2);
    Process node(folder.path(), "exec " + taut_node("--metrics taut.prom"));
    EXPECT_TRUE(run_until([&] {
        return read_file(folder / "taut.prom").find("member=\"own\"} 1") != std::string::npos;
    }));
    node.signal(SIGTERM);
    EXPECT_EQ(run_until_ended(node), 0);
    EXPECT_EQ(folder.listing(), "notes ");
    EXPECT_EQ(read_file(folder / "notes"), "precious");
}

} // namespace
} // namespace taut::tools::test
