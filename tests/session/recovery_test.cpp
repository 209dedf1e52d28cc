#include <algorithm>
#include <set>

#include "connection/receive_window.h"
#include "path/rtt.h"
#include "support/pair.h"

namespace taut::test {
namespace {

/// Offers a message each `gap`, and gives the share of them that was resent once warm.
double share_resent(Pair& pair, Duration gap, int messages) {
    std::uint64_t resent_while_warming = 0;
    std::size_t sent_while_warming = 0;
    for (int i = 0; i < messages; ++i) {
        if (i == messages / 4) {
            resent_while_warming = pair.a->stats().retransmits;
            sent_while_warming = pair.a.delivered();
        }
        pair.a.send(Class::ReliableOrdered, 700);
        pair.run(gap);
    }
    EXPECT_TRUE(pair.settle());
    return static_cast<double>(pair.a->stats().retransmits - resent_while_warming) /
           static_cast<double>(pair.a.delivered() - sent_while_warming);
}

TEST(Rtt, FollowsRfc6298) {
    detail::RttEstimator rtt(100ms, 25ms);
    EXPECT_EQ(rtt.rto(), 300ms);
    rtt.add_sample(0s, 180ms);
    EXPECT_EQ(rtt.variation(), 57'500us);
    EXPECT_EQ(rtt.smoothed(), 110ms);
    EXPECT_EQ(rtt.rto(), 340ms);
    EXPECT_EQ(rtt.rto_term(), TimerTerm::Variance);
}

TEST(Rtt, TheFloorIsAMaximumNotAnAddition) {
    Pair near({.delay = 1ms});
    near.warm_up();
    EXPECT_EQ(near.a->stats().rto, 25ms);
    Pair far({.delay = 15ms});
    far.warm_up();
    EXPECT_GE(far.a->stats().rto, 32ms);
    EXPECT_LT(far.a->stats().rto, 34ms);
}

TEST(Loss, TimeoutsStayLinearThenBackOffToACap) {
    Pair pair({.delay = 1ms});
    pair.warm_up();
    std::vector<std::int64_t> times_ms;
    std::vector<TimerTerm> terms;
    pair.a->observe([&, start = pair.net.now()](const Event& event) {
        const auto* fired = std::get_if<event::TimerFired>(&event.detail);
        if (fired != nullptr && fired->timer == Timer::Retransmit) {
            times_ms.push_back((event.time - start) / 1ms);
            terms.push_back(fired->term);
        }
    });
    pair.cut();
    pair.a.send(Class::ReliableOrdered);
    pair.run(1s);
    EXPECT_EQ(times_ms,
              (std::vector<std::int64_t>{25, 50, 75, 100, 125, 150, 200, 300, 500, 750, 1000}));
    EXPECT_EQ(terms.front(), TimerTerm::Floor);
    EXPECT_EQ(terms.back(), TimerTerm::Backoff);
}

TEST(Loss, ATimeoutThatLongDelaysStretchedDoesNotOutlastThePeer) {
    Pair pair({.delay = 15ms}, {.peer_timeout = 3s});
    pair.warm_up();
    for (int i = 0; pair.a->stats().rto <= 3s; ++i) {
        ASSERT_LT(i, 100);
        pair.net.set_default({.delay = i % 3 == 2 ? 200ms : 1400ms});
        pair.a.send(Class::ReliableOrdered);
        ASSERT_TRUE(pair.settle());
    }
    pair.net.set_default({.delay = 15ms});
    pair.run(5s);
    pair.drop_next(1);
    pair.a.send(Class::ReliableOrdered);
    EXPECT_TRUE(pair.settle(1200ms));
    EXPECT_EQ(pair.a.count(Outcome::Delivered), pair.a.sent.size());
    EXPECT_LT(pair.a->stats().rto, 200ms);
}

TEST(Loss, ProbesDoNotOutgrowAFixedWindowWhileNoAckComes) {
    Pair pair({.delay = 15ms}, fixed_window(64));
    pair.warm_up();
    pair.net.set_link(pair.b.address, pair.a.address, {.loss = 1});
    pair.a.send_all(200, Class::ReliableOrdered, 1000);
    pair.run(20s);
    EXPECT_LE(pair.a->stats().packets_in_flight, 64U + 4);
}

TEST(Loss, ALaterAckRevealsALossBeforeTheTimer) {
    Pair pair({.delay = 15ms}, {.rto_floor = 200ms});
    pair.warm_up();
    std::vector<event::PacketLost> losses;
    collect(*pair.a.session, losses);
    pair.drop_next(1);
    const Time start = pair.net.now();
    pair.a.send_all(2, Class::ReliableOrdered, 1000);
    ASSERT_TRUE(pair.settle());
    ASSERT_EQ(losses.size(), 1U);
    EXPECT_EQ(losses[0].cause, LossCause::LaterAck);
    EXPECT_LT(*pair.a.sent.back().delivered_at - start, 47ms);
}

TEST(Timers, ALateObserverHearsOfThoseThatRunAndOfNoOthers) {
    Pair pair;
    pair.warm_up();
    pair.drop_next(1);
    pair.a.send(Class::ReliableOrdered);
    ASSERT_TRUE(pair.settle());

    std::vector<event::TimerSet> changes;
    collect(*pair.a.session, changes);
    pair.a.send(Class::ReliableOrdered);
    pair.run(5s);
    std::set<Timer> heard_of;
    for (const event::TimerSet& change : changes) {
        const bool is_first = heard_of.insert(change.timer).second;
        EXPECT_TRUE(change.deadline || !is_first) << static_cast<int>(change.timer);
    }
    EXPECT_TRUE(heard_of.contains(Timer::Retransmit));
}

TEST(Loss, OnAStreamAMessageLostTwiceIsSentTwice) {
    Pair pair;
    pair.warm_up();
    int copies = 0;
    pair.net.drop_if([&](const DatagramId&, ByteSpan bytes) {
        const auto is_zero = [](std::byte byte) { return byte == std::byte{0}; };
        const bool is_size_probe = std::ranges::count_if(bytes, is_zero) > 900;
        return bytes.size() > 1000 && !is_size_probe && ++copies <= 3;
    });
    pair.a.send(Class::ReliableOrdered, 1000);
    const std::size_t unlucky = pair.a.sent.size() - 1;
    for (int i = 0; i < 200; ++i) {
        pair.a->flush();
        pair.a.send(Class::ReliableOrdered);
        pair.run(500us);
    }
    EXPECT_EQ(copies, 4);
    EXPECT_LT(pair.a.sent[unlucky].delivered_at, pair.a.sent[unlucky].at + 80ms);
}

TEST(Loss, LongRoundTripsAndJitterAreNotMistakenForIt) {
    const std::vector<Impairments> links{{.delay = 300ms},
                                         {.delay = 25ms, .jitter = 5ms},
                                         {.delay = 25ms, .jitter = 10ms},
                                         {.delay = 50ms, .jitter = 10ms},
                                         {.delay = 15ms, .reorder = 0.05, .reorder_delay = 20ms}};
    for (const Impairments& link : links) {
        for (const Duration gap : {1ms, 5ms, 20ms}) {
            for (std::uint64_t seed = 1; seed <= seeds(4); ++seed) {
                Pair pair(link, {}, seed);
                EXPECT_LT(share_resent(pair, gap, 2000), 0.02)
                    << link.delay / 1ms << " ± " << link.jitter / 1ms << " ms, gap " << gap / 1ms;
            }
        }
    }
}

TEST(Loss, LoneMessagesUnderJitterAreSeldomResent) {
    for (const Duration jitter : {5ms, 10ms}) {
        Pair pair({.delay = 25ms, .jitter = jitter});
        EXPECT_LT(share_resent(pair, 100ms, 8000), 0.02) << jitter / 1ms;
    }
}

TEST(Loss, TheSenderAdaptsWhenTheRoundTripGrowsTwentyfold) {
    Pair pair;
    pair.warm_up();
    pair.net.set_default({.delay = 300ms});
    EXPECT_LT(share_resent(pair, 700ms, 200), 0.02);
    EXPECT_GT(pair.a->stats().spurious_losses, 0U);
}

TEST(Loss, ALargeWindowResendsLittleMoreThanWasLost) {
    Pair pair({.loss = 0.05, .delay = 30ms, .jitter = 10ms}, fixed_window(4096));
    pair.a.send_all(30'000, Class::ReliableOrdered, 1000);
    ASSERT_TRUE(pair.settle(2s));
    EXPECT_LT(pair.a->stats().retransmits, 30'000 * 0.09);
}

TEST(Acks, AFastStreamGetsOneForTwoPackets) {
    Pair pair;
    share_resent(pair, 1ms, 1000);
    EXPECT_NEAR(static_cast<double>(pair.b->stats().packets_sent), 500, 40);
}

TEST(Acks, RideOnAReplySentJustAfterThePoll) {
    Pair pair;
    pair.warm_up();
    const std::uint64_t before = pair.net.stats().datagrams;
    for (int i = 0; i < 100; ++i) {
        End& end = i % 2 == 0 ? pair.a : pair.b;
        end.send(Class::ReliableOrdered);
        ASSERT_TRUE(pair.run_until([&] { return end.sent.back().delivered_at.has_value(); }));
    }
    EXPECT_LE(pair.net.stats().datagrams - before, 102U);
}

TEST(Duplicates, ALatePacketDoesNotMakeForgottenNumbersNewAgain) {
    detail::ReceiveWindow window(0);
    window.raise_floor(100);
    for (std::uint64_t number = 10; number < 30; number += 2) {
        window.add(number);
    }
    ASSERT_FALSE(window.seen(5));
    window.raise_floor(0); // Packet 5's own floor. The oldest ranges go, and then it is added.
    window.add(5);
    window.raise_floor(100);
    EXPECT_TRUE(window.seen(5));
    EXPECT_TRUE(window.seen(10));
}

TEST(Acks, TellALateArrivalFarBehindTheNewestRanges) {
    detail::ReceiveWindow window(0);
    for (std::uint64_t number = 0; number < 3000; number += 3) {
        window.add(number);
    }
    window.add(31);
    const auto ranges = window.ranges_to_ack();
    EXPECT_EQ(ranges.size(), 65U);
    EXPECT_EQ(ranges.front(), (wire::Range{2997, 2998}));
    EXPECT_EQ(ranges.back(), (wire::Range{30, 32}));
}

TEST(Observer, TellsTheStoryOfALostMessage) {
    Pair pair;
    pair.warm_up();
    std::string story;
    const auto tell = [&](const Event& event) {
        constexpr std::array names{"queued ", "sent ", "received ",  "",         "acked ",
                                   "lost ",   "",      "",           "rtt ",     "",
                                   "fired ",  "held ", "delivered ", "settled ", ""};
        story += names.at(event.detail.index());
        const auto* packet = std::get_if<event::PacketSent>(&event.detail);
        if (packet != nullptr && packet->replaces && packet->messages[0].resent) {
            story += "again ";
        }
    };
    pair.a->observe(tell);
    pair.b->observe(tell);
    pair.drop_next(1);
    pair.a.send(Class::ReliableOrdered);
    ASSERT_TRUE(pair.settle());
    EXPECT_EQ(story, "queued sent fired lost sent again received delivered sent received rtt acked "
                     "settled ");
}

} // namespace
} // namespace taut::test
