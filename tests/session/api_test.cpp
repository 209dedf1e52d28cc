#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "support/pair.h"
#include "support/wrapper.h"

namespace taut::test {
namespace {

/// A user's transport: it takes one datagram a call, and none while `full`.
class NarrowTransport final : public Wrapper {
public:
    using Wrapper::Wrapper;

    std::size_t send(std::span<const Datagram> batch) override {
        return full ? 0 : Wrapper::send(batch.first(1));
    }
    std::size_t recv(std::span<Datagram> batch) override { return Wrapper::recv(batch.first(1)); }
    std::size_t max_datagram() const override { return 500; }

    bool full = false;
};

TEST(Api, ABadSettingIsNamed) {
    const std::vector<std::pair<Config, std::string>> cases{
        {{.window_pkts = 0}, "window_pkts"},
        {{.rto_floor = -1ms}, "rto_floor"},
        {{.peer_timeout = 0s}, "peer_timeout"},
        {{.redundancy = std::nan("")}, "redundancy"},
        {{.max_message = SIZE_MAX}, "max_message"},
        {{.max_datagram = 127}, "max_datagram"},
        {{.send_buffer = 0}, "send_buffer"},
        {{.receive_buffer = 0}, "receive_buffer"},
        {{.max_rate = 0}, "max_rate"},
        {{.priorities = {8}}, "priorities"}};
    SimNet net(1);
    for (const auto& [config, name] : cases) {
        try {
            const Session session(net.endpoint({1, 1}), {2, 2}, config);
            ADD_FAILURE() << name << " was accepted";
        } catch (const std::invalid_argument& error) {
            EXPECT_NE(std::string(error.what()).find(name), std::string::npos) << error.what();
        }
    }
}

TEST(Api, ATransportHasOneReader) {
    Pair pair;
    EXPECT_THROW(Session(pair.net.endpoint(pair.a.address), {3, 3}), std::logic_error);
    pair.warm_up();
}

TEST(Api, BadOptionsAreRefused) {
    Pair pair;
    EXPECT_EQ(pair.a->send(Class::Unreliable, {}, {.channel = 16}).status, SendStatus::BadOptions);
    EXPECT_EQ(pair.a->send(Class::Unreliable, {}, {.ttl = 0s}).status, SendStatus::BadOptions);
    EXPECT_EQ(pair.a->send(static_cast<Class>(3), {}).status, SendStatus::BadOptions);
    EXPECT_TRUE(pair.a->send(Class::Unreliable, {}, {.ttl = Duration::max()}));
}

TEST(Api, AFullTransportLosesNothingAndIsNotSpunOn) {
    Pair pair;
    pair.a.stop();
    NarrowTransport narrow(pair.net.endpoint(pair.a.address));
    pair.a.session = std::make_unique<Session>(narrow, pair.b.address);
    int received = 0;
    pair.b->on_message([&](const Message&) { ++received; });
    const std::vector<std::byte> payload(2000);
    for (int i = 0; i < 300; ++i) {
        ASSERT_TRUE(pair.a->send(Class::ReliableOrdered, payload));
        narrow.full = i % 50 < 20;
        pair.run(1ms);
        EXPECT_GT(pair.a->next_deadline(), pair.net.now());
    }
    pair.run(5s);
    EXPECT_EQ(received, 300);
    pair.a.stop();
}

TEST(Handlers, NeverNest) {
    Pair pair;
    int depth = 0;
    pair.b.after_message = [&](const Message& message) {
        EXPECT_EQ(++depth, 1);
        EXPECT_TRUE(pair.b.send(message.cls));
        pair.b->poll();
        pair.b->tick();
        pair.b->step();
        pair.b->flush();
        --depth;
    };
    pair.a.send_all(200, Class::ReliableOrdered, 100);
    ASSERT_TRUE(pair.settle());
    EXPECT_EQ(pair.b.delivered(), 200U);
}

TEST(Handlers, AReplacementTakesEffectOnReturn) {
    Pair pair;
    pair.a->on_outcome(nullptr);
    std::string calls;
    pair.b->on_message([&, name = std::string(100, 'a')](const Message&) {
        pair.b->on_message([&](const Message&) { calls += 'b'; });
        calls += name.back();
    });
    pair.a.send_all(3, Class::ReliableOrdered, 4);
    pair.run(1s);
    EXPECT_EQ(calls, "abb");
}

TEST(Handlers, AnExceptionPropagatesAndLosesNothing) {
    for (const Class cls : all_classes) {
        Pair pair;
        pair.b.after_message = [&](const Message&) {
            if (pair.b.arrivals.size() % 7 == 0) {
                throw std::runtime_error("from the handler");
            }
        };
        pair.a.send_all(210, cls, 100);
        int caught = 0;
        while (pair.net.now() < 1s) {
            try {
                pair.run(1s);
            } catch (const std::runtime_error&) {
                ++caught;
            }
        }
        EXPECT_EQ(caught, 30);
        EXPECT_EQ(pair.a.delivered(), 210U);
        EXPECT_EQ(pair.a->stats().retransmits, 0U);
    }
}

TEST(Handlers, MessagesBehindAnExceptionArriveWhereverItFallsInABatch) {
    for (std::size_t thrower = 1; thrower <= 210; thrower += 5) {
        Pair pair;
        pair.b.after_message = [&](const Message&) {
            if (pair.b.arrivals.size() == thrower) {
                throw std::runtime_error("from the handler");
            }
        };
        pair.a.send_all(210, Class::ReliableOrdered, 100);
        EXPECT_THROW(pair.run(1s), std::runtime_error);
        pair.run(1s);
        EXPECT_EQ(pair.a.delivered(), 210U) << thrower;
    }
}

TEST(Handlers, OneThatKeepsMakingOutcomesCannotTrapAStep) {
    Pair pair;
    int calls = 0;
    const auto send = [&] { pair.a->send(Class::ReliableOrdered, {}, {.key = 1}); };
    pair.a->on_outcome([&](MessageId, Outcome) {
        if (++calls < 100) {
            send();
        }
    });
    send();
    send();
    pair.a->step();
    EXPECT_EQ(calls, 1);
}

TEST(Handlers, MessagesWaitUntilThereIsOne) {
    Pair pair;
    pair.a->on_outcome(nullptr);
    pair.b->on_message(std::function<void(const Message&)>());
    pair.a.send_all(5, Class::ReliableOrdered, 4);
    pair.run(1s);
    EXPECT_EQ(pair.a->stats().messages_delivered, 0U);
    pair.b->on_message([](Class, ByteSpan) {});
    pair.run(16ms);
    EXPECT_EQ(pair.a->stats().messages_delivered, 5U);
}

TEST(Handlers, MayPauseCloseOrAbortInTheMiddleOfAPacket) {
    for (const auto& each : {std::pair{&Session::pause, 1U}, std::pair{&Session::close, 5U},
                             std::pair{&Session::abort, 1U}}) {
        Pair pair;
        pair.b.after_message = [&](const Message&) { std::invoke(each.first, *pair.b.session); };
        pair.a.send_all(5, Class::ReliableOrdered, 4);
        pair.run(1s);
        EXPECT_EQ(pair.a.delivered(), each.second);
    }
}

TEST(Ttl, AnExpiredMessageDoesNotBlockItsChannel) {
    Pair pair;
    pair.warm_up();
    const std::size_t first = pair.a.sent.size();
    pair.drop_next(1);
    pair.a.send(Class::ReliableOrdered, 16, {.ttl = 10ms});
    pair.run(1ms);
    pair.a.send(Class::ReliableOrdered);
    pair.run(20ms);
    EXPECT_FALSE(pair.a.sent[first].outcome) << "it must wait for the peer's verdict";
    ASSERT_TRUE(pair.settle());
    EXPECT_EQ(pair.a.sent[first].outcome, Outcome::Dropped);
    EXPECT_EQ(pair.a.sent[first + 1].delivered_at, pair.a.sent[first].at + 25ms);
    EXPECT_EQ(pair.a->stats().retransmits, 0U);
}

TEST(Ttl, OneThatArrivedBeforeItsAckCouldIsDelivered) {
    Pair pair;
    pair.warm_up();
    pair.a.send(Class::ReliableOrdered, 16, {.ttl = 16ms});
    ASSERT_TRUE(pair.settle());
    EXPECT_EQ(pair.a.sent.back().outcome, Outcome::Delivered);
}

TEST(Ttl, OneThatWasNeverSentIsDroppedOnTime) {
    Pair pair;
    pair.cut();
    pair.a.send(Class::ReliableUnordered, 16, {.ttl = 70ms});
    ASSERT_TRUE(pair.settle());
    EXPECT_EQ(pair.net.now(), 70ms);
    EXPECT_EQ(pair.a.sent[0].outcome, Outcome::Dropped);
}

TEST(Ttl, OutcomesThatAreNeverCollectedAreBounded) {
    Pair pair;
    std::size_t accepted = 0;
    while (accepted < 2'000'000 && pair.a->send(Class::ReliableOrdered, {}, {.ttl = 1ns})) {
        if (++accepted % 64 == 0) {
            pair.net.advance(1ns);
            pair.a->flush();
        }
    }
    EXPECT_EQ(accepted, 1U << 20);
}

TEST(LatestValue, AfterABlackoutTheFreshReadingArrivesFirst) {
    for (const Class cls : all_classes) {
        Pair pair({.delay = 15ms}, {.send_buffer = 400});
        pair.warm_up();
        const std::size_t arrived_before = pair.b.arrivals.size();
        pair.cut();
        for (std::uint64_t i = 0; i < 2000; ++i) {
            ASSERT_TRUE(pair.a.send(cls, 136, {.key = i % 2}));
            pair.run(5ms);
        }
        EXPECT_EQ(pair.a.send(cls).status, SendStatus::WouldBlock);
        pair.net.heal();
        pair.run(1s);
        const std::size_t last = pair.a.sent.size() - 1;
        EXPECT_EQ(std::vector(pair.b.arrivals.begin() + arrived_before, pair.b.arrivals.end()),
                  (std::vector{last - 1, last}));
        EXPECT_TRUE(pair.a.settled());
    }
}

TEST(Priorities, BulkDoesNotHoldUpCommands) {
    Pair pair({.delay = 15ms}, {.window_pkts = 256, .priorities = {0, 4}});
    pair.a.send_all(1000, Class::ReliableOrdered, 1 << 18);
    pair.run(100ms);
    for (int i = 0; i < 50; ++i) {
        ASSERT_TRUE(pair.a.send(Class::ReliableOrdered, i % 2 == 0 ? 40 : 2000, {.channel = 1}));
        const std::size_t command = pair.a.sent.size() - 1;
        pair.run(17ms);
        EXPECT_EQ(pair.a.sent[command].delivered_at, pair.a.sent[command].at + 15ms);
    }
}

TEST(Priorities, BusyChannelsShareByWeightAndNoneStarves) {
    Pair pair({.delay = 15ms}, {.send_buffer = 1 << 24, .priorities = {0, 2, 7}});
    std::array<double, 3> received{};
    pair.b.after_message = [&](const Message& message) { ++received.at(message.channel); };
    for (unsigned i = 0; i < 3 * 5000; ++i) {
        ASSERT_TRUE(pair.a.send(Class::ReliableOrdered, 1000, {.channel = i % 3}));
    }
    ASSERT_TRUE(pair.run_until([&] { return received[2] >= 4096; }));
    EXPECT_NEAR(received[0], 32, 3);
    EXPECT_NEAR(received[1], 128, 5);
}

} // namespace
} // namespace taut::test
