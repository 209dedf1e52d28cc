#include <algorithm>

#include "support/pair.h"

namespace taut::test {
namespace {

using Events = std::vector<PeerEvent>;

bool is_closed(End& end) {
    return end->state() == SessionState::Closed;
}

/// Records every datagram, to send them all again later.
class Recorder {
public:
    explicit Recorder(SimNet& net) : net_(net) {
        net.tap([this](const DatagramEvent& seen) {
            if (seen.fate == Fate::InFlight) {
                datagrams_.push_back({seen.id, {seen.bytes.begin(), seen.bytes.end()}});
            }
        });
    }

    void stop() { net_.tap({}); }

    void replay() {
        for (const auto& [id, bytes] : datagrams_) {
            const Datagram datagram{id.to, bytes};
            net_.endpoint(id.from).send({&datagram, 1});
        }
    }

private:
    SimNet& net_;
    std::vector<std::pair<DatagramId, std::vector<std::byte>>> datagrams_;
};

TEST(Handshake, TakesOneRoundTripAndMeasuresIt) {
    Pair pair;
    EXPECT_EQ(pair.a->state(), SessionState::Idle);
    EXPECT_FALSE(pair.a->next_deadline());
    pair.a.send(Class::ReliableOrdered);
    EXPECT_EQ(pair.a->state(), SessionState::Connecting);
    ASSERT_TRUE(pair.run_until([&] { return pair.a.delivered() == 1; }));
    EXPECT_EQ(pair.net.now(), 45ms);
    EXPECT_EQ(pair.a->stats().srtt, 30ms);
    EXPECT_EQ(pair.b->stats().srtt, 30ms);
}

TEST(Handshake, BothSidesMayBeginAtOnce) {
    for (std::uint64_t seed = 1; seed <= seeds(1000); ++seed) {
        Pair pair({.loss = 0.3, .delay = 40ms, .jitter = 40ms, .dup = 0.3}, {}, seed);
        pair.a.send(Class::ReliableOrdered);
        pair.b.send(Class::ReliableOrdered);
        ASSERT_TRUE(pair.settle());
        pair.run(1s);
        EXPECT_EQ(pair.a.count(Outcome::Delivered) + pair.b.count(Outcome::Delivered), 2U) << seed;
        EXPECT_EQ(pair.a.events, Events{PeerEvent::Connected}) << seed;
        EXPECT_EQ(pair.b.events, Events{PeerEvent::Connected}) << seed;
    }
}

TEST(Handshake, OtherClustersAndOtherAddressesAreIgnored) {
    Pair pair({.delay = 1ms}, {.peer_timeout = 1s, .cluster = "blue"});
    pair.b.config.cluster = "green";
    pair.b.restart();
    Session stranger(pair.net.endpoint({3, 3}), pair.b.address, {.cluster = "green"});
    stranger.send(Class::ReliableOrdered, {});
    stranger.flush();
    pair.a.send(Class::ReliableOrdered);
    ASSERT_TRUE(pair.settle());
    EXPECT_EQ(pair.a.count(Outcome::Dropped), 1U);
    EXPECT_EQ(pair.b->stats().packets_foreign, pair.a->stats().packets_sent);
    EXPECT_EQ(pair.b->stats().packets_rejected, 1U);
    EXPECT_EQ(pair.b->stats().packets_sent, 0U);
}

TEST(Restart, EitherSideMidStream) {
    for (std::uint64_t seed = 1; seed <= seeds(200); ++seed) {
        SCOPED_TRACE(seed);
        Pair pair({.loss = 0.1, .delay = 10ms, .jitter = 5ms, .dup = 0.1}, {}, seed);
        End& restarted = seed % 2 == 0 ? pair.a : pair.b;
        End& survivor = seed % 2 == 0 ? pair.b : pair.a;
        pair.warm_up();
        for (unsigned i = 0; i < 400; ++i) {
            if (i == 100) {
                restarted.restart();
            }
            ASSERT_TRUE(pair.a.send(all_classes[i % 3], 4 + i * 53 % 3000));
            pair.run(2ms);
        }
        ASSERT_TRUE(pair.settle());
        EXPECT_EQ(survivor.events, (Events{PeerEvent::Connected, PeerEvent::Restarted}));
        for (std::size_t i = pair.a.sent.size() - 50; i < pair.a.sent.size(); ++i) {
            const End::Sent& late = pair.a.sent[i];
            EXPECT_TRUE(late.cls == Class::Unreliable || late.outcome == Outcome::Delivered);
        }
    }
}

TEST(Restart, IsNoticedInTwoRoundTripsAndSparesWhatWasNotSent) {
    Pair pair;
    pair.warm_up();
    pair.b.restart();
    pair.a.send(Class::Unreliable);
    pair.run(40ms);
    pair.a.send(Class::ReliableOrdered);
    pair.run(20ms);
    EXPECT_EQ(pair.a.events.back(), PeerEvent::Restarted);
    ASSERT_TRUE(pair.settle());
    EXPECT_EQ(pair.a.sent.back().outcome, Outcome::Delivered);
}

TEST(Restart, DropsWhatQueuedBehindAMessageOfUnknownFate) {
    Pair pair({.delay = 15ms}, {.window_pkts = 1});
    pair.warm_up();
    pair.b.restart();
    pair.a.send_all(3, Class::ReliableOrdered, 1000);
    ASSERT_TRUE(pair.settle());
    EXPECT_EQ(pair.a.count(Outcome::Unknown), 1U);
    EXPECT_EQ(pair.a.count(Outcome::Dropped), 2U);
}

TEST(Restart, LatePacketsOfAnEarlierLifeChangeNothing) {
    for (const bool sender_restarts : {false, true}) {
        Pair pair;
        Recorder recorder(pair.net);
        pair.warm_up();
        (sender_restarts ? pair.a : pair.b).restart();
        pair.a.send(Class::ReliableOrdered);
        pair.run(1s);
        pair.warm_up();
        recorder.stop();
        const std::size_t events = pair.a.events.size() + pair.b.events.size();
        const std::size_t first_new = pair.a.sent.size();
        pair.a.send_all(100, Class::ReliableOrdered, 1000);
        recorder.replay();
        ASSERT_TRUE(pair.settle());
        pair.run(1s);
        EXPECT_EQ(pair.a.events.size() + pair.b.events.size(), events);
        for (std::size_t i = first_new; i < pair.a.sent.size(); ++i) {
            EXPECT_EQ(pair.a.sent[i].outcome, Outcome::Delivered);
        }
    }
}

TEST(Restart, AReplayToAFreshLifeDeliversNothing) {
    Pair pair;
    Recorder recorder(pair.net);
    pair.warm_up();
    recorder.stop();
    pair.a.stop();
    pair.b.restart();
    recorder.replay();
    pair.run(1s);
    EXPECT_EQ(pair.b->stats().messages_received, 0U);
    EXPECT_EQ(pair.b->state(), SessionState::Idle);
}

TEST(Timeout, TrafficResumesWithinASecondOfABlackout) {
    for (std::uint64_t seed = 1; seed <= seeds(30); ++seed) {
        Pair pair({.loss = 0.05, .delay = 15ms}, {}, seed);
        pair.warm_up();
        pair.cut();
        pair.a.send_all(500, Class::ReliableOrdered, 500);
        const std::uint64_t packets_before = pair.a->stats().packets_sent;
        pair.run(10s);
        EXPECT_LT(pair.a->stats().packets_sent - packets_before, 140U);
        const std::size_t delivered = pair.a.delivered();
        pair.net.heal();
        EXPECT_TRUE(pair.run_until([&] { return pair.a.delivered() > delivered + 100; }, 1s));
        ASSERT_TRUE(pair.settle());
        EXPECT_EQ(pair.a.count(Outcome::Delivered), pair.a.sent.size());
        EXPECT_EQ(pair.a.events, Events{PeerEvent::Connected});
    }
}

TEST(Timeout, APeerThatNeverAnswersIsReportedAndALaterSendStartsAfresh) {
    Pair pair;
    pair.b.stop();
    pair.a.send(Class::ReliableOrdered);
    ASSERT_TRUE(pair.settle());
    EXPECT_EQ(pair.net.now(), 30s);
    EXPECT_EQ(pair.a.sent[0].outcome, Outcome::Dropped);
    EXPECT_EQ(pair.a.events, Events{PeerEvent::TimedOut});
    pair.run(5s);
    EXPECT_FALSE(pair.a->next_deadline());

    pair.b.restart();
    pair.a.send(Class::ReliableOrdered);
    ASSERT_TRUE(pair.settle(1s));
    EXPECT_EQ(pair.a.sent[1].outcome, Outcome::Delivered);
}

TEST(Timeout, BothSidesCanSendAfterwardsWhetherOrNotThePeerRestarted) {
    for (const bool restarts : {false, true}) {
        for (const bool peer_sends_first : {false, true}) {
            Pair pair;
            pair.warm_up();
            pair.cut();
            pair.a.send_all(100, Class::ReliableOrdered, 3000);
            ASSERT_TRUE(pair.settle());
            EXPECT_EQ(pair.a.events.back(), PeerEvent::TimedOut);
            EXPECT_GT(pair.a.count(Outcome::Unknown), 0U);
            EXPECT_GT(pair.a.count(Outcome::Dropped), 0U);
            pair.net.heal();
            if (restarts) {
                pair.b.restart();
            }
            for (End* end : {peer_sends_first ? &pair.b : &pair.a, &pair.a, &pair.b}) {
                end->send(Class::ReliableOrdered);
                ASSERT_TRUE(pair.settle(1s));
                EXPECT_EQ(end->sent.back().outcome, Outcome::Delivered);
            }
            EXPECT_EQ(pair.a.events.back(), restarts ? PeerEvent::Restarted : PeerEvent::Connected);
        }
    }
}

TEST(Timeout, AResetDoesNotPutItOff) {
    Pair pair({.delay = 15ms}, {.peer_timeout = 5s});
    pair.warm_up();
    pair.b.stop();
    pair.a.send(Class::ReliableOrdered);
    pair.run(4s);
    pair.b.restart();
    ASSERT_TRUE(pair.run_until([&] { return pair.b->stats().packets_rejected > 0; }));
    pair.b.stop(); // It lived just long enough to send a Reset.
    EXPECT_TRUE(pair.settle(1s));
    EXPECT_EQ(pair.a.events.back(), PeerEvent::TimedOut);
}

TEST(Timeout, FreesAnUnreliableMessageOfWhichOnlyAShortFragmentCame) {
    Pair pair;
    pair.warm_up();
    pair.run(5s);
    pair.drop_next(1);
    pair.a.send(Class::Unreliable, 1250);
    pair.run(1s);
    EXPECT_GT(pair.b->stats().receive_buffered, 0U);
    pair.run(31s);
    EXPECT_EQ(pair.b->stats().receive_buffered, 0U);
}

TEST(Timeout, APauseOfThePeerDoesNotSlowTheNextResend) {
    Pair pair;
    pair.warm_up();
    pair.a.send(Class::ReliableOrdered);
    pair.net.run_for({pair.a.session.get()}, 8s);
    ASSERT_TRUE(pair.settle());
    pair.run(100ms);
    pair.drop_next(1);
    pair.a.send(Class::ReliableOrdered);
    EXPECT_TRUE(pair.settle(1s));
}

TEST(Timeout, ALostUnreliableMessageDoesNotStartOne) {
    Pair pair;
    pair.warm_up();
    pair.drop_next(1);
    pair.a.send_all(2, Class::Unreliable, 1000);
    pair.run(60s);
    EXPECT_EQ(pair.a->stats().packets_lost, 1U);
    EXPECT_EQ(pair.a.events, Events{PeerEvent::Connected});
}

TEST(Timeout, AnIdleSessionSleepsAndStaysUsable) {
    Pair pair;
    pair.warm_up();
    pair.run(3s);
    EXPECT_FALSE(pair.a->next_deadline());
    const std::uint64_t datagrams = pair.net.stats().datagrams;
    pair.run(24h * 400);
    EXPECT_EQ(pair.net.stats().datagrams, datagrams);
    pair.a.send(Class::ReliableOrdered);
    EXPECT_TRUE(pair.settle(31ms));
    EXPECT_EQ(pair.a.sent.back().outcome, Outcome::Delivered);
}

TEST(Close, DrainsAThousandMessagesAtHeavyLoss) {
    for (std::uint64_t seed = 1; seed <= seeds(50); ++seed) {
        Pair pair({.loss = 0.2, .delay = 15ms}, {}, seed);
        for (int i = 0; i < 1000; ++i) {
            ASSERT_TRUE(pair.a.send(Class::ReliableOrdered, 512));
        }
        pair.a->close();
        EXPECT_EQ(pair.a.send(Class::ReliableOrdered).status, SendStatus::Closed);
        ASSERT_TRUE(pair.run_until([&] { return is_closed(pair.a); }, 10s));
        EXPECT_EQ(pair.a.count(Outcome::Delivered), 1000U);
        pair.a.stop();
        pair.run(5s);
        EXPECT_EQ(pair.b.events, (Events{PeerEvent::Connected, PeerEvent::Closed}));
        EXPECT_EQ(pair.b->state(), SessionState::Idle);
    }
}

TEST(Close, LetsThePeersMessagesFinishToo) {
    for (std::uint64_t seed = 1; seed <= seeds(50); ++seed) {
        Pair pair({.loss = 0.2, .delay = 15ms}, {}, seed);
        pair.warm_up();
        pair.b.send_all(500, Class::ReliableOrdered, 1000);
        pair.a->close();
        if (seed % 2 == 0) {
            pair.b->close();
        }
        ASSERT_TRUE(pair.run_until([&] { return is_closed(pair.a) && pair.b.settled(); }, 10s));
        EXPECT_EQ(pair.b.count(Outcome::Delivered), pair.b.sent.size());
    }
}

TEST(Close, WorksFromEitherSideAfterOneHasTimedOut) {
    for (const bool by_the_doubter : {false, true}) {
        Pair pair;
        pair.warm_up();
        pair.cut();
        pair.a.send(Class::ReliableOrdered);
        ASSERT_TRUE(pair.settle());
        pair.net.heal();
        End& closer = by_the_doubter ? pair.a : pair.b;
        End& other = by_the_doubter ? pair.b : pair.a;
        pair.b.send_all(300, Class::ReliableOrdered, 1000);
        closer->close();
        ASSERT_TRUE(pair.run_until([&] { return is_closed(closer); }, 1s));
        pair.run(1s);
        EXPECT_EQ(pair.b.count(Outcome::Delivered), pair.b.sent.size());
        EXPECT_EQ(other.events.back(), PeerEvent::Closed);
        EXPECT_EQ(other->state(), SessionState::Idle);
    }
}

TEST(Close, OutlastsABlackoutWhileThePeerFinishes) {
    Pair pair;
    pair.warm_up();
    pair.b.send_all(1000, Class::ReliableOrdered, 1000);
    pair.a->close();
    pair.run(100ms);
    pair.cut();
    pair.run(10s);
    pair.net.heal();
    ASSERT_TRUE(pair.run_until([&] { return is_closed(pair.a); }, 2s));
    EXPECT_EQ(pair.b.count(Outcome::Delivered), pair.b.sent.size());
}

TEST(Close, EndsWhenItsLastMessageIsTooLongForThePeer) {
    Pair pair;
    pair.b.config.max_message = 100;
    pair.b.restart();
    pair.warm_up();
    pair.run(5s);
    pair.a.send(Class::Unreliable, 101);
    pair.a->close();
    EXPECT_TRUE(pair.run_until([&] { return is_closed(pair.a); }, 1s));
}

TEST(Close, WhilePausedDropsWhatWaits) {
    Pair pair;
    pair.a->pause();
    pair.b.send_all(10, Class::ReliableUnordered, 2000);
    pair.run(1s);
    pair.a->close();
    ASSERT_TRUE(pair.run_until([&] { return is_closed(pair.a); }, 1s));
    EXPECT_EQ(pair.b.count(Outcome::Dropped), 10U);
}

TEST(Close, DoesNotWaitLongForAVanishedPeer) {
    Pair pair;
    pair.warm_up();
    pair.b.stop();
    pair.a->close();
    EXPECT_TRUE(pair.run_until([&] { return is_closed(pair.a); }, 2s));
}

TEST(Close, WaitsForAPeerThatItHasJustWelcomed) {
    Pair pair;
    pair.a.send(Class::ReliableOrdered);
    pair.run(20ms); // The Welcome is on its way back.
    pair.b->close();
    ASSERT_TRUE(pair.run_until([&] { return is_closed(pair.b); }, 200ms));
    EXPECT_EQ(pair.a.count(Outcome::Delivered), 1U);
}

TEST(Close, WaitsForAPeerThatItWelcomedWhileClosing) {
    Pair pair;
    pair.a.send(Class::ReliableOrdered);
    pair.b.send(Class::ReliableOrdered, 16, {.ttl = 20ms}); // It ends during the handshake.
    pair.b->close();
    ASSERT_TRUE(pair.run_until([&] { return is_closed(pair.b); }, 200ms));
    EXPECT_EQ(pair.a.count(Outcome::Delivered), 1U);
}

TEST(Close, DoesNotWaitLongForAWelcomedPeerThatKeepsAsking) {
    Pair pair;
    pair.net.set_link(pair.b.address, pair.a.address, {.loss = 1});
    pair.a.send(Class::ReliableOrdered);
    pair.run(20ms);
    pair.b->close();
    EXPECT_TRUE(pair.run_until([&] { return is_closed(pair.b); }, 1s));
    EXPECT_EQ(pair.b.events, Events{});
}

TEST(Close, ThePeerServesTheNextLife) {
    Pair pair;
    pair.warm_up();
    pair.a->close();
    ASSERT_TRUE(pair.run_until([&] { return is_closed(pair.a); }, 1s));
    pair.run(15ms);
    pair.a.restart();
    pair.warm_up();
    EXPECT_EQ(pair.b.events,
              (Events{PeerEvent::Connected, PeerEvent::Closed, PeerEvent::Connected}));
    EXPECT_EQ(pair.b.count(Outcome::Delivered), pair.b.sent.size());
}

TEST(Close, AbortReportsEveryOutcomeAtTheNextStep) {
    Pair pair({.delay = 15ms}, {.window_pkts = 2});
    pair.warm_up();
    pair.a.send_all(5, Class::ReliableOrdered, 1000);
    pair.a->flush();
    pair.a->abort();
    EXPECT_FALSE(pair.a.settled());
    pair.a->step();
    EXPECT_TRUE(is_closed(pair.a));
    EXPECT_EQ(pair.a.count(Outcome::Unknown), 2U);
    EXPECT_EQ(pair.a.count(Outcome::Dropped), 3U);
}

} // namespace
} // namespace taut::test
