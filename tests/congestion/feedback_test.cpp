#include <gtest/gtest.h>

#include "congestion/support/testbed.h"
#include "support/pair.h"

namespace taut::test {
namespace {

Stats stats_under(const Config& config, const Workload& workload, bool paused = false) {
    Testbed bed(link_of(2 * mbit, 30ms, 300ms));
    Testbed::Connection& connection = bed.connect(config);
    bed.start(connection, workload);
    if (paused) {
        connection.receiver.pause();
    }
    bed.run(5s);
    return connection.sender.stats();
}

TEST(Feedback, StatsSayWhatLimitsTheFlow) {
    EXPECT_EQ(stats_under({}, {}).limit, Limit::Network);
    EXPECT_EQ(stats_under({}, {.bytes = 64, .per_second = 10}).limit, Limit::Application);
    EXPECT_EQ(stats_under({.window_pkts = 2}, {}).limit, Limit::Window);
    EXPECT_EQ(stats_under({.max_rate = 100'000}, {}).limit, Limit::MaxRate);
    EXPECT_EQ(stats_under({.receive_buffer = 10'000}, {.bytes = 500}, true).limit, Limit::Receiver);
}

TEST(Feedback, StatsGiveTheRateAndTheWaitOfANewMessage) {
    for (const double rate : {256 * kbit, 2 * mbit, 10 * mbit}) {
        Testbed bed(link_of(rate, 30ms, 300ms, 0.05));
        Testbed::Connection& connection = bed.connect();
        Testbed::Flow& flow = bed.start(connection);
        bed.run(10s);
        flow.stopped = true;
        const Stats stats = connection.sender.stats();
        EXPECT_NEAR(static_cast<double>(stats.rate), 0.9 * rate, 0.15 * rate);
        bed.run(stats.send_delay * 8 / 10);
        EXPECT_GT(connection.sender.stats().send_delay, 0s);
        bed.run(stats.send_delay * 45 / 100);
        EXPECT_EQ(connection.sender.stats().send_delay, 0s);
    }
}

std::vector<RateReason> reasons_on(const Impairments& link) {
    Testbed bed(link);
    Testbed::Connection& connection = bed.connect();
    std::vector<event::RateChanged> changes;
    collect(connection.sender, changes);
    bed.start(connection);
    bed.run(3s);
    std::vector<RateReason> reasons;
    for (const event::RateChanged& change : changes) {
        if (reasons.empty() || reasons.back() != change.reason) {
            reasons.push_back(change.reason);
        }
    }
    reasons.resize(3);
    return reasons;
}

TEST(Feedback, TheObserverSaysWhyTheRateChanged) {
    using enum RateReason;
    EXPECT_EQ(reasons_on(link_of(10 * mbit, 30ms, 300ms)), (std::vector{Starting, Queue, Probing}));
    EXPECT_EQ(reasons_on(link_of(10 * mbit, 30ms, 10ms)), (std::vector{Starting, Loss, Probing}));
    EXPECT_EQ(reasons_on(link_of(50 * mbit, 30ms, 300ms, 0.55)),
              (std::vector{Starting, Loss, Noise}));
}

TEST(Feedback, WhatWasLearntOutlastsASilence) {
    Testbed bed(link_of(2 * mbit, 30ms, 300ms));
    Testbed::Connection& connection = bed.connect();
    Testbed::Flow& flow = bed.start(connection);
    bed.run(3s);
    flow.stopped = true;
    bed.run(30s);
    EXPECT_NEAR(static_cast<double>(connection.sender.stats().rate), 1.95 * mbit, 0.2 * mbit);
    flow.stopped = false;
    flow.next = bed.net.now();
    bed.measure(2s);
    EXPECT_GE(bed.goodput(flow), 1.7 * mbit);
    EXPECT_LE(bed.queue(1), 50ms);
}

TEST(Feedback, TheSendBufferFollowsThePath) {
    const auto buffered = [](double rate, bool paused) {
        Testbed bed(link_of(rate, 100ms, 100ms));
        Testbed::Connection& connection = bed.connect();
        bed.start(connection);
        if (paused) {
            connection.receiver.pause();
        }
        bed.run(2s);
        return connection.sender.stats().send_buffered;
    };
    constexpr std::uint64_t mebibyte = 1 << 20;
    EXPECT_GE(buffered(64 * kbit, false), mebibyte);
    EXPECT_LE(buffered(64 * kbit, false), 2 * mebibyte);
    EXPECT_GE(buffered(100 * mbit, false), 4 * mebibyte);
    EXPECT_LE(buffered(100 * mbit, true), 2 * mebibyte);
}

} // namespace
} // namespace taut::test
