#include <csignal>

#include "fed_process.h"
#include "node_fixture.h"

namespace taut::tools::test {
namespace {

class Record : public NodeFixture {
protected:
    bool has_recorded(std::string_view part) const {
        return read_file(folder / "run.jsonl").find(part) != std::string::npos;
    }

    TemporaryFolder folder;
};

constexpr std::string_view verdict = R"("type":"member","about":"own")";
constexpr std::string_view end_mark = R"("type":"end")";

TEST_F(Record, IsCompletedOnEitherSignalToStop) {
    for (const int signal : {SIGINT, SIGTERM}) {
        std::filesystem::remove(folder / "run.jsonl");
        Process node(folder.path(), "exec " + taut_node("--record run.jsonl"));
        ASSERT_TRUE(run_until_said(node, "in a cluster"));
        node.signal(signal);
        EXPECT_EQ(run_until_ended(node), 0);
        EXPECT_TRUE(has_recorded(verdict));
        EXPECT_TRUE(has_recorded(end_mark));
    }
}

TEST_F(Record, OutlastsAKillAndIsNotOverwrittenByTheNextLife) {
    Process node(folder.path(), "exec " + taut_node("--record run.jsonl"));
    ASSERT_TRUE(run_until_said(node, "in a cluster"));
    ASSERT_TRUE(run_until([&] { return has_recorded(verdict); }));
    node.signal(SIGKILL);
    run_until_ended(node);
    Process again(folder.path(), taut_node("--record run.jsonl"));
    EXPECT_EQ(run_until_ended(again), 1);
    EXPECT_EQ(again.err(), "taut: cannot record to run.jsonl: File exists\n");
    EXPECT_TRUE(has_recorded(verdict));
    EXPECT_FALSE(has_recorded(end_mark));
}

TEST_F(Record, AFileThatCannotGrowIsReportedWhileTheNodeCarriesOn) {
    Process node(folder.path(), "ulimit -f 1; exec " + taut_node("--record run.jsonl"));
    ASSERT_TRUE(run_until([&] { return node.err().find("trying again") != std::string::npos; }));
    ASSERT_TRUE(joined());
    own.send("t", "still there?");
    EXPECT_TRUE(run_until([&] { return own.delivered() == 1; }));
    node.signal(SIGTERM);
    EXPECT_EQ(run_until_ended(node), 1);
    EXPECT_TRUE(has_recorded("taut-recording"));
}

TEST_F(Record, ABadPathIsRefusedBeforeTheNodeStarts) {
    Process node(folder.path(), taut_node("--record missing/run.jsonl"));
    EXPECT_EQ(run_until_ended(node), 1);
    EXPECT_EQ(node.err(), "taut: cannot record to missing/run.jsonl: No such file or directory\n");
    EXPECT_EQ(node.out(), "");
}

} // namespace
} // namespace taut::tools::test
