#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <thread>

#include "results/study_tables.h"
#include "studies/figures.h"
#include "studies/side_by_side.h"

namespace taut::bench {
namespace {

using namespace std::chrono_literals;

/// 1,000 B at 10 a second, of which these arrived, each 50 ms after it was due.
FlowLog arrivals_of(const std::vector<std::uint64_t>& numbers) {
    FlowLog log{{.size = 1000, .per_second = 10}};
    for (const std::uint64_t number : numbers) {
        log.arrivals.push_back({log.due(number) + 50ms, number, log.flow.size});
    }
    return log;
}

TEST(StudyFigures, RatesCountWhatArrivedWithinTheWindow) {
    const FlowLog steady = arrivals_of({0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10});
    const FlowLog sparse = arrivals_of({0, 5});
    const FlowLog starved = arrivals_of({});
    EXPECT_DOUBLE_EQ(mbit_per_s({&steady}, {0s, 1s}), 0.08);
    EXPECT_DOUBLE_EQ(messages_per_s({&steady, &sparse}, {500ms, 1s}), 12);
    EXPECT_DOUBLE_EQ(unevenness({&steady, &sparse}, {0s, 1s}), 5);
    EXPECT_TRUE(std::isinf(unevenness({&steady, &starved}, {0s, 1s})));
    EXPECT_DOUBLE_EQ(oldest_ms({&steady}, {0s, 1s}), 50);
    EXPECT_DOUBLE_EQ(seconds_to_reach({&steady}, {0s, 1s}, 0.08), 0.5);
    EXPECT_TRUE(std::isinf(seconds_to_reach({&steady}, {0s, 1s}, 0.09)));
}

TEST(StudyFigures, AFlowThatNeverResumesHasAnEndlessGap) {
    EXPECT_DOUBLE_EQ(longest_gap_ms(arrivals_of({0, 1, 7, 8, 9, 10}), {0s, 1s}), 600);
    EXPECT_TRUE(std::isinf(longest_gap_ms(arrivals_of({0, 1, 2}), {0s, 1s})));
    EXPECT_TRUE(std::isinf(seconds_to_first(arrivals_of({}))));
}

TEST(StudyFigures, CountsWhatIsLostRepeatedOrReordered) {
    const FlowLog log = arrivals_of({0, 2, 2, 1, 4});
    EXPECT_EQ(disordered(log), 2U);
    EXPECT_EQ(missing(log, 600ms), 2U);
    const FlowLog stalled = arrivals_of({0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1});
    EXPECT_TRUE(std::isinf(latency_ms({&stalled}, {0s, 2s}, 500).value()));
}

TEST(StudyFigures, AQueueHasDrainedOnlyAfterAWholeCalmSecond) {
    std::vector<Passage> passages;
    for (Time at = 0s; at < 4s; at += 100ms) {
        passages.push_back({at, at < 1s || at == 1500ms ? 200ms : 20ms, 1000, at == 0s});
    }
    EXPECT_DOUBLE_EQ(seconds_to_drain(passages, {0s, 4s}, 100ms), 1.5);
    EXPECT_TRUE(std::isinf(seconds_to_drain(passages, {0s, 2s}, 100ms)));
    EXPECT_EQ(queue_ms(passages, {0s, 4s}, 0.5), 20);
    EXPECT_EQ(queue_ms(passages, {5s, 6s}, 0.5), std::nullopt);
    EXPECT_DOUBLE_EQ(overflow_percent(passages), 2.5);
    EXPECT_DOUBLE_EQ(overflow_percent(passages, 3), 10);
}

std::string judged(const std::string& own, const std::string& bbr, const std::string& overflow) {
    Table results = link_study().table();
    for (const auto& [transport, rate] : {std::pair{"taut", own}, {"bbr", bbr}}) {
        Record& record = results.records.emplace_back(Record{{"row", "long"},
                                                             {"transport", transport},
                                                             {"mbit_per_s", rate},
                                                             {"overflow_percent", overflow}});
        for (const std::string& column : results.columns) {
            record.try_emplace(column);
        }
    }
    return study_targets(link_study(), results);
}

TEST(StudyTargets, AreJudgedBesideThePeerAndAMissIsAlwaysShown) {
    const std::string met = judged("81", "90", "3");
    EXPECT_TRUE(met.starts_with("2 of the 2 ")) << met;
    EXPECT_EQ(met.find("overflowed"), std::string::npos) << met;
    EXPECT_TRUE(judged("80", "90", "3").starts_with("1 of the 2 "));
    EXPECT_NE(judged("81", "", "3").find("not measured"), std::string::npos);
    EXPECT_NE(judged("81", "90", "3.1").find("% overflowed"), std::string::npos);
}

TEST(StudyTargets, MayBeForAnotherOfTheRowsTransports) {
    const Study& study = messaging_latency_study();
    Table results = study.table();
    for (const char* const transport : {"taut", "taut-r4"}) {
        results.records.push_back({{"row", "rr-5"},
                                   {"transport", transport},
                                   {"p99_ms", "67"},
                                   {"wire", "1.3"},
                                   {"missing", "0"}});
    }
    const std::string text = study_targets(study, results, TargetLines::Missed);
    EXPECT_TRUE(text.starts_with("3 of the 4 ")) << text;
    EXPECT_NE(text.find("p99 ms of taut, repair 4 | ≤ 36"), std::string::npos) << text;
    EXPECT_EQ(text.find("≤ 67"), std::string::npos) << text;
}

TEST(StudyTargets, NameOnlyFiguresAndTransportsThatExist) {
    for (const Study* study : all_studies()) {
        for (const StudyRow& row : study->rows) {
            for (const std::string& transport : row.transports) {
                EXPECT_NO_THROW(contender_named(transport)) << row.name;
            }
            for (const Target& target : row.targets) {
                EXPECT_EQ(std::ranges::count(study->table().columns, target.column), 1) << row.name;
            }
        }
    }
}

TEST(SideBySide, RunsEveryCaseAndAnExclusiveOneAlone) {
    std::atomic<int> running = 0;
    std::atomic<bool> was_alone = true;
    const auto row_of = [&](double load) {
        return StudyRow{.load = load, .run = [&, load](const Contender&, std::uint64_t seed) {
                            ++running;
                            std::this_thread::sleep_for(150ms);
                            if (running-- > 1 && std::isinf(load)) {
                                was_alone = false;
                            }
                            return Findings{{{"seed", std::to_string(seed)}}};
                        }};
    };
    const StudyRow light = row_of(1);
    const StudyRow exclusive = row_of(INFINITY);
    const Contender* taut = &contender_named("taut");
    std::string seeds;
    run_side_by_side({{&light, taut, 1}, {&exclusive, taut, 2}, {&light, taut, 3}}, 10,
                     [&](const StudyCase&, Findings found) { seeds += found.figures["seed"]; });
    std::ranges::sort(seeds);
    EXPECT_EQ(seeds, "123");
    EXPECT_TRUE(was_alone);
}

} // namespace
} // namespace taut::bench
