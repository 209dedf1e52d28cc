// The longest datagram follows the path, with no ICMP, and a wide path pays nothing for that.

#include "narrow/crowd.h"

namespace taut::test {
namespace {

constexpr std::size_t ip_and_udp = 28;

Impairments with_mtu(Impairments link, std::size_t ip_mtu) {
    link.mtu = ip_mtu - ip_and_udp;
    return link;
}

/// The share of a link of `rate` that a flat-out flow gets as payload, over `length`.
double share_of(Pair& pair, std::uint64_t rate, Duration length) {
    constexpr std::size_t size = 8000;
    const std::size_t before = pair.a.delivered();
    pair.run(length);
    const auto bits = static_cast<double>(8 * size * (pair.a.delivered() - before));
    return bits / static_cast<double>(rate) / std::chrono::duration<double>(length).count();
}

void send_flat_out(Pair& pair) {
    pair.a.send_all(SIZE_MAX, Class::ReliableOrdered, 8000);
}

void expect_size_near(Pair& pair, std::size_t ip_mtu) {
    EXPECT_LE(pair.a->stats().max_datagram, ip_mtu - ip_and_udp);
    EXPECT_GE(pair.a->stats().max_datagram, ip_mtu - ip_and_udp - 8);
}

TEST(Size, TheFirstLargeMessageArrivesSoon) {
    for (const std::size_t mtu : {576, 600, 900, 1152, 1227}) {
        for (const std::size_t size : {600, 1100, 1300, 30'000}) {
            for (const Duration delay : {0ms, 15ms, 50ms}) {
                Pair pair(with_mtu(narrow(10'000'000, delay), mtu));
                ASSERT_TRUE(pair.a.send(Class::ReliableOrdered, size));
                ASSERT_TRUE(pair.b.send(Class::ReliableUnordered, size));
                EXPECT_TRUE(pair.settle(2s)) << size << " B at " << mtu << ", " << delay.count();
                EXPECT_EQ(pair.a.delivered() + pair.b.delivered(), 2U);
            }
        }
    }
}

TEST(Size, ItIsFoundThroughLossAndWithRepair) {
    for (std::uint64_t seed = 1; seed <= seeds(200); ++seed) {
        Impairments link = with_mtu({.loss = 0.2, .delay = 15ms}, seed % 2 == 0 ? 576 : 1152);
        link.jitter = seed % 3 == 0 ? 10ms : 0ms;
        Pair pair(link, {.redundancy = seed % 4 < 2 ? 0.0 : 2.0}, seed);
        pair.a.send_all(30, Class::ReliableOrdered, 1120);
        EXPECT_TRUE(pair.run_until([&] { return pair.a.delivered() > 0; }, 2s)) << seed;
        EXPECT_TRUE(pair.settle(10s)) << seed;
    }
}

TEST(Size, AFlowThenFillsTheLink) {
    for (const std::size_t mtu : {576, 800, 1152}) {
        for (const std::uint64_t rate : {256'000, 4'000'000}) {
            Pair pair(with_mtu(narrow(rate), mtu));
            send_flat_out(pair);
            pair.run(5s);
            EXPECT_GE(share_of(pair, rate, rate < 1'000'000 ? 40s : 5s), 0.85)
                << mtu << ' ' << rate;
            expect_size_near(pair, mtu);
        }
    }
}

TEST(Size, FollowsAPathThatNarrowsAndWidens) {
    constexpr std::uint64_t rate = 2'000'000;
    Pair pair(narrow(rate));
    std::vector<event::SizeChanged> changes;
    collect(*pair.a.session, changes);
    send_flat_out(pair);
    pair.run(3s);
    EXPECT_TRUE(changes.empty());
    for (const std::size_t mtu : {1000, 576, 900, 1228}) {
        pair.net.set_default(with_mtu(narrow(rate), mtu));
        pair.run(5s);
        expect_size_near(pair, mtu);
        EXPECT_GE(share_of(pair, rate, 4s), 0.85) << mtu;
        ASSERT_FALSE(changes.empty());
        EXPECT_EQ(changes.back().max_datagram, pair.a->stats().max_datagram);
    }
    EXPECT_EQ(changes.front().before, 1200U);
}

TEST(Size, AJumboSettingComesDownToThePath) {
    for (const std::size_t most : {9000, 65'507}) {
        Pair pair(with_mtu(narrow(10'000'000), 1500), {.max_datagram = most});
        send_flat_out(pair);
        pair.run(3s);
        expect_size_near(pair, 1500);
    }
}

TEST(Size, WholeMessagesUnderWayStillArriveWhenItFalls) {
    for (const Congestion congestion : {Congestion::Adaptive, Congestion::Fixed}) {
        Pair pair({.delay = 15ms},
                  {.window_pkts = 64, .receive_buffer = 20'000, .congestion = congestion});
        pair.warm_up();
        for (std::size_t i = 0; i < 600; ++i) {
            if (i == 300) {
                pair.net.set_default(with_mtu({.loss = 0.05, .delay = 15ms}, 576));
            }
            SendOptions options{.channel = i % 3 == 0 ? 1U : 0U};
            options.ttl = i % 5 == 0 ? std::optional(60s) : std::nullopt;
            options.key = i % 7 == 0 ? std::optional(i) : std::nullopt;
            ASSERT_TRUE(pair.a.send(all_classes[1 + i % 2], 4 + i * 37 % 1100, options));
            pair.run(2ms);
        }
        ASSERT_TRUE(pair.settle(20s));
        EXPECT_EQ(pair.a.count(Outcome::Delivered), pair.a.sent.size());
    }
}

TEST(Size, ItIsFoundBehindALongFlightOfShortPackets) {
    for (const Congestion congestion : {Congestion::Adaptive, Congestion::Fixed}) {
        Pair pair({.delay = 15ms}, {.window_pkts = 256, .congestion = congestion});
        pair.warm_up();
        pair.cut();
        for (int i = 0; i < 200; ++i) {
            ASSERT_TRUE(pair.a.send(Class::ReliableOrdered, 20));
            pair.run(100us);
        }
        pair.a.send_all(200, Class::ReliableOrdered, 1000);
        pair.run(1s);
        pair.net.set_default(with_mtu({.delay = 15ms}, 576));
        pair.net.heal();
        const std::size_t before = pair.a.delivered();
        EXPECT_TRUE(pair.run_until([&] { return pair.a.delivered() > before; }, 1500ms));
        EXPECT_TRUE(pair.settle(20s));
    }
}

TEST(Size, UnreliableMessagesFindItToo) {
    for (const std::optional<std::uint64_t> cap : {std::optional<std::uint64_t>(), {200'000}}) {
        Pair pair(with_mtu({.delay = 15ms}, 576), {.max_rate = cap});
        for (int i = 0; i < 100; ++i) {
            ASSERT_TRUE(pair.a.send(Class::Unreliable, 1000));
            pair.run(100ms);
        }
        EXPECT_GE(pair.a.delivered(), 92U);
    }
}

TEST(Size, NoiseFadesAndOutagesDoNotShrinkIt) {
    for (std::uint64_t seed = 1; seed <= seeds(60); ++seed) {
        const Duration fade = std::array{0ms, 20ms, 200ms}[seed % 3];
        Pair pair({.loss = 0.2, .delay = 15ms, .fade = fade}, {}, seed);
        std::vector<event::SizeChanged> changes;
        collect(*pair.a.session, changes);
        for (std::size_t i = 0; i < 300; ++i) {
            ASSERT_TRUE(pair.a.send(Class::ReliableUnordered, i % 2 == 0 ? 1100 : 20));
            ASSERT_TRUE(i % 100 != 0 || pair.a.send(Class::ReliableUnordered, 50'000));
            i == 150 ? pair.cut() : pair.net.heal();
            pair.run(i == 150 ? 3s : seed % 2 == 0 ? 5ms : 100ms);
        }
        ASSERT_TRUE(pair.settle());
        EXPECT_TRUE(changes.empty()) << seed;
    }
}

TEST(Size, AWidePathPaysNothing) {
    Pair pair;
    std::size_t long_packets = 0;
    pair.net.tap([&](const DatagramEvent& event) {
        long_packets += event.fate == Fate::Arrived && event.bytes.size() > 200 ? 1 : 0;
    });
    ASSERT_TRUE(pair.a.send(Class::ReliableOrdered, 1050));
    pair.run(60s);
    EXPECT_EQ(pair.a.sent[0].delivered_at, 45ms);
    EXPECT_EQ(long_packets, 1U);
}

TEST(Size, APathBelowTheSafeSizeWorksToo) {
    for (const std::size_t mtu : {200, 400}) {
        Pair pair(with_mtu({.delay = 15ms}, mtu));
        ASSERT_TRUE(pair.a.send(Class::ReliableOrdered, 20'000));
        EXPECT_TRUE(pair.settle(3s)) << mtu;
        EXPECT_EQ(pair.a.delivered(), 1U);
    }
}

TEST(Size, MembershipAndItsTablesCrossANarrowPath) {
    const std::string metadata(max_metadata_size, 'm');
    for (const std::size_t mtu : {576, 1152}) {
        Crowd crowd(8, {.metadata = metadata}, 1, with_mtu({.loss = 0.02, .delay = 15ms}, mtu));
        crowd[3].set_metadata(metadata);
        crowd[5].broadcast(Class::ReliableOrdered, std::vector<std::byte>(10'000));
        crowd.run(2s);
        EXPECT_EQ(crowd.received[5], 70'000U);
        for (std::size_t i = 0; i < crowd.size(); ++i) {
            EXPECT_EQ(crowd[i].member("0").value().metadata, metadata);
            EXPECT_EQ(crowd[i].member("3").value().metadata, metadata);
        }
        EXPECT_EQ(crowd.suspicions, 0U);
    }
}

} // namespace
} // namespace taut::test
