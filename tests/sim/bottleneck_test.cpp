#include <gtest/gtest.h>

#include "wire_tap.h"

namespace taut::test {
namespace {

using namespace std::chrono_literals;
using Times = std::vector<Time>;

void burst(TappedNet& tapped, int count, std::size_t size = 1000) {
    for (int i = 0; i < count; ++i) {
        send_bytes(tapped.net, alice, bob, size);
    }
}

Times each(const TappedNet& tapped, Duration DatagramEvent::* field, Fate fate = Fate::InFlight) {
    Times times;
    for (const DatagramEvent& event : tapped.with(fate)) {
        times.push_back(event.*field);
    }
    return times;
}

Times arrivals(const TappedNet& tapped) {
    return each(tapped, &DatagramEvent::arrival);
}

std::string complaint_about(std::string_view text) {
    try {
        Capacity::from_mahimahi(text);
    } catch (const std::invalid_argument& error) {
        return error.what();
    }
    return "none";
}

TEST(Bottleneck, TellsHowLongEachDatagramWaited) {
    TappedNet tapped({.delay = 10ms, .rate = 1'000'000});
    burst(tapped, 3);
    tapped.net.advance(1s);
    EXPECT_EQ(each(tapped, &DatagramEvent::queued), (Times{0ms, 8ms, 16ms}));
    EXPECT_EQ(each(tapped, &DatagramEvent::queued, Fate::Arrived), (Times{0ms, 8ms, 16ms}));
}

TEST(Bottleneck, LinksOfOneNumberShareTheQueueAndTakeTheirOwnTime) {
    TappedNet tapped({.rate = 1'000'000, .queue = 3000, .bottleneck = 1});
    tapped.net.set_link(carol, bob, {.rate = 100'000, .queue = 3000, .bottleneck = 1});
    tapped.net.set_link(carol, alice, {.rate = 1'000'000, .bottleneck = 2});
    send_bytes(tapped.net, alice, bob, 1000);
    send_bytes(tapped.net, carol, bob, 1000);
    send_bytes(tapped.net, bob, alice, 1000);
    send_bytes(tapped.net, alice, carol, 1000);
    send_bytes(tapped.net, carol, alice, 1000);
    EXPECT_EQ(arrivals(tapped), (Times{8ms, 88ms, 96ms, 8ms}));
    EXPECT_EQ(tapped.with(Fate::QueueFull).size(), 1U);
}

TEST(Bottleneck, WhatWaitsLeavesAtTheNewRate) {
    TappedNet tapped({.rate = 1'000'000, .bottleneck = 1});
    tapped.net.set_capacity(1, {.changes = {{12ms, 500'000}, {36ms, 0}, {100ms, 8'000'000}}});
    burst(tapped, 5);
    EXPECT_EQ(arrivals(tapped), (Times{8ms, 20ms, 36ms, 101ms, 102ms}));
    EXPECT_EQ(each(tapped, &DatagramEvent::queued), (Times{0ms, 8ms, 20ms, 100ms, 101ms}));
}

TEST(Bottleneck, TheQueueChangesWithTheRate) {
    TappedNet tapped({.rate = 1'000'000, .queue = 5000, .bottleneck = 1});
    tapped.net.set_capacity(1, {.changes = {{1s, 1'000'000, 2000}, {2s, std::nullopt}}});
    for (const std::size_t taken : {5U, 2U, 8U}) {
        tapped.events.clear();
        burst(tapped, 8);
        EXPECT_EQ(arrivals(tapped).size(), taken);
        tapped.net.advance(1s);
    }
}

TEST(Bottleneck, ATraceSharesChancesWastesThemAndRepeats) {
    TappedNet tapped({.bottleneck = 1});
    tapped.net.set_capacity(1, Capacity::from_mahimahi("0\n4\n4\n10\n"));
    burst(tapped, 9);
    EXPECT_EQ(arrivals(tapped), (Times{0ms, 4ms, 4ms, 4ms, 10ms, 10ms, 10ms, 14ms, 14ms}));
    tapped.net.advance(105ms);
    tapped.events.clear();
    burst(tapped, 1, 3001);
    EXPECT_EQ(arrivals(tapped), Times{114ms});
}

TEST(Bottleneck, ATraceOfOneLineIsTwelveMegabits) {
    TappedNet tapped({.queue = 1'500'000, .overhead = 28, .bottleneck = 1});
    tapped.net.set_capacity(1, Capacity::from_mahimahi("1"));
    burst(tapped, 3001, 472);
    EXPECT_EQ(arrivals(tapped).back(), 1s);
    EXPECT_EQ(tapped.with(Fate::QueueFull).size(), 1U);
}

TEST(Bottleneck, APauseHoldsDatagrams) {
    TappedNet tapped({.delay = 1ms, .queue = 0, .pause = 40ms, .pause_every = 100ms});
    tapped.stream(7, 20ms);
    EXPECT_EQ(arrivals(tapped), (Times{1ms, 21ms, 41ms, 101ms, 101ms, 101ms, 121ms}));
}

TEST(Bottleneck, APauseFillsTheQueueOfALinkWithARate) {
    TappedNet tapped({.rate = 1'000'000, .queue = 2000, .pause = 40ms, .pause_every = 100ms});
    tapped.net.advance(70ms);
    burst(tapped, 3);
    EXPECT_EQ(arrivals(tapped), (Times{108ms, 116ms}));
}

TEST(Bottleneck, APolicerPassesItsBurstAndThenItsRateWithoutDelay) {
    TappedNet tapped({.police_rate = 1'000'000, .police_burst = 3000});
    burst(tapped, 5);
    tapped.net.advance(17ms);
    burst(tapped, 5);
    EXPECT_EQ(arrivals(tapped), (Times{0ms, 0ms, 0ms, 17ms, 17ms}));
    EXPECT_EQ(tapped.with(Fate::Policed).size(), 5U);
}

TEST(Bottleneck, JitterCanKeepOrder) {
    for (const bool keep_order : {false, true}) {
        TappedNet tapped({.delay = 20ms, .jitter = 10ms, .keep_order = keep_order});
        tapped.stream(200, 2ms);
        EXPECT_EQ(std::ranges::is_sorted(arrivals(tapped)), keep_order);
    }
}

TEST(Bottleneck, BadCapacitiesAreRefused) {
    SimNet net(1);
    EXPECT_THROW(net.set_capacity(0, {}), std::invalid_argument);
    for (const Capacity& capacity : std::vector<Capacity>{{.changes = {{2s, 1}, {1s, 1}}},
                                                          {.changes = {{-1s, 1}}},
                                                          {.changes = {{1s, 0}}},
                                                          {.changes = {{1s, 1, 1U << 30}}},
                                                          {.changes = {{1s, 1}}, .trace = {1s}},
                                                          {.trace = {2s, 1s}},
                                                          {.trace = {0s}},
                                                          {.trace = {25h}}}) {
        EXPECT_THROW(net.set_capacity(1, capacity), std::invalid_argument);
    }
}

TEST(Mahimahi, ReadsFilesAsPeopleSaveThem) {
    for (const char* text : {"1\n1\n7\n", "1\n1\n7", "\357\273\2771\r\n1\r\n7\r\n\r\n", "1\r1\r7",
                             "# LTE\n 1 \n\n\t1\n007 # the end\n"}) {
        EXPECT_EQ(Capacity::from_mahimahi(text).trace, (Times{1ms, 1ms, 7ms})) << text;
    }
}

TEST(Mahimahi, NamesWhatIsWrong) {
    const std::vector<std::pair<std::string, std::string>> cases = {
        {"1\r\n\r\n2.5", "Line 3 of the Mahimahi trace must be one whole number"},
        {"-1", "Line 1 of the Mahimahi trace must be one whole number"},
        {"1 2", "Line 1 of the Mahimahi trace must be one whole number"},
        {"5\n4", "Line 2 of the Mahimahi trace is earlier"},
        {"86400001", "Line 1 of the Mahimahi trace is past 24 hours"},
        {std::string(30, '9'), "Line 1 of the Mahimahi trace is past 24 hours"},
        {"", "The Mahimahi trace must have a time after 0"},
        {"0\n0", "The Mahimahi trace must have a time after 0"},
        {"\xff\xfe"
         "1",
         "The Mahimahi trace is in UTF-16"},
        {std::string(Capacity::max_text + 1, '1'), "The Mahimahi trace is larger than 64 MiB"},
    };
    for (const auto& [text, complaint] : cases) {
        EXPECT_EQ(complaint_about(text).substr(0, complaint.size()), complaint);
    }
}

} // namespace
} // namespace taut::test
