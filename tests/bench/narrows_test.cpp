#include <gtest/gtest.h>
#include <unistd.h>

#include "results/table.h"
#include "rig/narrows.h"
#include "rig/way.h"

namespace taut::bench {
namespace {

using namespace std::chrono_literals;

TEST(Narrows, AQueueKeepsItsTimeAsTheRateChanges) {
    const auto [link, capacity] = narrowed(
        {}, {.rate = 8'000'000, .queue = 300ms, .changes = {"20:800k", "40.5:16M:50", "60:8M"}});
    EXPECT_EQ(link.queue, 300'000U);
    ASSERT_EQ(capacity.changes.size(), 3U);
    EXPECT_EQ(capacity.changes[0].queue, 30'000U);
    EXPECT_EQ(capacity.changes[1].at, 40'500ms);
    EXPECT_EQ(capacity.changes[1].rate, 16'000'000U);
    EXPECT_EQ(capacity.changes[1].queue, 100'000U);
    EXPECT_EQ(capacity.changes[2].queue, 50'000U);
}

TEST(Narrows, RefusesWhatItCannotMake) {
    for (const char* change : {"20", "x:1M", "20:fast", "20:1M:", "20:1M:5:5", "-1:1M"}) {
        EXPECT_THROW(narrowed({}, {.changes = {change}}), std::invalid_argument) << change;
    }
    EXPECT_THROW(narrowed({}, {.changes = {"20:1M", "10:1M"}}), std::invalid_argument);
    EXPECT_THROW(narrowed({}, {.queue = 10ms}), std::invalid_argument);
    EXPECT_THROW(narrowed({}, {.rate = 1000, .trace = "any"}), std::invalid_argument);
}

TEST(Narrows, ReadsATraceAndSizesItsQueueByItsMeanRate) {
    const auto file =
        std::filesystem::temp_directory_path() / ("taut-trace-" + std::to_string(::getpid()));
    write_file(file, "1\r\n1\r\n2\r\n4\r\n");
    const Conditions conditions = narrowed({}, {.trace = file});
    std::filesystem::remove(file);
    EXPECT_EQ(describe(conditions), "a trace of 12 Mbit/s on average, queue 150.0 kB");
}

/// A packet takes this link an hour, so the test's own time does not matter.
constexpr Impairments crawling{.rate = 1, .queue = 1000};
constexpr std::size_t packet = 450;

TEST(Way, SharersWaitInOneQueueAndTheLogShowsIt) {
    Way out(1);
    Way back(2);
    back.share_transmitter_of(out);
    const Time origin = monotonic_now();
    out.impair(crawling, {}, origin);
    back.impair(crawling, {}, origin);
    back.keep_log();
    EXPECT_EQ(out.judge(packet).fate, Fate::InFlight);
    EXPECT_GE(back.judge(packet).arrival, origin + 2h);
    EXPECT_EQ(back.judge(packet).fate, Fate::QueueFull);

    const std::vector<Passage> log = back.log();
    ASSERT_EQ(log.size(), 2U);
    EXPECT_GT(log[0].wait, 30min);
    EXPECT_TRUE(log[1].overflowed);
}

TEST(Way, FollowsItsCapacityAndLosesWhatExceedsItsMtu) {
    Way way(1);
    const Time origin = monotonic_now();
    way.impair({.mtu = 576}, {.changes = {{0s, 0}, {1h, 1'000'000}}}, origin);
    EXPECT_GT(way.judge(576).arrival, origin + 1h);
    EXPECT_EQ(way.judge(577).fate, Fate::TooBig);
}

} // namespace
} // namespace taut::bench
