// Offering more never delivers less: an overloaded lane gives up whole messages.

#include "narrow/frames.h"

namespace taut::test {
namespace {

constexpr std::uint64_t megabit = 1'000'000;

class InEveryClass : public testing::TestWithParam<Class> {};
INSTANTIATE_TEST_SUITE_P(Shedding, InEveryClass, testing::ValuesIn(all_classes));

TEST_P(InEveryClass, FramesJustAboveTheCapArriveAtTheCap) {
    Pair pair({.delay = 5ms}, {.max_rate = 1'200'000});
    const Footage footage = film(pair, {.cls = GetParam(), .keyed = true});
    EXPECT_GE(footage.per_second, 4.7);
    EXPECT_LE(footage.ages.worst_ms(), 450);
}

TEST_P(InEveryClass, KeyedFramesFillANarrowLinkAndStayFresh) {
    for (const int per_second : {5, 7, 30}) {
        Pair pair(narrow(megabit));
        const Footage footage =
            film(pair, {.cls = GetParam(), .per_second = per_second, .keyed = true});
        EXPECT_GE(footage.per_second, 3.4) << per_second;
        EXPECT_LE(footage.ages.worst_ms(), 700) << per_second;
        EXPECT_GT(pair.a->stats().messages_shed, 0U);
    }
}

TEST_P(InEveryClass, FramesWithATtlFillANarrowLink) {
    for (const Duration ttl : {500ms, 2000ms}) {
        for (const int per_second : {5, 7, 30}) {
            Pair pair(narrow(megabit));
            const Footage footage =
                film(pair, {.cls = GetParam(), .per_second = per_second, .ttl = ttl});
            EXPECT_GE(footage.per_second, 3.4) << per_second << " for " << ttl.count();
            EXPECT_LE(footage.ages.worst_ms(), static_cast<double>((ttl + 26ms) / 1ms));
        }
    }
}

TEST_P(InEveryClass, ATtlWithLittleToSpareStillDelivers) {
    for (const int per_second : {5, 30}) {
        Pair pair(narrow(megabit));
        const Cameras cameras{.cls = GetParam(), .per_second = per_second, .ttl = 330ms};
        EXPECT_GE(film(pair, cameras).per_second, 2.4) << per_second;
    }
}

TEST_P(InEveryClass, SmallMessagesWithATtlArriveInTimeUnderOverload) {
    for (const int per_second : {70, 500}) {
        Pair pair(narrow(256'000));
        const Cameras cameras{
            .cls = GetParam(), .size = 500, .per_second = per_second, .ttl = 300ms};
        EXPECT_GE(film(pair, cameras).per_second, 48) << per_second; // The link carries 59.
    }
}

TEST_P(InEveryClass, NoKeyStarves) {
    for (const std::size_t size : {500, 5000}) {
        Pair pair({.delay = 15ms}, {.max_rate = 400 * size}); // About 48 a second.
        const Footage footage = film(
            pair, {.cls = GetParam(), .size = size, .per_second = 10, .keyed = true, .count = 24});
        EXPECT_GE(footage.per_second, 42);
        EXPECT_GE(std::ranges::min(footage.by_camera), 12U) << size; // An even share is 28.
        EXPECT_LE(footage.ages.worst_ms(), 1200) << size;
    }
}

TEST_P(InEveryClass, TheLastValueOfEveryKeyArrives) {
    Pair pair({.delay = 15ms}, {.max_rate = megabit});
    for (std::uint64_t i = 0; i < 400; ++i) {
        ASSERT_TRUE(pair.a.send(GetParam(), 5000, {.key = i % 20}));
        pair.run(i % 20 == 19 ? 100ms : 0ms);
    }
    pair.run(5s);
    EXPECT_TRUE(pair.a.settled());
    for (std::size_t i = 380; i < 400; ++i) {
        EXPECT_TRUE(pair.a.sent[i].delivered_at) << i;
    }
    EXPECT_EQ(pair.a->stats().send_buffered, 0U);
}

TEST_P(InEveryClass, AFrameThatABlackoutInterruptedGivesWayToAFreshOne) {
    Pair pair({.delay = 15ms}, {.max_rate = megabit});
    pair.warm_up();
    for (int i = 0; i < 50; ++i) {
        ASSERT_TRUE(pair.a.send(GetParam(), 30'000, {.key = 1}));
        pair.run(100ms);
        pair.cut();
        pair.run(100ms);
    }
    const std::size_t before = pair.b.arrivals.size();
    pair.net.heal();
    ASSERT_TRUE(pair.a.send(GetParam(), 30'000, {.key = 1}));
    pair.run(3s);
    ASSERT_GT(pair.b.arrivals.size(), before);
    EXPECT_GE(pair.b.arrivals[before], pair.a.sent.size() - 3);
    EXPECT_EQ(pair.b.arrivals.back(), pair.a.sent.size() - 1);
}

TEST_P(InEveryClass, AReceiverThatResumesGetsOnlyTheNewestFrame) {
    Pair pair;
    pair.warm_up();
    const std::size_t before = pair.b.arrivals.size();
    pair.b->pause();
    for (int i = 0; i < 100; ++i) {
        ASSERT_TRUE(pair.a.send(GetParam(), 30'000, {.key = 1}));
        pair.run(20ms);
    }
    pair.run(1s);
    pair.b->resume();
    pair.run(1s);
    EXPECT_EQ(pair.b.arrivals.size(), before + 1);
    EXPECT_EQ(pair.b.arrivals.back(), pair.a.sent.size() - 1);
}

TEST(Shedding, LostFragmentsOfAReplacedFrameAreResent) {
    for (const Class cls : {Class::ReliableUnordered, Class::ReliableOrdered}) {
        for (const bool keyed : {true, false}) {
            Pair pair(narrow(megabit, 15ms, 0.1));
            const Cameras cameras{.cls = cls,
                                  .per_second = 20,
                                  .keyed = keyed,
                                  .ttl = keyed ? std::nullopt : std::optional(700ms)};
            EXPECT_GE(film(pair, cameras).per_second, 2.8) << keyed; // The link carries 3.5.
        }
    }
}

TEST(Shedding, AReplacedFrameThatIsMendedLateIsStillStale) {
    Pair pair({.delay = 100ms});
    pair.warm_up();
    pair.drop_next(2);
    ASSERT_TRUE(pair.a.send(Class::ReliableUnordered, 2000, {.key = 1}));
    pair.run(1ms);
    ASSERT_TRUE(pair.a.send(Class::ReliableUnordered, 2000, {.key = 1}));
    pair.run(150ms);
    pair.cut();
    pair.run(1200ms); // Long enough for an idle receiver to forget its keys.
    pair.net.heal();
    ASSERT_TRUE(pair.settle());
    EXPECT_EQ(pair.a.sent[pair.a.sent.size() - 2].outcome, Outcome::Dropped);
    EXPECT_EQ(pair.a.sent.back().outcome, Outcome::Delivered);
}

TEST(Shedding, WhatCannotArriveLeavesTheLinkAloneUntilItCan) {
    Pair pair(narrow(megabit));
    const Cameras cameras{.size = 100'000, .ttl = 400ms};
    EXPECT_EQ(film(pair, cameras).per_second, 0);
    EXPECT_LT(pair.a->stats().bytes_sent, 20 * megabit / 8 / 2);
    pair.net.set_default(narrow(20 * megabit));
    EXPECT_GE(film(pair, cameras, 5s).per_second, 4.5);
}

TEST(Shedding, ABurstWithATtlThatTheLinkCanMeetLosesNothing) {
    Pair pair(narrow(10 * megabit));
    for (int i = 0; i < 20; ++i) {
        ASSERT_TRUE(pair.a.send(Class::ReliableOrdered, 30'000, {.ttl = 1s}));
        pair.run(5ms);
    }
    ASSERT_TRUE(pair.settle());
    EXPECT_EQ(pair.a.delivered(), 20U);
}

TEST(Overload, UnreliableFramesFillANarrowLinkAndStayFresh) {
    for (const int per_second : {5, 30, 200}) {
        Pair pair(narrow(megabit));
        const Footage footage = film(pair, {.cls = Class::Unreliable, .per_second = per_second});
        EXPECT_GE(footage.per_second, 3.4) << per_second;
        EXPECT_LE(footage.ages.percentile_ms(90), 700) << per_second;
        EXPECT_GT(pair.a->stats().messages_shed, 0U);
    }
}

TEST(Overload, ScansOfManySmallMessagesFillTheLinkAndStayFresh) {
    for (const int per_second : {1, 10}) {
        Pair pair({.delay = 15ms}, {.max_rate = megabit});
        const Footage footage = film(
            pair, {.cls = Class::Unreliable, .size = 1000, .per_second = per_second, .count = 150});
        EXPECT_GE(footage.per_second, 115) << per_second;
        EXPECT_LE(footage.ages.percentile_ms(90), 2500 / per_second) << per_second;
    }
}

TEST(Overload, ABurstLosesNothingThoughATrickleFollowsIt) {
    Pair pair({.delay = 15ms}, {.max_rate = megabit});
    for (int i = 0; i < 900; ++i) {
        ASSERT_TRUE(pair.a.send(Class::Unreliable, 1000));
    }
    for (int i = 0; i < 400; ++i) {
        pair.run(50ms);
        ASSERT_TRUE(pair.a.send(Class::Unreliable, 1000));
    }
    pair.run(1s);
    EXPECT_EQ(pair.a.delivered(), 1300U);
}

TEST(Overload, ASenderThatWaitsForRoomLosesNothing) {
    Pair pair({.delay = 15ms}, {.max_rate = megabit});
    pair.a.send_all(100, Class::Unreliable, 30'000);
    pair.run(30s);
    EXPECT_EQ(pair.a.delivered(), 100U);
}

TEST(Overload, NorDoesOneThatOnlyJustOutrunsTheLink) {
    for (const bool retries : {false, true}) {
        Pair pair({.delay = 15ms}, {.max_rate = megabit});
        bool may_send = true;
        pair.a->on_writable([&] { may_send = true; });
        while (pair.a.sent.size() < 100 && pair.net.now() < 30s) {
            may_send = (may_send || retries) && pair.a.send(Class::Unreliable, 30'000);
            pair.run(150ms);
        }
        pair.run(3s);
        EXPECT_EQ(pair.a.delivered(), 100U) << retries;
    }
}

TEST(Overload, NorDoesOneThatPollsWithAFreshStampEachTime) {
    Pair pair({.delay = 15ms}, {.max_rate = megabit});
    pair.b->on_message([](const Message&) {});
    while (pair.net.now() < 10s) {
        while (pair.a->send(Class::Unreliable, Stamp{pair.net.now()}.in_message_of(5000))) {
        }
        pair.run(5ms);
    }
    pair.run(20s);
    EXPECT_EQ(pair.b->stats().messages_received, pair.a->stats().messages_sent);
}

} // namespace
} // namespace taut::test
