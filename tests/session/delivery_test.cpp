#include <algorithm>

#include "node/session_driver.h"
#include "support/pair.h"

namespace taut::test {
namespace {

constexpr std::size_t mebibyte = 1 << 20;

Impairments hostile(double loss) {
    return {
        .loss = loss, .delay = 10ms, .jitter = 8ms, .dup = 0.05, .corrupt = 0.03, .reorder = 0.05};
}

TEST(Delivery, EachClassKeepsItsPromiseOnAHostileLink) {
    for (const double loss : {0.0, 0.05, 0.2, 0.5}) {
        for (std::uint64_t seed = 1; seed <= seeds(50); ++seed) {
            SCOPED_TRACE(testing::Message() << "loss " << loss << ", seed " << seed);
            Pair pair(hostile(loss), {}, seed);
            for (unsigned i = 0; i < 300; ++i) {
                End& end = i % 2 == 0 ? pair.a : pair.b;
                ASSERT_TRUE(end.send(all_classes[i % 3], 4 + i * 37 % 2000, {.channel = i % 5}));
                pair.run(1ms);
            }
            ASSERT_TRUE(pair.settle());
            EXPECT_EQ(pair.a.count(Outcome::Delivered) + pair.b.count(Outcome::Delivered), 200U);
        }
    }
}

TEST(Delivery, UnreliableMessagesAreNotResent) {
    Pair pair({.loss = 0.2, .delay = 5ms, .dup = 0.5});
    for (int i = 0; i < 2000; ++i) {
        ASSERT_TRUE(pair.a.send(Class::Unreliable, 700));
        pair.run(1ms);
    }
    pair.run(2s);
    EXPECT_NEAR(static_cast<double>(pair.a.delivered()), 1600, 90);
    EXPECT_EQ(pair.a->stats().retransmits, 0U);
    EXPECT_NEAR(pair.a->stats().loss, 0.2, 0.06);
}

TEST(Delivery, ALossHoldsUpOnlyLaterOrderedMessagesOfItsChannel) {
    Pair pair;
    pair.warm_up();
    pair.drop_next(1);
    const std::size_t lost = pair.a.sent.size();
    pair.a.send(Class::ReliableOrdered);
    pair.run(1ms);
    pair.a.send(Class::ReliableOrdered);
    pair.a.send(Class::ReliableUnordered);
    pair.a.send(Class::Unreliable);
    for (unsigned channel = 1; channel < channel_count; ++channel) {
        pair.a.send(Class::ReliableOrdered, 16, {.channel = channel});
    }
    ASSERT_TRUE(pair.settle());
    EXPECT_EQ(pair.a.sent[lost + 1].delivered_at, pair.a.sent[lost].delivered_at);
    for (std::size_t i = lost + 2; i < pair.a.sent.size(); ++i) {
        EXPECT_EQ(pair.a.sent[i].delivered_at, pair.a.sent[i].at + 15ms);
    }
}

TEST(Delivery, EmptyMessagesAreValid) {
    Pair pair;
    std::vector<Class> received;
    pair.a->on_outcome(nullptr);
    pair.b->on_message([&](Class cls, ByteSpan payload) {
        EXPECT_TRUE(payload.empty());
        received.push_back(cls);
    });
    for (const Class cls : all_classes) {
        ASSERT_TRUE(pair.a->send(cls, {}));
    }
    pair.run(1s);
    EXPECT_TRUE(std::ranges::is_permutation(received, all_classes));
}

TEST(Delivery, WorksWithAPlainLoopOfAdvanceTickAndPoll) {
    for (const Duration step : {Duration(100us), Duration(1ms), Duration(10ms)}) {
        Pair pair;
        for (int i = 0; i < 50; ++i) {
            pair.a.send(Class::ReliableOrdered);
            for (Duration spent{}; spent < 100ms; spent += step) {
                pair.net.advance(step);
                pair.a->tick();
                pair.b->tick();
                pair.a->poll();
                pair.b->poll();
            }
        }
        EXPECT_EQ(pair.a.count(Outcome::Delivered), 50U);
        EXPECT_EQ(pair.a->stats().retransmits, 0U);
    }
}

TEST(Delivery, SmallMessagesShareAPacket) {
    Pair pair;
    pair.warm_up();
    const std::uint64_t before = pair.a->stats().packets_sent;
    pair.a.send_all(100, Class::ReliableOrdered, 10);
    ASSERT_TRUE(pair.settle());
    EXPECT_EQ(pair.a->stats().packets_sent - before, 1U);
}

TEST(Fragments, TheLargestMessageArrivesInEveryClassWhateverTheWindow) {
    for (const Class cls : all_classes) {
        for (const std::size_t window : {1, 64, 4096}) {
            const double loss = cls == Class::Unreliable ? 0 : 0.1;
            Pair pair({.loss = loss, .delay = 2ms, .jitter = 1ms}, {.window_pkts = window});
            EXPECT_EQ(pair.a.send(cls, mebibyte + 1).status, SendStatus::TooLarge);
            ASSERT_TRUE(pair.a.send(cls, mebibyte));
            EXPECT_TRUE(pair.run_until([&] { return pair.a.delivered() == 1; }));
        }
    }
}

TEST(Fragments, EverySizeArrivesWithinTheSmallerDatagramLimit) {
    for (const std::size_t limit : {128, 300, 9000}) {
        Pair pair(hostile(0.1), {.redundancy = 1, .max_datagram = 9000});
        pair.b.config.max_datagram = limit;
        pair.b.restart();
        std::size_t longest = 0;
        pair.net.tap(
            [&](const DatagramEvent& seen) { longest = std::max(longest, seen.bytes.size()); });
        for (std::size_t size = 4; size < 400; ++size) {
            const auto channel = static_cast<unsigned>(size % channel_count);
            ASSERT_TRUE(pair.a.send(Class::ReliableOrdered, size, {.channel = channel}));
            ASSERT_TRUE(pair.b.send(Class::ReliableUnordered, size * 30, {.channel = channel}));
        }
        ASSERT_TRUE(pair.settle());
        EXPECT_EQ(pair.a.count(Outcome::Delivered) + pair.b.count(Outcome::Delivered), 2 * 396U);
        EXPECT_EQ(longest, limit);
    }
}

TEST(Fragments, APeerWithALowerLimitGivesAnOutcome) {
    Pair pair;
    pair.b.config.max_message = 100;
    pair.b.restart();
    for (const std::size_t size : {100, 101, 50'000, 99}) {
        ASSERT_TRUE(pair.a.send(Class::ReliableOrdered, size));
    }
    ASSERT_TRUE(pair.settle(1s));
    EXPECT_EQ(pair.b.arrivals, (std::vector<std::size_t>{0, 3}));
    EXPECT_EQ(pair.a.count(Outcome::Dropped), 2U);
}

TEST(Fragments, IncompleteUnreliableMessagesAreForgotten) {
    Pair pair({.loss = 0.1, .delay = 1ms}, {.max_message = 100'000, .receive_buffer = 200'000});
    std::uint64_t most = 0;
    pair.a.send_all(100, Class::Unreliable, 100'000);
    pair.run_until(
        [&] {
            most = std::max(most, pair.b->stats().receive_buffered);
            return false;
        },
        60s);
    EXPECT_GT(most, 100'000U);
    EXPECT_LE(most, 300'064U);
    EXPECT_EQ(pair.b->stats().receive_buffered, 0U);
}

TEST(Counters, ABurstOfTinyMessagesWithLostAcksArrivesOnceAcrossEveryBoundary) {
    for (const int bits : {0, 7, 14, 16, 21, 28, 31, 32, 56}) {
        SCOPED_TRACE(bits);
        const std::uint32_t total = bits == 0 || bits == 32 ? 200'000 : 20'000;
        SimNet net(bits, {.loss = 0.05, .delay = 5ms, .jitter = 1ms});
        net.set_link({2, 2}, {1, 1}, {.loss = 0.5, .delay = 5ms});
        net.advance(std::chrono::microseconds(UINT32_MAX) - 2ms); // The handshake's clock wraps.
        detail::Settings settings({}, net.endpoint({1, 1}));
        settings.first_number = bits == 0 ? 0 : (std::uint64_t{1} << bits) - 20;
        detail::SessionDriver a(net.endpoint({1, 1}), {2, 2}, settings);
        detail::SessionDriver b(net.endpoint({2, 2}), {1, 1}, settings);

        std::vector<int> arrivals(total);
        std::uint32_t next_ordered = 0;
        b.set_message_handler([&](const Message& message) {
            const std::uint32_t index = wire::Reader(message.payload).u32();
            ++arrivals.at(index);
            if (message.cls == Class::ReliableOrdered) {
                EXPECT_EQ(index, 2 * next_ordered++);
            }
        });
        std::uint32_t sent = 0;
        for (int step = 0; step < 60'000 && a.engine.peer().stats().messages_delivered < total;
             ++step) {
            while (sent < total &&
                   a.engine.peer().send(all_classes[2 - sent % 2],
                                        std::as_bytes(std::span(&sent, 1)), {}, detail::never)) {
                ++sent;
            }
            net.advance(1ms);
            a.drive(detail::Driver::Work::Step);
            b.drive(detail::Driver::Work::Step);
        }
        EXPECT_EQ(std::ranges::count(arrivals, 1), total);
        EXPECT_EQ(a.engine.peer().stats().messages_delivered, total);
        EXPECT_LT(a.engine.stats(net.now()).srtt, 20ms);
    }
}

TEST(FlowControl, APausedReceiverStaysFlatAndResumesThroughLoss) {
    for (const Class cls : {Class::ReliableUnordered, Class::ReliableOrdered}) {
        Pair pair({.delay = 15ms}, {.send_buffer = 100'000, .receive_buffer = 50'000});
        pair.a.send_all(5000, cls, 500);
        pair.run(200ms);
        pair.b->pause();
        pair.run(5s);
        const std::size_t delivered = pair.a.delivered();
        const std::uint64_t buffered = pair.b->stats().receive_buffered;
        pair.run(60s);
        EXPECT_EQ(pair.a.count(Outcome::Delivered), delivered);
        EXPECT_EQ(pair.b->stats().receive_buffered, buffered);
        EXPECT_LE(buffered, 50'000U);
        EXPECT_LE(pair.a->stats().send_buffered, 100'000U);
        EXPECT_EQ(pair.a.send(cls, 50'000).status, SendStatus::WouldBlock);

        pair.net.set_link(pair.b.address, pair.a.address, {.loss = 1});
        pair.b->resume();
        pair.run(200ms);
        const std::size_t from_the_buffer = pair.a.delivered();
        EXPECT_GT(from_the_buffer, delivered);
        pair.net.reset_link(pair.b.address, pair.a.address);
        EXPECT_TRUE(pair.run_until([&] { return pair.a.delivered() > from_the_buffer; }, 800ms));
        ASSERT_TRUE(pair.settle());
        EXPECT_EQ(pair.a.count(Outcome::Delivered), 5000U);
    }
}

TEST(FlowControl, TinyBuffersStillPassEveryMessage) {
    Pair pair(hostile(0.2), {.send_buffer = 1, .receive_buffer = 1});
    pair.a.send_all(30, Class::ReliableOrdered, 5000);
    pair.b.send_all(30, Class::ReliableUnordered, 50);
    ASSERT_TRUE(pair.settle());
    EXPECT_EQ(pair.a.delivered() + pair.b.delivered(), 60U);
}

TEST(FlowControl, TheWindowLimitsPacketsInFlightAndAHoleDoesNotStallIt) {
    Pair pair({.delay = 15ms}, {.window_pkts = 8});
    pair.warm_up();
    std::vector<event::PacketSent> packets;
    collect(*pair.a.session, packets);
    pair.drop_next(1);
    pair.a.send_all(80, Class::ReliableOrdered, 1000);
    EXPECT_TRUE(pair.settle(11 * 31ms));
    EXPECT_EQ(std::ranges::max(packets, {}, &event::PacketSent::in_flight).in_flight, 8U);
}

TEST(FlowControl, TheRateCapHolds) {
    Pair pair({.delay = 5ms}, {.window_pkts = 1024, .max_rate = 8'000'000});
    pair.a.send_all(100, Class::ReliableOrdered, 60'000);
    pair.run(5s);
    EXPECT_NEAR(static_cast<double>(pair.a->stats().bytes_sent), 5e6, 0.03e6);
}

TEST(FlowControl, ALargeWindowIsPacedPastAShallowQueue) {
    Pair pair({.delay = 15ms, .rate = 500'000'000, .queue = 128 * 1024}, fixed_window(1024));
    pair.a.send_all(10'000, Class::ReliableOrdered, 1000);
    EXPECT_TRUE(pair.settle(450ms));
    EXPECT_EQ(pair.net.stats().lost, 0U);
}

} // namespace
} // namespace taut::test
