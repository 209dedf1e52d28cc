#include <gtest/gtest.h>

#include "congestion/support/testbed.h"

namespace taut::test {
namespace {

struct Shares {
    double total = 0;
    double ratio = 0; ///< Of the largest to the smallest.
};

Shares share(Testbed& bed, int count, Duration apart, Duration settle, Duration length) {
    std::vector<const Testbed::Flow*> flows;
    for (int i = 0; i < count; ++i) {
        flows.push_back(&bed.start({.bytes = 4000}));
        bed.run(i + 1 < count ? apart : settle);
    }
    bed.measure(length);
    Shares shares;
    double least = bed.goodput(*flows.front());
    double most = 0;
    for (const Testbed::Flow* flow : flows) {
        shares.total += bed.goodput(*flow);
        least = std::min(least, bed.goodput(*flow));
        most = std::max(most, bed.goodput(*flow));
    }
    shares.ratio = most / least;
    EXPECT_LE(bed.overflow(), 0.03);
    return shares;
}

TEST(Sharing, LatecomersEvenOut) {
    for (const Duration apart : {Duration(20s), Duration(20'300ms), Duration(7s)}) {
        Testbed bed(link_of(3.5 * mbit, 100ms, 300ms));
        const Shares shares = share(bed, 3, apart, 15s, 10s);
        EXPECT_LE(shares.ratio, 1.5);
        EXPECT_GE(shares.total, 3 * mbit);
        EXPECT_LE(bed.queue(), 25ms);
    }
}

TEST(Sharing, FlowsEvenOutUnderRandomLoss) {
    Testbed bed(link_of(10 * mbit, 30ms, 100ms, 0.1));
    const Shares shares = share(bed, 3, 3s, 10s, 10s);
    EXPECT_LE(shares.ratio, 1.5);
    EXPECT_GE(shares.total, 7.6 * mbit);
}

TEST(Sharing, ACrowdKeepsANarrowLinkBusyAndItsQueueShort) {
    for (const int count : {8, 20}) {
        for (const Duration apart : {0ms, 200ms}) {
            Testbed bed(link_of(2 * mbit, 30ms, 1s));
            const Shares shares = share(bed, count, apart, 20s, 40s);
            EXPECT_LE(shares.ratio, count < 20 ? 2.5 : 4) << count; // Under a packet each.
            EXPECT_GE(shares.total, 1.7 * mbit);
            EXPECT_LE(bed.queue(), 15ms + count * 5ms);
        }
    }
}

TEST(Sharing, FlowsDoNotTakeEachOthersOverflowForNoise) {
    Testbed bed(link_of(10 * mbit, 30ms, 5ms));
    std::vector<const Testbed::Flow*> flows;
    for (int i = 0; i < 3; ++i) {
        flows.push_back(&bed.start());
        bed.run(5s);
    }
    bed.measure(15s);
    EXPECT_LE(bed.overflow(), 0.08);
    for (const Testbed::Flow* flow : flows) {
        EXPECT_GE(bed.goodput(*flow), 1.5 * mbit);
    }
}

TEST(Sharing, HoldsAShareBesideAFlowThatNeverYieldsAndEmptiesTheQueueAfterIt) {
    Testbed bed(link_of(10 * mbit, 30ms, 300ms));
    const Testbed::Flow& first = bed.start();
    const Testbed::Flow& second = bed.start();
    bed.run(3s);
    Testbed::Flow& rival =
        bed.start(bed.connect({.window_pkts = 128, .congestion = Congestion::Fixed}));
    bed.measure(10s);
    EXPECT_GE(bed.goodput(first) + bed.goodput(second), 2.5 * mbit);
    EXPECT_GE(bed.goodput(rival), 2.5 * mbit);
    rival.stopped = true;
    bed.run(20s);
    bed.measure(5s);
    EXPECT_LE(bed.queue(), 15ms);
    EXPECT_GE(bed.goodput(first) + bed.goodput(second), 8.8 * mbit);
}

TEST(Sharing, ACommandDoesNotWaitBehindBulkData) {
    for (const std::uint8_t priority : {std::uint8_t{0}, std::uint8_t{7}}) {
        Testbed bed(link_of(2 * mbit, 30ms, 300ms, 0.02));
        Testbed::Connection& connection = bed.connect({.priorities = {0, priority}});
        const Testbed::Flow& data = bed.start(connection);
        const Testbed::Flow& commands =
            bed.start(connection, {.bytes = 64, .per_second = 50, .channel = 1});
        bed.run(5s);
        bed.measure(60s);
        EXPECT_LE(percentile(commands.latencies, 0.5), 40ms);
        EXPECT_LE(percentile(commands.latencies, 0.99), 110ms);
        EXPECT_GE(bed.goodput(data), 1.65 * mbit);
        EXPECT_LE(bed.overflow(), 0.03);
    }
}

/// The p99 of several runs, so that which packets were lost does not decide it.
Duration tail_of(const Impairments& link, const Workload& workload, const Config& config,
                 bool beside_bulk) {
    std::vector<Duration> latencies;
    for (std::uint64_t seed = 1; seed <= 2; ++seed) {
        Testbed bed(link, seed);
        if (beside_bulk) {
            bed.start();
        }
        const Testbed::Flow& flow = bed.start(bed.connect(config), workload);
        bed.run(1s);
        bed.measure(10s);
        latencies.insert(latencies.end(), flow.latencies.begin(), flow.latencies.end());
    }
    return percentile(latencies, 0.99);
}

TEST(Sharing, ASparseFlowPaysNothing) {
    struct Case {
        Impairments link;
        Workload workload;
        double redundancy = 0;
        bool beside_bulk = false;
    };
    const Impairments lossy{.loss = 0.1, .delay = 15ms};
    for (const Case& each : {Case{lossy, {64, 1000}}, Case{lossy, {512, 300}},
                             Case{lossy, {512, 300}, 4}, Case{{.delay = 15ms}, {20'000, 10}},
                             Case{{.loss = 0.05, .delay = 15ms, .fade = 20ms}, {512, 300}},
                             Case{{.loss = 0.02, .delay = 50ms, .jitter = 25ms}, {512, 200}},
                             Case{link_of(10 * mbit, 30ms, 100ms), {200, 200}, 0, true}}) {
        const Config adaptive{.redundancy = each.redundancy};
        const Config fixed{
            .window_pkts = 64, .redundancy = each.redundancy, .congestion = Congestion::Fixed};
        EXPECT_LE(tail_of(each.link, each.workload, adaptive, each.beside_bulk),
                  tail_of(each.link, each.workload, fixed, each.beside_bulk) + 1ms)
            << each.workload.bytes << " B, loss " << each.link.loss;
    }
}

} // namespace
} // namespace taut::test
