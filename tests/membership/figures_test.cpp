// The figures of docs/membership.md, on fewer seeds and hours than bench/membership gives them.

#include <gtest/gtest.h>

#include "rig/trials.h"

namespace taut::rig {
namespace {

TEST(Figures, EverySurvivorOfSixteenReportsACrashInTime) {
    const Distribution times = over_seeds(seeds(100), 16, crash_to_all_dead);
    EXPECT_LE(times.quantile(0.5), 3200ms);
    EXPECT_LE(times.quantile(1), 6s);
}

TEST(Figures, EarlierCrashesAndRestartsDoNotSlowDetection) {
    Cluster cluster(1, {.loss = 0.2, .delay = 1ms});
    cluster.form(16);
    Distribution times;
    for (std::uint64_t trial = 0; trial < seeds(100); ++trial) {
        times.add(crash_to_all_dead(cluster));
        for (std::size_t i = 0; i < cluster.size(); ++i) {
            if (!cluster.running(i)) {
                cluster.start(i).join({Cluster::address((i + 1) % cluster.size())});
            }
        }
        cluster.run_for(3s);
    }
    EXPECT_LE(times.quantile(0.5), 3200ms);
    EXPECT_LE(times.quantile(1), 6s);
}

TEST(Figures, FiveIdleNodesSuspectACrashInTime) {
    EXPECT_LE(over_seeds(seeds(100), 5, crash_to_first_suspicion).quantile(0.5), 1020ms);
}

TEST(Figures, UnansweredMessagesHastenSuspicion) {
    EXPECT_LE(over_seeds(seeds(100), 5, crash_to_first_suspicion_under_traffic).quantile(0.5),
              400ms);
}

TEST(Figures, AJoinerIsSoonKnownToSixteen) {
    EXPECT_LE(over_seeds(seeds(100), 16, join_to_known_by_all).quantile(0.5), 400ms);
}

TEST(Figures, IdleTrafficIsSmallAndNoStateIsExchanged) {
    Cluster cluster(1);
    cluster.form(16);
    const std::uint64_t exchanges = cluster[0].stats().state_exchanges;
    EXPECT_LE(idle_traffic(cluster, 10min), 330);
    EXPECT_EQ(cluster[0].stats().state_exchanges, exchanges);
    EXPECT_TRUE(cluster.log.empty());
}

TEST(Figures, HeavyLossKillsNobody) {
    Cluster cluster(1, {.loss = 0.2, .delay = 1ms});
    cluster.form(64);
    cluster.run_for(seeds(10) * 1min);
    EXPECT_EQ(cluster.count(MemberChange::Died), 0);
}

TEST(Figures, ALongJitteryPathWithFadesKillsNobody) {
    Cluster cluster(1, {.loss = 0.05, .delay = 50ms, .jitter = 15ms, .fade = 20ms});
    cluster.form(16);
    cluster.run_for(seeds(30) * 1min);
    EXPECT_EQ(cluster.count(MemberChange::Died), 0);
}

std::size_t deaths_over_seeds(const SwimConfig& swim, std::size_t size, Duration pause) {
    std::size_t deaths = 0;
    for (std::uint64_t seed = 1; seed <= seeds(20); ++seed) {
        Cluster cluster(seed, lan, {.swim = swim});
        cluster.form(size);
        deaths += deaths_from_pause(cluster, pause, seed % 2 == 1);
        EXPECT_EQ(cluster.disagreement(), "");
    }
    return deaths;
}

TEST(Figures, APauseOfTheSuspicionTimeoutIsSafeAndALongOneIsNot) {
    EXPECT_EQ(deaths_over_seeds({}, 2, 2s), 0);
    EXPECT_EQ(deaths_over_seeds({}, 16, 2s), 0);
    EXPECT_GT(deaths_over_seeds({}, 16, 5s), 0);
}

TEST(Figures, ThePatientPresetAllowsTenSeconds) {
    EXPECT_EQ(deaths_over_seeds(SwimConfig::patient(), 8, 10s), 0);
}

TEST(Figures, ABriefCutIsSoonForgiven) {
    const Distribution times = over_seeds(seeds(100), 5, brief_cut_to_agreement);
    EXPECT_LE(times.quantile(0.99), 2020ms);
    EXPECT_LT(times.quantile(1), forever);
}

TEST(Figures, AnyPartitionHealsInTime) {
    for (const std::size_t size : {2, 5, 16, 64}) {
        const Distribution times = over_seeds(seeds(320 / size / 2), size, partition_to_agreement);
        EXPECT_LE(times.quantile(0.5), 5s) << size << " nodes";
        EXPECT_LE(times.quantile(1), 15s) << size << " nodes";
    }
}

TEST(Figures, AThousandNodes) {
    Cluster cluster(1);
    cluster.form(seeds(1000));
    EXPECT_LE(idle_traffic(cluster, 20s), 660);
    Distribution crashes;
    for (int i = 0; i < 5; ++i) {
        crashes.add(crash_to_all_dead(cluster));
    }
    EXPECT_LE(crashes.quantile(0.5), 5s);
    EXPECT_LE(lossy_join_to_knowing_all(cluster), 3s);
    EXPECT_TRUE(cluster.time_to_agree()) << cluster.disagreement();
}

} // namespace
} // namespace taut::rig
