// stored-scenarios.jsonl holds scenarios as releases shipped or wrote them. People keep such files,
// so lines are only ever added to it.

#include <fstream>

#include "lab_support.h"

namespace taut::lab::test {
namespace {

TEST(StoredScenarios, OpenWithEveryValueAndRunToTheirEnd) {
    std::ifstream file(TAUT_SOURCE_DIR "/tests/lab/stored-scenarios.jsonl");
    int count = 0;
    for (std::string line; std::getline(file, line); ++count) {
        SCOPED_TRACE(line);
        const Json stored = parse(line);
        const Json values = stored.flatten();
        const Json opened = parse(validate(line)).flatten();
        for (const auto& item : values.items()) {
            EXPECT_EQ(opened.value(item.key(), Json()), item.value()) << item.key();
        }

        const Json report = parse(run(line));
        EXPECT_EQ(report["durationMs"], stored["durationMs"]);
        EXPECT_EQ(report.contains("mesh"), stored.contains("mesh"));
        ASSERT_EQ(report["flows"].size(), stored.value("flows", Json::array()).size());
        for (const Json& flow : report["flows"]) {
            EXPECT_GT(flow["messages"]["delivered"], 0) << flow["name"];
        }
    }
    EXPECT_GE(count, 13);
}

TEST(StoredScenarios, RunFixedWhereTheyNameAWindow) {
    std::ifstream file(TAUT_SOURCE_DIR "/tests/lab/stored-scenarios.jsonl");
    std::string bulk;
    std::getline(file, bulk);
    const Json flows = parse(validate(bulk))["flows"];
    EXPECT_EQ(flows[0]["transport"]["congestion"], "adaptive");
    EXPECT_EQ(flows[1]["transport"]["congestion"], "fixed");
}

} // namespace
} // namespace taut::lab::test
