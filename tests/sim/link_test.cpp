#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <map>
#include <numeric>

#include "base/random.h"
#include "sim/link_model.h"
#include "sim/wire_tap.h"

namespace taut::test {
namespace {

using namespace std::chrono_literals;

/// Holds `hits` to within four standard deviations of a binomial's mean.
void expect_share(std::size_t hits, std::size_t trials, double probability) {
    const double mean = static_cast<double>(trials) * probability;
    EXPECT_NEAR(static_cast<double>(hits), mean, 4 * std::sqrt(mean * (1 - probability)));
}

TEST(Random, MatchesSplitMix64sPublishedSequence) {
    detail::Random random(1234567);
    EXPECT_EQ(random.next(), 6457827717110365317U);
    EXPECT_EQ(random.next(), 3203168211198807973U);
    EXPECT_EQ(random.next(), 9817491932198370423U);
}

TEST(Random, BoundedDrawsAreUnbiasedEvenNearTheFullRange) {
    detail::Random random(1);
    const std::uint64_t third = std::uint64_t{1} << 62;
    std::size_t low = 0;
    for (int i = 0; i < 30'000; ++i) {
        low += random.below(3 * third) < third ? 1 : 0;
    }
    expect_share(low, 30'000, 1.0 / 3);
}

TEST(Random, BetweenIncludesBothEnds) {
    detail::Random random(2);
    std::map<std::int64_t, std::size_t> counts;
    for (int i = 0; i < 5000; ++i) {
        ++counts[random.between(-2, 2)];
    }
    ASSERT_EQ(counts.size(), 5U);
    EXPECT_EQ(counts.begin()->first, -2);
    EXPECT_EQ(counts.rbegin()->first, 2);
}

TEST(Random, ShuffleGivesEveryOrderEqually) {
    detail::Random random(3);
    std::map<std::array<int, 4>, std::size_t> counts;
    for (int i = 0; i < 24'000; ++i) {
        std::array items{0, 1, 2, 3};
        random.shuffle(items);
        ++counts[items];
    }
    ASSERT_EQ(counts.size(), 24U);
    for (const auto& [order, count] : counts) {
        expect_share(count, 24'000, 1.0 / 24);
    }
}

TEST(Link, LossHasItsRateAndNoMemory) {
    for (const Duration gap : {0ns, 1ns, Duration(1ms)}) {
        TappedNet tapped({.loss = 0.2, .delay = 1h});
        tapped.stream(40'000, gap);
        std::size_t pairs = 0;
        for (std::size_t i = 0; i < 40'000; i += 2) {
            const bool both =
                tapped.events[i].fate == Fate::Lost && tapped.events[i + 1].fate == Fate::Lost;
            pairs += both ? 1 : 0;
        }
        expect_share(tapped.with(Fate::Lost).size(), 40'000, 0.2);
        expect_share(pairs, 20'000, 0.04);
    }
}

TEST(Link, DirectionsAreIndependent) {
    TappedNet tapped({.loss = 0.5, .delay = 1h});
    std::size_t agreements = 0;
    for (std::size_t i = 0; i < 10'000; ++i) {
        send_bytes(tapped.net, alice, bob);
        send_bytes(tapped.net, bob, alice);
        agreements += tapped.events[2 * i].fate == tapped.events[2 * i + 1].fate ? 1 : 0;
        tapped.net.advance(1ms);
    }
    expect_share(agreements, 10'000, 0.5);
}

TEST(Link, CertainLossLosesAllWithOrWithoutFades) {
    for (const Duration fade : {0ms, 20ms}) {
        TappedNet tapped({.loss = 1, .fade = fade});
        tapped.stream(1000, 1ms);
        EXPECT_EQ(tapped.net.stats().lost, 1000U);
    }
}

TEST(Link, JitterIsUniformAndReorders) {
    TappedNet tapped({.delay = 30ms, .jitter = 10ms});
    tapped.stream(20'000, 1ms);
    tapped.net.advance(1s);
    const auto arrivals = tapped.with(Fate::Arrived);
    std::array<std::size_t, 10> bins{};
    for (const DatagramEvent& event : arrivals) {
        const Duration delay = event.arrival - event.id.sent;
        ASSERT_TRUE(delay >= 20ms && delay <= 40ms);
        ++bins[std::min<std::size_t>((delay - 20ms) / 2ms, 9)];
    }
    for (const std::size_t count : bins) {
        expect_share(count, 20'000, 0.1);
    }
    EXPECT_FALSE(
        std::ranges::is_sorted(arrivals, {}, [](const auto& event) { return event.id.sent; }));
}

TEST(Link, JitterNeverDeliversEarly) {
    TappedNet tapped({.delay = 1ms, .jitter = 5ms});
    tapped.stream(1000, 1ms);
    for (const DatagramEvent& event : tapped.events) {
        ASSERT_GE(event.arrival, event.id.sent);
    }
}

TEST(Link, ReorderingHoldsBackItsShare) {
    TappedNet tapped({.delay = 5ms, .reorder = 0.1, .reorder_delay = 7ms});
    tapped.stream(20'000, 1ms);
    std::map<Duration, std::size_t> delays;
    for (const DatagramEvent& event : tapped.with(Fate::InFlight)) {
        ++delays[event.arrival - event.id.sent];
    }
    expect_share(delays[12ms], 20'000, 0.1);
    EXPECT_EQ(delays[5ms] + delays[12ms], 20'000U);
}

TEST(Link, DuplicatesItsShare) {
    TappedNet tapped({.dup = 0.1});
    tapped.stream(20'000, 1ms);
    const SimStats stats = tapped.net.stats();
    expect_share(stats.duplicated, 20'000, 0.1);
    EXPECT_EQ(stats.datagrams, 20'000U);
    EXPECT_EQ(stats.arrived, 20'000 + stats.duplicated);
}

TEST(Link, CorruptionFlipsOneBitAnywhere) {
    SimNet net(1, {.corrupt = 0.3});
    std::map<int, std::size_t> seen;
    net.endpoint(bob);
    for (int i = 0; i < 8000; ++i) {
        send_bytes(net, alice, bob);
        ++seen[read_all(net, bob).at(0)];
    }
    EXPECT_EQ(seen.size(), 9U);
    for (const auto& [byte, count] : seen) {
        EXPECT_LE(std::popcount(static_cast<unsigned>(byte)), 1);
        expect_share(count, 8000, byte == 0 ? 0.7 : 0.3 / 8);
    }
    EXPECT_EQ(net.stats().corrupted, 8000 - seen[0]);
}

TEST(Link, AnEmptyDatagramHasNoBitToFlip) {
    TappedNet tapped({.corrupt = 1});
    send_bytes(tapped.net, alice, bob, 0);
    tapped.net.advance(0s);
    EXPECT_FALSE(tapped.with(Fate::Arrived).at(0).corrupted);
}

TEST(Link, FadesKeepTheAverageAndHaveExponentialLengths) {
    for (const double loss : {0.05, 0.5}) {
        const Impairments impairments{.loss = loss, .fade = 20ms};
        const sim::LinkModel link(impairments, 7);
        std::vector<int> outages_ms;
        int elapsed_ms = 0;
        for (int length = 0; outages_ms.size() < 2000; ++elapsed_ms) {
            if (link.is_faded(elapsed_ms * 1ms)) {
                ++length;
            } else if (length > 0) {
                outages_ms.push_back(std::exchange(length, 0));
            }
        }
        const double faded_ms = std::accumulate(outages_ms.begin(), outages_ms.end(), 0.0);
        EXPECT_NEAR(faded_ms / elapsed_ms, loss, loss * 0.12);
        EXPECT_NEAR(faded_ms / 2000, 20.5, 2.2); // Sampling misses the very shortest.
        for (const int multiple : {1, 2, 4}) {
            const auto longer =
                std::ranges::count_if(outages_ms, [&](int ms) { return ms > 20 * multiple; });
            expect_share(longer, 2000, std::exp(-multiple));
        }
    }
}

TEST(Link, FadesDoNotDependOnTheTraffic) {
    const Impairments fading{.loss = 0.2, .fade = 20ms};
    TappedNet sparse(fading);
    TappedNet dense(fading);
    sparse.stream(500, 10ms);
    dense.stream(5000, 1ms);
    const auto faded_on_the_tens = [](const TappedNet& tapped) {
        std::vector<Time> times;
        for (const DatagramEvent& event : tapped.with(Fate::Faded)) {
            if (event.id.sent % 10ms == 0ms) {
                times.push_back(event.id.sent);
            }
        }
        return times;
    };
    EXPECT_GT(faded_on_the_tens(sparse).size(), 30U);
    EXPECT_EQ(faded_on_the_tens(sparse), faded_on_the_tens(dense));
}

TEST(Link, RateSpacesABurstAndTheQueueDropsItsTail) {
    TappedNet tapped({.delay = 10ms, .rate = 1'000'000, .queue = 5000});
    for (int i = 0; i < 8; ++i) {
        send_bytes(tapped.net, alice, bob, 1000);
    }
    send_bytes(tapped.net, bob, alice, 1000);
    std::vector<Time> arrivals;
    for (const DatagramEvent& event : tapped.with(Fate::InFlight)) {
        arrivals.push_back(event.arrival);
    }
    EXPECT_EQ(arrivals, (std::vector<Time>{18ms, 26ms, 34ms, 42ms, 50ms, 18ms}));
    EXPECT_EQ(tapped.with(Fate::QueueFull).size(), 3U);
}

TEST(Link, AnIdleLinkTakesADatagramLargerThanItsQueue) {
    TappedNet tapped({.rate = 8000, .queue = 0});
    send_bytes(tapped.net, alice, bob, 1000);
    EXPECT_EQ(tapped.net.next_arrival(), 1s);
}

TEST(Link, MtuIsTheLongestThatPasses) {
    TappedNet tapped({.mtu = 500});
    tapped.net.set_link(bob, alice, {});
    send_bytes(tapped.net, alice, bob, 500, 1);
    send_bytes(tapped.net, alice, bob, 501, 2);
    send_bytes(tapped.net, bob, alice, 65'507, 3);
    send_bytes(tapped.net, bob, alice, 65'508, 4);
    EXPECT_EQ(read_all(tapped.net, bob), std::vector{1});
    EXPECT_EQ(read_all(tapped.net, alice), std::vector{3});
    EXPECT_EQ(tapped.with(Fate::TooBig).size(), 2U);
}

TEST(Link, BadImpairmentsAreRefusedByName) {
    const std::vector<std::pair<std::string, Impairments>> cases = {
        {"loss", {.loss = 5}},
        {"loss", {.loss = std::nan("")}},
        {"delay", {.delay = -1ns}},
        {"jitter", {.jitter = 25h}},
        {"dup", {.dup = -0.1}},
        {"corrupt", {.corrupt = 1.1}},
        {"fade", {.fade = -1ms}},
        {"reorder", {.reorder = 2}},
        {"reorder_delay", {.reorder_delay = -1ms}},
        {"rate", {.rate = 0}},
        {"queue", {.queue = std::size_t{1} << 30}},
        {"mtu", {.mtu = 0}},
        {"pause", {.pause = 1s}},
        {"pause_every", {.pause_every = -1s}},
        {"police_rate", {.police_rate = 0}},
        {"police_burst", {.police_burst = std::size_t{1} << 30}},
    };
    SimNet net(1);
    for (const auto& [field, impairments] : cases) {
        EXPECT_THROW(SimNet(1, impairments), std::invalid_argument);
        EXPECT_THROW(net.set_default(impairments), std::invalid_argument);
        try {
            net.set_link(alice, bob, impairments);
            ADD_FAILURE() << field;
        } catch (const std::invalid_argument& error) {
            EXPECT_TRUE(std::string(error.what()).starts_with("Impairments::" + field + " must"));
        }
    }
}

} // namespace
} // namespace taut::test
