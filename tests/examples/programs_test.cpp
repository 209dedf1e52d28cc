// `taut node` and the telemetry example, as real processes on loopback.

#include <gtest/gtest.h>

#include <csignal>

#include "fed_process.h"
#include "support/bytes.h"
#include "taut/line_splitter.h"
#include "taut/udp.h"

namespace taut::tools::test {
namespace {

using Lines = std::vector<std::string>;

const std::string any_port = "taut node --bind 127.0.0.1:0 ";

class TautNode : public testing::Test {
protected:
    TautNode() {
        EXPECT_TRUE(a.says("\n")) << a->err();
        join_a = " --join " + a.lines_after("* a is listening at ").at(0);
    }

    FedProcess a{any_port + "--name a"};
    std::string join_a;
};

TEST_F(TautNode, SendsLinesListsMembersAndLeavesOnASignal) {
    FedProcess b(any_port + "--name b --metadata eu" + join_a);
    b.write("to all\n@a to a\n//slash\n/metadata us\n");
    ASSERT_TRUE(a.says("* b updated"));
    ASSERT_TRUE(a.says("/slash\n"));
    EXPECT_EQ(a.lines_after("<b> "), (Lines{"to all", "to a", "/slash"}));

    a.write(std::string(900'000, 'x') + " enough to measure a rate\n");
    ASSERT_TRUE(b.says("enough to measure a rate"));
    a.write("/members\n");
    ASSERT_TRUE(a.says("%"));
    const std::string row = a.lines_after("b ").at(0);
    EXPECT_NE(row.find(" alive "), std::string::npos) << row;
    EXPECT_NE(row.find(" ms "), std::string::npos) << row;
    EXPECT_NE(row.find("bit/s  direct "), std::string::npos) << row;
    EXPECT_TRUE(row.ends_with(" us")) << row;

    b->signal(SIGTERM);
    EXPECT_EQ(b->wait(), 0);
    EXPECT_TRUE(a.says("* b left"));
    a->signal(SIGINT);
    EXPECT_EQ(a->wait(), 0);
    EXPECT_EQ(a->err() + b->err(), "");
}

TEST_F(TautNode, ReportsACrashAndARestart) {
    FedProcess first(any_port + "--name b" + join_a);
    ASSERT_TRUE(a.says("* b joined"));
    first->signal(SIGKILL);
    EXPECT_TRUE(a.says("* b died"));
    const FedProcess second(any_port + "--name b" + join_a);
    EXPECT_TRUE(a.says("* b restarted"));
}

TEST_F(TautNode, ReportsANodeOfWireVersionOne) {
    const auto ping =
        taut::test::from_hex("26000000000000000000a8a7a6a5a4a3a2a10100000000a4dd048c");
    const Endpoint address = Endpoint::parse(a.lines_after("* a is listening at ").at(0)).value();
    RealUdpTransport(own_loopback()).send(std::array{Datagram{address, ping}});
    EXPECT_TRUE(eventually([&] { return a->err().find("another version") != std::string::npos; }));
}

TEST_F(TautNode, EscapesWhatPeersWrite) {
    FedProcess json(any_port + "--name j --json" + join_a);
    ASSERT_TRUE(json.says(R"("joined":true)"));
    FedProcess b(any_port + "--name 'b\x1b[2J' --metadata '\"\n'" + join_a);
    b.write("\x1b]0;title\x07 \xff \"é\"\n");
    EXPECT_TRUE(a.says(R"(<b\x1b[2J> \x1b]0;title\x07 \xff "é")")) << a->out();
    EXPECT_TRUE(
        json.says(R"("from":"b\u001b[2J","text":"\u001b]0;title\u0007 \ufffd \"\u00e9\""})"));
    EXPECT_TRUE(json.says(R"("metadata":"\"\n")"));
    a.write("/members\n");
    ASSERT_TRUE(a.says("\nj "));
    EXPECT_EQ((a->out() + json->out()).find('\x1b'), std::string::npos);
}

TEST_F(TautNode, APipedFileLosesNoLineThoughItOverfillsTheSendBuffer) {
    const TemporaryFolder folder;
    Lines lines;
    std::string file = "\xef\xbb\xbf";
    for (int i = 0; i < 4000; ++i) {
        lines.push_back(std::to_string(i) + std::string(1000, '.'));
        file += lines.back() + "\r\n";
    }
    write_file(folder / "lines", file + "/leave");
    Process b(folder.path(), "exec " + any_port + "--name b" + join_a + " <lines");
    EXPECT_EQ(b.wait(), 0);
    EXPECT_TRUE(a.lines_after("<b> ") == lines);
}

TEST_F(TautNode, ExplainsBadInputAndCarriesOn) {
    FedProcess b(any_port + "--name b --json" + join_a);
    b.write("/nonsense\n@nobody hello\n/metadata " + std::string(513, 'm') + "\n" +
            std::string(1'100'000, 'x') + "\nstill here");
    b.end_input();
    EXPECT_TRUE(a.says("<b> still here"));
    for (const char* complaint :
         {"/nonsense is not a command", "called 'nobody'", "not 513", "more than 1048576 bytes"}) {
        EXPECT_TRUE(b.says(complaint)) << complaint;
    }
    EXPECT_EQ(a.lines_after("<b> ").size(), 1);
}

TEST_F(TautNode, ASecondNodeWithTheNameStopsAndSaysWhy) {
    // Patient, so that on a busy machine it does not take the holder for dead.
    FedProcess twin(any_port + "--name a --preset slow-link" + join_a);
    EXPECT_EQ(twin->wait(), 1);
    EXPECT_NE(twin->err().find("choose another --name"), std::string::npos) << twin->err();
    EXPECT_TRUE(a->running());
}

TEST(TautNodeFlags, MistakesAreNamed) {
    const std::pair<std::string, std::string> cases[] = {
        {"taut node --name a", "--bind"},
        {any_port + "--name ''", "name"},
        {any_port + "--name a --join 127.0.0.1", "127.0.0.1"},
        {any_port + "--name a --preset fast", "--preset"},
        {any_port + "--name a --max-rate fast", "--max-rate"},
        {any_port + "--name a --relay-rate 5", "--relay-rate"},
        {any_port + "--name a --no-relay --relay-rate 1M", "--no-relay"},
        {any_port + "--name a --suspicion-timeout nan", "suspicion"},
        {any_port + "--name a --suspicion-timeout 0", "suspicion"}};
    for (const auto& [command, named] : cases) {
        Process process("/", "exec " + command);
        EXPECT_EQ(process.wait(), 2) << command;
        EXPECT_FALSE(process.err().starts_with("taut: taut")) << process.err();
        EXPECT_NE(process.err().find(named), std::string::npos) << process.err();
    }
}

TEST(LineSplitter, SkipsALongLineHoweverItArrives) {
    for (const std::size_t piece : {1, 7, 100}) {
        const std::string input = "12345\r\n" + std::string(40, 'x') + "\n123456\n\nlast";
        LineSplitter splitter(5);
        Lines lines;
        for (std::size_t at = 0; at < input.size() + piece; at += piece) {
            at < input.size() ? splitter.add(input.substr(at, piece)) : splitter.finish();
            while (const auto line = splitter.next()) {
                lines.push_back(line->too_long ? "too long" : line->text);
            }
        }
        EXPECT_EQ(lines, (Lines{"12345", "too long", "too long", "", "last"})) << piece;
    }
}

TEST(Telemetry, TwoNodesHearEachOthersLoad) {
    const std::string first = RealUdpTransport(own_loopback()).local_endpoint().to_string();
    FedProcess a("telemetry a " + first + " " + first);
    FedProcess b("telemetry b 127.0.0.1:0 " + first);
    EXPECT_TRUE(a.says("\"b\" has load ")) << a->err();
    EXPECT_TRUE(b.says("\"a\" has load ")) << b->err();
}

} // namespace
} // namespace taut::tools::test
