// A node's connections share its uplink, and members share a radio channel, with no setting.

#include <numeric>

#include "narrow/crowd.h"

namespace taut::test {
namespace {

double sum(std::span<const double> rates) {
    return std::accumulate(rates.begin(), rates.end(), 0.0);
}

void share_one_channel(const Cameras& cameras, Duration delay, std::uint64_t seed) {
    constexpr std::uint64_t rate = 2'000'000;
    Crowd crowd(6, {}, seed, {.delay = delay});
    Impairments channel = narrow(rate, delay);
    channel.bottleneck = 1;
    crowd.net.set_default(channel);
    Ages small;
    std::vector<double> frames(5);
    const Time from = crowd.net.now() + 5s;
    crowd.on_message = [&](std::size_t, const Message& message) {
        const Stamp stamp = Stamp::of(message);
        if (crowd.net.now() >= from && message.channel == 1) {
            small.add(crowd.net.now() - stamp.sent);
        } else if (crowd.net.now() >= from) {
            ++frames[static_cast<std::size_t>(stamp.source) - 1];
        }
    };
    for (int tick = 0; tick < 45 * 250; ++tick) {
        const std::size_t i = 1 + static_cast<std::size_t>(tick % 5);
        const Stamp stamp{crowd.net.now(), i};
        ASSERT_TRUE(
            crowd[i].send("0", Class::ReliableOrdered, stamp.in_message_of(64), {.channel = 1}));
        if (tick % 50 < 5) {
            crowd[i].send(
                "0", cameras.cls, stamp.in_message_of(cameras.size),
                {.ttl = cameras.ttl, .key = cameras.keyed ? std::optional(i) : std::nullopt});
        }
        crowd.run(4ms);
    }
    EXPECT_GE(small.count(), 9950);
    EXPECT_LE(small.percentile_ms(99), 150);
    EXPECT_GE(sum(frames) * 30'000 * 8 / 40, 0.65 * rate);
    EXPECT_GE(std::ranges::min(frames), sum(frames) / 5 * (delay < 10ms ? 0.5 : 0.75));
    EXPECT_EQ(crowd.deaths, 0U);
}

TEST(SharedChannel, FiveMembersSendFramesAndCommandsToASixth) {
    std::uint64_t seed = 0;
    for (const Duration delay : {1ms, 15ms}) {
        for (const Cameras& cameras :
             {Cameras{.keyed = true}, Cameras{.cls = Class::Unreliable}, Cameras{.ttl = 1500ms}}) {
            SCOPED_TRACE(++seed);
            share_one_channel(cameras, delay, seed);
        }
    }
}

struct Broadcast {
    std::size_t members;
    std::uint64_t rate;
    Duration queue;
};

class NarrowUplink : public testing::TestWithParam<Broadcast> {};

void PrintTo(const Broadcast& broadcast, std::ostream* out) {
    *out << broadcast.members << " members, " << broadcast.rate << " bit/s, queue of "
         << broadcast.queue / 1ms << " ms";
}

TEST_P(NarrowUplink, IsFilledEvenlyAndMembershipGoesOn) {
    const auto [members, rate, queue] = GetParam();
    Impairments link = narrow(rate);
    link.queue =
        static_cast<std::size_t>(rate / 8 * static_cast<std::uint64_t>(queue / 1ms) / 1000);
    Crowd crowd(members + 1, {.session = {.send_buffer = 20'000}});
    crowd.narrow_uplink(link);
    crowd.send_flat_out(1000);
    crowd.run(rate < 1'000'000 ? 20s : 5s);
    const std::size_t suspicions_at_start = crowd.suspicions;
    Ages waits;
    double overflowed = 0;
    crowd.net.tap([&](const DatagramEvent& event) {
        if (event.id.from == Crowd::address(0) && event.fate == Fate::InFlight) {
            waits.add(event.queued);
        }
        overflowed += event.fate == Fate::QueueFull ? 1 : 0;
    });
    const std::vector<double> rates = crowd.rates_over(rate < 1'000'000 ? 20s : 5s);
    const auto [least, most] = std::ranges::minmax(std::span(rates).subspan(1));
    EXPECT_GE(sum(rates), 0.85 * static_cast<double>(rate));
    EXPECT_LE(most, 1.5 * least);
    EXPECT_LE(waits.percentile_ms(50), 150);
    EXPECT_LE(overflowed, 0.03 * waits.count());
    EXPECT_EQ(crowd.suspicions, suspicions_at_start);
    EXPECT_EQ(crowd.deaths, 0U);
}

INSTANTIATE_TEST_SUITE_P(Crowds, NarrowUplink,
                         testing::Values(Broadcast{7, 256'000, 300ms}, Broadcast{7, 256'000, 16s},
                                         Broadcast{15, 256'000, 2s}, Broadcast{30, 256'000, 2s},
                                         Broadcast{30, 256'000, 16s},
                                         Broadcast{30, 2'000'000, 300ms},
                                         Broadcast{30, 10'000'000, 100ms}));

/// Megabits a second that two members on fast links get, beside `slow` others on 64 kbit/s.
double fast_members_beside(std::size_t slow, std::size_t dead) {
    Crowd crowd(3 + slow + dead, {.session = {.send_buffer = 200'000}}, 1, narrow(5'000'000));
    for (std::size_t i = 3; i < crowd.size(); ++i) {
        Impairments link = narrow(64'000);
        link.queue = 16'000;
        link.bottleneck = static_cast<std::uint32_t>(i);
        for (std::size_t from = 0; from < crowd.size(); ++from) {
            crowd.net.set_link(Crowd::address(from), Crowd::address(i), link);
        }
        if (i >= 3 + slow) {
            crowd.net.partition({Crowd::address(i)});
        }
    }
    crowd.send_flat_out();
    crowd.run(2s);
    const std::vector<double> rates = crowd.rates_over(3s);
    return (rates[1] + rates[2]) / 1e6;
}

TEST(Uplink, TheFirstPacketsOnANarrowLinkBuryNobody) {
    for (const std::uint64_t rate : {9'600, 19'200, 64'000}) {
        for (std::uint64_t seed = 1; seed <= 4; ++seed) {
            Crowd crowd(2, {}, seed,
                        {.delay = 10ms, .rate = rate, .queue = 30'000, .overhead = 28});
            crowd.send_flat_out(1000);
            EXPECT_GE(crowd.rates_over(60s)[1], 0.5 * static_cast<double>(rate)) << rate;
            EXPECT_EQ(crowd.deaths, 0U) << rate;
        }
    }
}

TEST(Uplink, GossipDoesNotFillANarrowOneWithAlarm) {
    for (const auto& [members, rate] : {std::pair{3, 9'600}, {6, 19'200}, {6, 32'000}}) {
        Crowd crowd(static_cast<std::size_t>(members));
        crowd.narrow_uplink({.delay = 15ms, .rate = rate, .queue = 30'000, .overhead = 28});
        const std::vector<std::byte> message(1000);
        while (crowd[0].send("1", Class::ReliableOrdered, message)) {
        }
        crowd.run(60s);

        EXPECT_GE(crowd.rates_over(60s)[1], 0.4 * rate) << members;
    }
}

TEST(Uplink, SlowAndDeadMembersCostTheOthersNothing) {
    const double alone = fast_members_beside(0, 0);
    EXPECT_GE(alone, 8.8);
    for (const auto& [slow, dead] : {std::pair(1U, 0U), {8U, 0U}, {2U, 4U}}) {
        EXPECT_GE(fast_members_beside(slow, dead), 0.97 * alone) << slow << " and " << dead;
    }
}

TEST(Uplink, BroadcastsOnAWideLinkDoNotWaitWhateverItsJitter) {
    for (const Duration jitter : {0ms, 30ms}) {
        Crowd crowd(16, {}, 1, {.delay = 35ms, .jitter = jitter});
        Ages ages;
        const Time from = crowd.net.now() + 3s;
        crowd.on_message = [&](std::size_t, const Message& message) {
            if (Stamp::of(message).sent >= from) {
                ages.add(crowd.net.now() - Stamp::of(message).sent);
            }
        };
        for (int i = 0; i < 200; ++i) {
            crowd[0].broadcast(Class::ReliableUnordered,
                               Stamp{crowd.net.now()}.in_message_of(1000));
            crowd.run(50ms);
        }
        EXPECT_LE(ages.percentile_ms(99), static_cast<double>((35ms + jitter) / 1ms));
    }
}

} // namespace
} // namespace taut::test
