#include <gtest/gtest.h>

#include "congestion/support/cell.h"
#include "support/pair.h"

namespace taut::test {
namespace {

struct Figures {
    double goodput = 0;
    Duration queue{};
};

/// One flow, flat out. Whatever the link, little of it may overflow the queue.
Figures bulk(const Impairments& out, const Impairments& back, Duration warm_up, Duration length) {
    Testbed bed(out, back);
    const Testbed::Flow& flow = bed.start({.bytes = 4000});
    bed.measure(warm_up);
    EXPECT_LT(bed.overflow(), 0.1);
    bed.measure(length);
    EXPECT_LE(bed.overflow(), 0.03);
    return {bed.goodput(flow), bed.queue()};
}

Figures bulk(const Impairments& link, Duration warm_up = 5s, Duration length = 10s) {
    return bulk(link, link, warm_up, length);
}

TEST(OneFlow, FillsALongFastLink) {
    EXPECT_GE(bulk(link_of(100 * mbit, 100ms, 100ms), 5s, 5s).goodput, 88 * mbit);
}

TEST(OneFlow, TakesRandomLossForNoise) {
    EXPECT_GE(bulk(link_of(20 * mbit, 30ms, 60ms, 0.05)).goodput, 0.93 * 17.9 * mbit);
    EXPECT_GE(bulk(link_of(20 * mbit, 30ms, 60ms, 0.2)).goodput, 13 * mbit);
}

TEST(OneFlow, FillsASlowLinkWithoutBuryingIt) {
    EXPECT_GE(bulk(link_of(64 * kbit, 40ms, 2s), 20s, 60s).goodput, 50 * kbit);
    EXPECT_GE(bulk(link_of(9.6 * kbit, 40ms, 12s), 40s, 300s).goodput, 7.5 * kbit);
}

TEST(OneFlow, AsksForFewerAcksWhenTheWayBackIsThin) {
    for (const double back : {100 * kbit, 30 * kbit}) {
        const Figures figures =
            bulk(link_of(10 * mbit, 30ms, 100ms), link_of(back, 30ms, 500ms), 5s, 10s);
        EXPECT_GE(figures.goodput, 8.5 * mbit) << back;
    }
}

TEST(OneFlow, KeepsADeepQueueShort) {
    const Figures figures = bulk(link_of(10 * mbit, 30ms, 300ms));
    EXPECT_GE(figures.goodput, 8.8 * mbit);
    EXPECT_LE(figures.queue, 15ms);
}

TEST(OneFlow, DoesNotTakeJitterForAQueue) {
    for (const bool keeps_order : {true, false}) {
        for (const auto& [rtt, jitter] : {std::pair{30ms, 7ms}, {30ms, 13ms}, {100ms, 25ms}}) {
            for (const double rate : {10 * mbit, 30 * mbit}) {
                Impairments link = link_of(rate, rtt, 200ms);
                link.jitter = jitter;
                link.keep_order = keeps_order;
                Testbed bed(link);
                const Testbed::Flow& flow = bed.start();
                bed.run(8s);
                bed.measure(5s);
                SCOPED_TRACE(std::to_string(jitter.count()) + " ms at " + std::to_string(rate));
                EXPECT_GE(bed.goodput(flow), 0.6 * rate);
                EXPECT_LE(bed.queue(), 15ms + jitter);
            }
        }
    }
}

TEST(OneFlow, FindsTheLimitByLossWhereNoQueueShows) {
    for (const double loss : {0.0, 0.1}) {
        Testbed shallow(link_of(10 * mbit, 30ms, 4ms, loss));
        Testbed policed({.loss = loss, .delay = 15ms, .overhead = 28, .police_rate = 10'000'000});
        for (Testbed* bed : {&shallow, &policed}) {
            const Testbed::Flow& flow = bed->start();
            bed->run(5s);
            bed->measure(10s);
            EXPECT_GE(bed->goodput(flow), 7.5 * mbit * (1 - loss));
            EXPECT_LE(bed->overflow(), 0.03 + 0.75 * loss);
        }
    }
}

TEST(OneFlow, SparesAQueueOfThreePacketsOnASlowLink) {
    for (const Duration rtt : {4ms, 40ms, 120ms}) {
        Testbed bed(link_of(100 * kbit, rtt, 290ms));
        const Testbed::Flow& flow = bed.start({.bytes = 2000});
        bed.run(20s);
        bed.measure(60s);
        EXPECT_GE(bed.goodput(flow), 75 * kbit) << rtt.count();
        EXPECT_LE(bed.overflow(), 0.05) << rtt.count();
    }
}

TEST(OneFlow, TellsTheOverflowOfSuchAQueueFromNoise) {
    double overflow = 0;
    int links = 0;
    for (const double rate : {64 * kbit, 100 * kbit, 256 * kbit, 500 * kbit}) {
        for (const Duration rtt : {4ms, 20ms, 40ms, 120ms}) {
            const auto queue = std::chrono::duration<double>(3 * 1230 * 8 / rate);
            Testbed bed(link_of(rate, rtt, std::chrono::ceil<Duration>(queue), 0.2));
            const Testbed::Flow& flow = bed.start({.bytes = 2000});
            bed.run(20s);
            bed.measure(60s);
            EXPECT_GE(bed.goodput(flow), 0.45 * rate) << rate << " " << rtt.count();
            overflow += bed.overflow();
            ++links;
        }
    }
    EXPECT_LE(overflow / links, 0.05);
}

TEST(OneFlow, FollowsACapacityThatChanges) {
    const auto change = [](Time at, double rate) {
        const Impairments link = link_of(rate, 100ms, 300ms);
        return RateChange{at, link.rate, link.queue};
    };
    // The change may meet the controller at any point of its cycle.
    for (Duration late = 0ms; late < 2s; late += 250ms) {
        Testbed bed(link_of(1 * mbit, 100ms, 300ms));
        bed.net.set_capacity(
            1, {.changes = {change(20s + late, 2.5 * mbit), change(40s + late, 0.6 * mbit),
                            change(60s + late, 1 * mbit)}});
        const Testbed::Flow& flow = bed.start({.bytes = 1150});
        bed.run(20s + late);
        for (const double rate : {2.5 * mbit, 0.6 * mbit, 1 * mbit}) {
            bed.run(2s);
            bed.measure(1s);
            EXPECT_LE(bed.queue(1), rate < 1 * mbit ? 100ms : 300ms);
            EXPECT_GE(bed.goodput(flow), rate < 1 * mbit ? 0 : 0.85 * rate);
            bed.measure(17s);
            EXPECT_GE(bed.goodput(flow), 0.85 * rate);
            EXPECT_LE(bed.overflow(), 0.03);
        }
    }
}

TEST(OneFlow, RecoversFromALinkThatNarrowsAHundredfold) {
    Testbed bed(link_of(10 * mbit, 30ms, 100ms));
    bed.net.set_capacity(1, {.changes = {{5s, 64'000, 16'000}, {45s, 10'000'000, 125'000}}});
    const Testbed::Flow& flow = bed.start({.bytes = 1100});
    bed.run(15s);
    bed.measure(30s);
    EXPECT_GE(bed.goodput(flow), 50 * kbit);
    EXPECT_LE(bed.queue(0.99), 500ms);
    EXPECT_LE(bed.overflow(), 0.03);
    bed.run(3s);
    bed.measure(2s);
    EXPECT_GE(bed.goodput(flow), 8.5 * mbit);
}

TEST(OneFlow, IsNotMisledByWhatAWiderOrNoisierLinkTaughtIt) {
    for (const Duration rtt : {0ms, 40ms, 100ms}) {
        for (const double loss : {0.0, 0.6}) {
            for (const Duration queue : {250ms, 1000ms}) {
                Testbed bed({.loss = loss, .delay = rtt / 2});
                Testbed::Connection& connection = bed.connect();
                Testbed::Flow& bursts = bed.start(connection, {.bytes = 8000, .per_second = 5});
                bed.run(5s);
                bursts.stopped = true;
                bed.change({.delay = rtt / 2}, {.delay = rtt / 2});
                bed.run(500ms);
                bed.change(link_of(400 * kbit, rtt, queue), {.delay = rtt / 2});
                const Testbed::Flow& flood = bed.start(connection, {.bytes = 2000, .channel = 1});
                bed.run(10s);
                bed.measure(10s);
                EXPECT_GE(bed.goodput(flood), 280 * kbit) << rtt.count() << ' ' << loss;
                EXPECT_LE(bed.overflow(), 0.03);
            }
        }
    }
}

TEST(OneFlow, SettlesOnARouteThatHasBecomeLonger) {
    Testbed bed(link_of(4 * mbit, 30ms, 300ms));
    const Testbed::Flow& flow = bed.start();
    bed.run(5s);
    bed.change(link_of(4 * mbit, 120ms, 300ms), link_of(4 * mbit, 120ms, 300ms));
    bed.measure(15s);
    EXPECT_GE(bed.goodput(flow), 2.6 * mbit);
    bed.measure(10s);
    EXPECT_GE(bed.goodput(flow), 3.5 * mbit);
    EXPECT_LE(bed.queue(), 15ms);
}

TEST(OneFlow, NeedsNoPromptLoop) {
    for (const Duration tick : {10ms, 33ms}) {
        SimNet net(1, link_of(10 * mbit, 30ms, 100ms));
        Testbed::Connection connection(net, 1, {});
        const std::vector<std::byte> message(4000);
        std::size_t received = 0;
        connection.receiver.on_message([&](const Message&) { received += net.now() > 5s ? 1 : 0; });
        for (; net.now() < 15s; net.advance(100us)) {
            if (net.now() % tick == 0s) {
                while (connection.sender.send(Class::ReliableOrdered, message)) {
                }
                connection.sender.step();
            }
            if (net.now() % (tick + 300us) == 0s) {
                connection.receiver.step();
            }
        }
        EXPECT_GE(8.0 * 4000 * static_cast<double>(received) / 10, (tick > 10ms ? 6 : 8) * mbit);
        EXPECT_LE(net.stats().lost, net.stats().datagrams / 15);
    }
}

TEST(OneFlow, ReachesTenGigabits) {
    EXPECT_GE(bulk(link_of(10'000 * mbit, 1ms, 50ms), 60ms, 60ms).goodput, 8500 * mbit);
}

TEST(OneFlow, DoesNotFloodAReceiverWithTheStockSocketBuffer) {
    Testbed bed({.delay = 5ms});
    Testbed::Connection& connection = bed.connect();
    bed.net.set_receive_queue(connection.to, 184);
    const Testbed::Flow& flow = bed.start(connection);
    bed.run(100ms);
    bed.measure(50ms);
    EXPECT_GE(bed.goodput(flow), 500 * mbit);
    EXPECT_LE(bed.overflow(), 0.03);
}

TEST(OneFlow, CollapsesOnNoLinkOfTheSweep) {
    for (std::uint64_t seed = 1; seed <= seeds(150); ++seed) {
        const Cell cell(seed, 30'000);
        // Such jitter bunches the acks, and the bursts that follow overflow a short queue.
        const bool bunches = cell.link.keep_order && 4 * cell.link.jitter >= cell.rtt;
        EXPECT_GE(cell.run().use, bunches ? 0.33 : 0.4) << cell.describe();
    }
}

} // namespace
} // namespace taut::test
