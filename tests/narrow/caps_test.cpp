// A cap for a whole node, and caps and priorities that change while running.

#include <numeric>

#include "narrow/crowd.h"

namespace taut::test {
namespace {

/// Bits of UDP payload a second that leave `from` while `run` takes `length`.
double sending_rate(SimNet& net, Endpoint from, Duration length, auto run) {
    std::size_t bytes = 0;
    net.tap([&](const DatagramEvent& event) {
        bytes += event.id.from == from && event.fate == Fate::InFlight ? event.bytes.size() : 0;
    });
    run(length);
    net.tap({});
    return 8.0 * static_cast<double>(bytes) / std::chrono::duration<double>(length).count();
}

double total_rate(Crowd& crowd, Duration length) {
    return sending_rate(crowd.net, Crowd::address(0), length,
                        [&](Duration time) { crowd.run(time); });
}

TEST(TotalRate, IsKeptAndSharedEvenlyWithGossipCounted) {
    for (const std::size_t count : {2, 4, 21}) {
        for (const std::uint64_t cap : {64'000, 2'000'000}) {
            SCOPED_TRACE(std::to_string(count) + " at " + std::to_string(cap));
            Crowd crowd(count, {.session = {.send_buffer = 50'000}, .max_total_rate = cap});
            crowd.send_flat_out(500);
            crowd.run(2s);
            const Duration length = cap < 100'000 ? 30s : 3s;
            const auto limit = static_cast<double>(cap);
            EXPECT_NEAR(total_rate(crowd, length), limit, 0.01 * limit);
            const std::vector<double> rates = crowd.rates_over(length);
            const auto [least, most] = std::ranges::minmax(std::span(rates).subspan(1));
            EXPECT_LE(most, 1.25 * least);
            EXPECT_GE(std::accumulate(rates.begin(), rates.end(), 0.0), 0.75 * limit);
            EXPECT_EQ(crowd.suspicions, 0U);
            const Stats stats = crowd[0].stats("1").value();
            EXPECT_EQ(stats.limit, Limit::MaxRate);
            const double even_share = limit / static_cast<double>(count - 1);
            EXPECT_NEAR(static_cast<double>(stats.rate), even_share, even_share / 2);
        }
    }
}

TEST(TotalRate, WhatASlowOrDeadMemberLeavesGoesToTheOthers) {
    Crowd crowd(5, {.session = {.send_buffer = 50'000}, .max_total_rate = 2'000'000});
    crowd.net.set_link(Crowd::address(0), Crowd::address(1), narrow(64'000));
    crowd.net.partition({Crowd::address(2)});
    crowd.send_flat_out();
    crowd.run(3s);
    const std::vector<double> rates = crowd.rates_over(5s);
    EXPECT_GE(rates[1], 40'000);
    EXPECT_GE(std::min(rates[3], rates[4]), 850'000);
}

TEST(TotalRate, ACommandDoesNotWaitForEveryMembersTurn) {
    Crowd crowd(21, {.session = {.send_buffer = 50'000}, .max_total_rate = 256'000});
    crowd.send_flat_out();
    crowd.run(2s);
    Ages commands;
    crowd.on_message = [&](std::size_t, const Message& message) {
        if (message.channel == 1) {
            commands.add(crowd.net.now() - Stamp::of(message).sent);
        }
    };
    for (int i = 0; i < 100; ++i) {
        ASSERT_TRUE(crowd[0].send("7", Class::ReliableOrdered,
                                  Stamp{crowd.net.now()}.in_message_of(64), {.channel = 1}));
        crowd.run(100ms);
    }
    EXPECT_EQ(commands.count(), 100);
    EXPECT_LE(commands.worst_ms(), 100); // A round of turns takes 750 ms.
}

TEST(TotalRate, CountsAcks) {
    Crowd crowd(4, {.max_total_rate = 30'000}, 1, narrow(5'000'000));
    const std::vector<std::byte> payload(1'000'000);
    for (std::size_t i = 1; i < crowd.size(); ++i) {
        ASSERT_TRUE(crowd[i].send("0", Class::ReliableOrdered, payload));
    }
    EXPECT_LE(total_rate(crowd, 3s), 1.15 * 30'000);
    crowd.run(10s);
    EXPECT_EQ(crowd.delivered_to[0], 3'000'000U);
}

TEST(TotalRate, CoversWhatTheNodeRelays) {
    Crowd crowd(3, {.max_total_rate = 200'000});
    crowd.net.set_link(Crowd::address(1), Crowd::address(2), {.loss = 1});
    ASSERT_TRUE(crowd[1].send("2", Class::ReliableOrdered, std::vector<std::byte>(250'000)));
    crowd.run(2s);
    EXPECT_LE(total_rate(crowd, 5s), 1.02 * 200'000);
    crowd.run(10s);
    EXPECT_EQ(crowd.delivered_to[2], 250'000U);
}

TEST(ChangingCaps, ANodesTakeEffectAtOnce) {
    Crowd crowd(4, {.session = {.send_buffer = 50'000}, .max_total_rate = 1000});
    crowd.send_flat_out();
    crowd.run(1s);
    for (const std::uint64_t cap : {1'000'000, 200'000, 3'000'000}) {
        crowd[0].set_max_total_rate(cap);
        crowd.run(500ms);
        const auto limit = static_cast<double>(cap);
        EXPECT_NEAR(total_rate(crowd, 2s), limit, 0.04 * limit);
    }
    crowd[0].set_max_total_rate(std::nullopt);
    crowd[0].set_max_rate(1'500'000);
    crowd.run(500ms);
    EXPECT_NEAR(total_rate(crowd, 1s), 4'500'000, 100'000);
}

TEST(ChangingCaps, ASessionsTakesEffectAtOnce) {
    Pair pair(narrow(4'000'000), {.max_rate = 1000});
    pair.b->set_max_rate(std::nullopt);
    pair.a.send_all(SIZE_MAX, Class::ReliableOrdered, 4000);
    pair.run(1s);
    const auto rate = [&] {
        pair.run(500ms);
        return sending_rate(pair.net, pair.a.address, 1s, [&](Duration time) { pair.run(time); });
    };
    pair.a->set_max_rate(1'000'000);
    EXPECT_NEAR(rate(), 1'000'000, 20'000);
    pair.a->set_max_rate(300'000);
    EXPECT_NEAR(rate(), 300'000, 12'000);
    pair.a->set_max_rate(std::nullopt);
    EXPECT_GE(rate(), 3'400'000);
}

TEST(ChangingCaps, SettingOneOftenGainsNothing) {
    Pair pair({.delay = 15ms}, {.max_rate = 100'000});
    pair.a.send_all(SIZE_MAX, Class::ReliableOrdered, 4000);
    const auto run = [&](Duration length) {
        for (std::uint64_t i = 0; i < static_cast<std::uint64_t>(length / 5ms); ++i) {
            pair.a->set_max_rate(100'000 + i % 2);
            pair.run(5ms);
        }
    };
    EXPECT_NEAR(sending_rate(pair.net, pair.a.address, 5s, run), 100'000, 4000);
}

TEST(ChangingPriorities, MovesTheSharesOfWhatIsQueued) {
    Crowd crowd(2, {.session = {.max_rate = 1'000'000}});
    std::array<double, 2> counts{};
    crowd.on_message = [&](std::size_t, const Message& message) { ++counts.at(message.channel); };
    crowd.send_flat_out(1000, 0);
    crowd.send_flat_out(1000, 1);
    const auto ratio = [&] {
        crowd.run(100ms);
        counts = {};
        crowd.run(2s);
        return counts[1] / counts[0];
    };
    EXPECT_NEAR(ratio(), 1, 0.1);
    crowd[0].set_priority(1, 2);
    EXPECT_NEAR(ratio(), 4, 0.4);
    crowd[0].set_priority(0, 3);
    EXPECT_NEAR(ratio(), 0.5, 0.05);
}

std::string error_of(const std::function<void()>& call) {
    try {
        call();
    } catch (const std::invalid_argument& error) {
        return error.what();
    }
    return "no error";
}

TEST(ChangingCaps, ABadValueIsNamedAndChangesNothing) {
    Pair pair({.delay = 15ms}, {.max_rate = 100'000});
    pair.warm_up();
    EXPECT_TRUE(error_of([&] {
                    pair.a->set_max_rate(0);
                }).starts_with("taut: max_rate must be at least 1000"));
    EXPECT_EQ(error_of([&] { pair.a->set_priority(16, 0); }),
              "taut: a channel must be 0 to 15, not 16");
    EXPECT_EQ(error_of([&] { pair.a->set_priority(0, 256); }),
              "taut: a priority must be 0 to 7, not 256");
    EXPECT_EQ(pair.a->stats().rate, 100'000U);

    const std::string too_low = "taut: max_total_rate must be at least 1000 bit/s, not 999";
    Crowd crowd(1);
    EXPECT_EQ(error_of([&] { crowd[0].set_max_total_rate(999); }), too_low);
    EXPECT_EQ(
        error_of([&] { Node(crowd.net.endpoint({9, 9}), {.name = "n", .max_total_rate = 999}); }),
        too_low);
}

} // namespace
} // namespace taut::test
