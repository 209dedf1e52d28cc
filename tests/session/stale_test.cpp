// Nothing is handed over after its ttl, or after a newer message with its key.

#include <map>

#include "support/pair.h"
#include "support/wrapper.h"

namespace taut::test {
namespace {

/// How long after its `ttl` the latest of a's messages was handed over.
Duration worst_lateness(const Pair& pair, Duration ttl) {
    Duration worst = Duration::min();
    for (const End::Sent& message : pair.a.sent) {
        if (message.delivered_at) {
            worst = std::max(worst, *message.delivered_at - message.at - ttl);
        }
    }
    return worst;
}

void send_for(Pair& pair, Duration duration, Class cls, std::size_t size, Duration ttl) {
    for (Duration passed{}; passed < duration; passed += 20ms) {
        ASSERT_TRUE(pair.a.send(cls, size, {.ttl = ttl}));
        pair.run(20ms);
    }
}

TEST(Ttl, ACommandThatWaitedBehindAHoleThroughAnOutageIsDropped) {
    for (std::uint64_t seed = 1; seed <= seeds(200); ++seed) {
        const Config config{.redundancy = seed % 4 == 0 ? 2.0 : 0.0};
        Pair pair({.loss = 0.1, .delay = 20ms, .jitter = 5ms}, config, seed);
        const std::size_t size = seed % 5 == 0 ? 3000 : 32;
        send_for(pair, 1s, Class::ReliableOrdered, size, 200ms);
        pair.cut();
        send_for(pair, 10s, Class::ReliableOrdered, size, 200ms);
        pair.net.heal();
        send_for(pair, 1s, Class::ReliableOrdered, size, 200ms);
        ASSERT_TRUE(pair.settle());
        ASSERT_LE(worst_lateness(pair, 200ms), 25ms + 1ms) << "seed " << seed;
        ASSERT_GT(pair.a.count(Outcome::Delivered), 50U) << "seed " << seed;
        ASSERT_EQ(pair.a.count(Outcome::Unknown), 0U);
    }
}

class TtlInEveryClass : public testing::TestWithParam<std::tuple<Class, std::size_t>> {
protected:
    void send_one_to_keep_and_one_to_expire(Pair& pair) {
        const auto [cls, size] = GetParam();
        ASSERT_TRUE(pair.a.send(cls, size, {.ttl = 200ms}));
        ASSERT_TRUE(pair.a.send(cls, size, {.ttl = 60s}));
    }

    static void expect_only_the_one_to_keep(Pair& pair) {
        pair.net.heal();
        pair.run(2s);
        const std::size_t count = pair.a.sent.size();
        EXPECT_FALSE(pair.a.sent[count - 2].delivered_at);
        EXPECT_TRUE(pair.a.sent[count - 1].delivered_at);
        EXPECT_TRUE(pair.a.settled());
        EXPECT_EQ(pair.b->stats().messages_stale, 1U);
    }
};

TEST_P(TtlInEveryClass, RunsOutWhileTheReceiverIsPausedAndCutOff) {
    Pair pair;
    pair.warm_up();
    pair.b->pause();
    send_one_to_keep_and_one_to_expire(pair);
    pair.run(50ms);
    pair.cut();
    pair.run(1s);
    pair.b->resume();
    pair.run(10ms);
    expect_only_the_one_to_keep(pair);
}

TEST_P(TtlInEveryClass, RunsOutWhileTheDatagramLiesUnread) {
    Pair pair;
    pair.warm_up();
    send_one_to_keep_and_one_to_expire(pair);
    pair.a->flush();
    pair.net.advance(5s);
    pair.b->step();
    expect_only_the_one_to_keep(pair);
}

TEST_P(TtlInEveryClass, HoldsForAReceiverThatIsAlwaysSlowToRead) {
    const auto [cls, size] = GetParam();
    for (const int reads_every : {25, 100}) {
        Pair pair({.delay = 20ms});
        for (int turn = 1; turn <= 500; ++turn) {
            ASSERT_TRUE(pair.a.send(cls, size, {.ttl = 200ms}));
            pair.net.run_for({pair.a.session.get()}, 20ms);
            if (turn % reads_every == 0) {
                pair.b->step();
            }
        }
        EXPECT_LE(worst_lateness(pair, 200ms), 20ms + 1ms);
        EXPECT_GT(pair.b->stats().messages_stale + pair.a->stats().messages_dropped, 0U);
    }
}

TEST_P(TtlInEveryClass, RunsOutOnTheWay) {
    Pair pair;
    pair.warm_up();
    pair.net.set_link(pair.a.address, pair.b.address, {.delay = 300ms});
    send_one_to_keep_and_one_to_expire(pair);
    pair.run(310ms);
    expect_only_the_one_to_keep(pair);
}

TEST_P(TtlInEveryClass, NeverDropsAMessageThatIsInTime) {
    const auto [cls, size] = GetParam();
    for (const auto& [there, back] : {std::pair(90ms, 1ms), {1ms, 90ms}, {0ms, 0ms}}) {
        Pair pair({.delay = back}, fixed_window(64)); // No message may wait for the window to grow.
        pair.net.set_link(pair.a.address, pair.b.address, {.delay = there});
        pair.warm_up();
        const std::size_t before = pair.a.delivered();
        send_for(pair, 1s, cls, size, there + 1us);
        pair.run(1s);
        EXPECT_EQ(pair.a.delivered() - before, 50U) << there.count();
    }
}

INSTANTIATE_TEST_SUITE_P(WholeAndFragmented, TtlInEveryClass,
                         testing::Combine(testing::ValuesIn(all_classes),
                                          testing::Values(16, 1110, 5000)));

/// A clock with its own origin and its own pace.
class OwnClock final : public Wrapper {
public:
    using Wrapper::Wrapper;
    Time now() const override { return offset + Wrapper::now() * (10'000 + fast_by) / 10'000; }

    Duration offset{};
    int fast_by = 0; ///< In parts of 10,000.
};

struct TwoClocks {
    TwoClocks(Duration offset, int fast_by) {
        receiver_clock.offset = offset;
        receiver_clock.fast_by = fast_by;
        receiver.emplace(receiver_clock, Endpoint{1, 1});
        receiver->on_message([this](const Message&) { ++delivered; });
    }

    /// Gives how many of ten messages with a `ttl` of 50 ms were handed over after such a trip.
    int delivered_after(Duration trip) {
        delivered = 0;
        for (int i = 0; i < 10; ++i) {
            sender.send(Class::Unreliable, {}, {.ttl = 50ms});
            sender.step();
            net.advance(trip);
            exchange();
        }
        return delivered;
    }

    void exchange() {
        for (int i = 0; i < 4; ++i) {
            receiver->step();
            sender.step();
        }
    }

    SimNet net{1};
    OwnClock receiver_clock{net.endpoint({2, 2})};
    Session sender{net.endpoint({1, 1}), {2, 2}};
    std::optional<Session> receiver;
    int delivered = 0;
};

TEST(Ttl, NeedsNoAgreementBetweenTheClocks) {
    for (const auto& [offset, fast_by] : {std::pair<Duration, int>(-1000h, 4), {400'000h, -4}}) {
        TwoClocks clocks(offset, fast_by);
        ASSERT_EQ(clocks.delivered_after(0ms), 10);
        clocks.net.advance(48h);
        EXPECT_EQ(clocks.delivered_after(0ms), 10);
        EXPECT_EQ(clocks.delivered_after(49ms), 10);
        EXPECT_EQ(clocks.delivered_after(53ms), 0);
    }
}

TEST(Ttl, RecoversFromAJumpOfEitherClock) {
    TwoClocks clocks(0s, 0);
    ASSERT_EQ(clocks.delivered_after(0ms), 10);
    clocks.receiver_clock.offset = 1h;
    EXPECT_GE(clocks.delivered_after(0ms), 9);
    EXPECT_EQ(clocks.delivered_after(53ms), 0);
}

TEST(Ttl, RunsOutBehindASlowHandler) {
    TwoClocks clocks(0s, 0);
    ASSERT_EQ(clocks.delivered_after(0ms), 10);
    int handled = 0;
    clocks.receiver->on_message([&](const Message&) {
        ++handled;
        clocks.receiver_clock.offset += 4ms;
    });
    for (int i = 0; i < 20; ++i) {
        clocks.sender.send(Class::ReliableOrdered, {}, {.ttl = 30ms});
    }
    clocks.exchange();
    clocks.exchange();
    EXPECT_EQ(handled, 8);
    EXPECT_EQ(clocks.sender.stats().messages_dropped, 12U);
}

TEST(Ttl, MessagesSentTogetherShareTheBytesOfTheirDeadline) {
    const auto bytes_for = [](const SendOptions& options) {
        Pair pair;
        pair.a.send_all(5000, Class::ReliableOrdered, 32, options);
        EXPECT_TRUE(pair.settle());
        return static_cast<double>(pair.a->stats().bytes_sent);
    };
    EXPECT_LT(bytes_for({.ttl = 10s}), 1.02 * bytes_for({}));
}

/// Sends 3,000 values over `keys` keys, and gives how many arrived after a newer one.
std::size_t overtaken(Pair& pair, const std::function<Class(std::size_t)>& class_of,
                      std::size_t size, std::uint64_t keys) {
    for (std::size_t i = 0; i < 3000; ++i) {
        EXPECT_TRUE(pair.a.send(class_of(i), size, {.key = ~(i % keys)}));
        pair.run(5ms);
    }
    EXPECT_TRUE(pair.settle());
    std::map<std::uint64_t, std::size_t> newest;
    std::size_t count = 0;
    for (const std::size_t index : pair.b.arrivals) {
        count += index < newest[index % keys] ? 1 : 0;
        newest[index % keys] = std::max(newest[index % keys], index);
    }
    EXPECT_GT(pair.b.arrivals.size(), 1000U);
    return count;
}

TEST(Key, NoValueArrivesAfterANewerOne) {
    const std::vector<std::function<Class(std::size_t)>> mixes{
        [](std::size_t) { return Class::Unreliable; },
        [](std::size_t) { return Class::ReliableUnordered; },
        [](std::size_t i) { return all_classes[i % 3]; }};
    std::uint64_t seed = 0;
    for (const auto& class_of : mixes) {
        for (const std::size_t size : {16, 2000}) {
            for (const double redundancy : {0, 2}) {
                ++seed;
                Pair pair({.loss = 0.05, .delay = 20ms, .jitter = 15ms, .dup = 0.02},
                          {.redundancy = redundancy}, seed);
                EXPECT_EQ(overtaken(pair, class_of, size, 1 + seed % 2), 0U) << "seed " << seed;
            }
        }
    }
}

TEST(Key, OtherKeysAndChannelsAreNotHeldAgainstAValue) {
    Pair pair({.delay = 20ms, .jitter = 15ms});
    pair.warm_up();
    const std::size_t before = pair.a.delivered();
    for (unsigned i = 0; i < 1600; ++i) {
        ASSERT_TRUE(pair.a.send(all_classes[i % 3], 16, {.channel = i % 16, .key = i / 16}));
        pair.run(1ms);
    }
    pair.run(1s);
    EXPECT_EQ(pair.a.delivered() - before, 1600U);
}

TEST(Key, AValueIsStillStaleOnceItsKeyIsForgotten) {
    // Forgotten for the crowd of other keys, and for a second of quiet.
    for (const auto& [other_keys, delay] : {std::pair(1000U, 500ms), {0U, 5000ms}}) {
        Pair pair({.delay = 1ms}, {.receive_buffer = 4096});
        pair.warm_up();
        pair.net.set_link(pair.a.address, pair.b.address, {.delay = delay});
        ASSERT_TRUE(pair.a.send(Class::Unreliable, 16, {.key = 0}));
        const std::size_t late = pair.a.sent.size() - 1;
        pair.a->flush();
        pair.net.reset_link(pair.a.address, pair.b.address);
        for (std::uint64_t key = 0; key <= other_keys; ++key) {
            ASSERT_TRUE(pair.a.send(Class::Unreliable, 16, {.key = key}));
        }
        pair.run(10s);
        EXPECT_TRUE(pair.a.sent[late + 1].delivered_at);
        EXPECT_FALSE(pair.a.sent[late].delivered_at);
    }
}

TEST(Key, AReliableValueIsStillStaleWhenItsSkipIsLostAndItsKeyForgotten) {
    for (std::size_t size = 1100; size < 1200; ++size) {
        Pair pair({.delay = 1ms});
        pair.warm_up();
        pair.net.set_link(pair.a.address, pair.b.address, {.delay = 1500ms});
        ASSERT_TRUE(pair.a.send(Class::ReliableUnordered, 16, {.key = 7}));
        pair.a->flush();
        pair.net.reset_link(pair.a.address, pair.b.address);
        ASSERT_TRUE(pair.a.send(Class::Unreliable, size, {.key = 7}));
        pair.net.drop_if([](const DatagramId&, ByteSpan bytes) { return bytes.size() < 1000; });
        pair.run(2s);
        pair.net.drop_if({});
        ASSERT_TRUE(pair.settle());
        const std::size_t count = pair.a.sent.size();
        EXPECT_FALSE(pair.a.sent[count - 2].delivered_at && pair.a.sent[count - 1].delivered_at)
            << size;
    }
}

TEST(Close, FromBothSidesLosesNothingThatWaitsForASlowHandler) {
    TwoClocks clocks(0s, 0);
    ASSERT_EQ(clocks.delivered_after(0ms), 10);
    int handled = 0;
    std::optional<int> handled_at_goodbye;
    clocks.receiver->on_message([&](const Message&) {
        ++handled;
        clocks.receiver_clock.offset += 50ms;
        clocks.receiver->close();
    });
    clocks.receiver->on_peer([&](PeerEvent change) {
        EXPECT_EQ(change, PeerEvent::Closed);
        handled_at_goodbye = handled;
    });
    for (int i = 0; i < 1000; ++i) {
        clocks.sender.send(Class::Unreliable, {});
    }
    clocks.sender.close();
    for (int i = 0; i < 1000; ++i) {
        clocks.exchange();
    }
    EXPECT_EQ(handled_at_goodbye, 1000);
    EXPECT_EQ(clocks.sender.state(), SessionState::Closed);
    EXPECT_EQ(clocks.receiver->state(), SessionState::Closed);
}

TEST(Key, ANewLifeStartsAfresh) {
    Pair pair;
    pair.warm_up();
    for (int life = 0; life < 2; ++life) {
        ASSERT_TRUE(pair.a.send(Class::ReliableOrdered, 16, {.key = 1}));
        ASSERT_TRUE(pair.settle());
        EXPECT_EQ(pair.a.sent.back().outcome, Outcome::Delivered);
        pair.a.restart();
    }
}

} // namespace
} // namespace taut::test
