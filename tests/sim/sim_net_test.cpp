#include <gtest/gtest.h>

#include <deque>
#include <tuple>

#include "sim/wire_tap.h"

namespace taut::test {
namespace {

using namespace std::chrono_literals;

constexpr Impairments rough{.loss = 0.2, .delay = 5ms, .jitter = 3ms, .dup = 0.1, .corrupt = 0.1};

/// What was decided as each datagram from Alice to Bob was sent.
auto decisions(const TappedNet& tapped, const std::optional<DatagramId>& except = std::nullopt) {
    std::vector<std::tuple<DatagramId, Fate, Time, bool>> list;
    for (const DatagramEvent& event : tapped.events) {
        if (event.id.to == bob && event.fate != Fate::Arrived && event.id != except) {
            list.emplace_back(event.id, event.fate, event.arrival, event.corrupted);
        }
    }
    return list;
}

TEST(SimNet, DeliversAfterTheDelayInOrderWithTheSource) {
    SimNet net(1, {.delay = 1500ns});
    send_bytes(net, alice, bob, 3, 1);
    send_bytes(net, alice, bob, 4, 2);
    std::array<Datagram, 4> batch;
    net.advance(1499ns);
    EXPECT_EQ(net.endpoint(bob).recv(batch), 0U);
    net.advance(1ns);
    ASSERT_EQ(net.endpoint(bob).recv(batch), 2U);
    EXPECT_EQ(batch[0].peer, alice);
    EXPECT_EQ(batch[0].bytes.size(), 3U);
    EXPECT_EQ(batch[1].bytes.size(), 4U);
    EXPECT_EQ(net.endpoint(bob).now(), 1500ns);
    EXPECT_EQ(net.stats().bytes, 7U);
}

TEST(SimNet, ReceivedBytesLastUntilTheNextRecv) {
    SimNet net(1);
    send_bytes(net, alice, bob, 100, 7);
    std::array<Datagram, 1> batch;
    ASSERT_EQ(net.endpoint(bob).recv(batch), 1U);
    for (int i = 0; i < 10; ++i) {
        send_bytes(net, bob, alice, 1000, 9);
        read_all(net, alice);
    }
    net.clear_receive_queue(bob);
    send_bytes(net, bob, alice, 1000, 9);
    EXPECT_EQ(std::ranges::count(batch[0].bytes, std::byte{7}), 100);
}

TEST(SimNet, TransportsSurviveAMove) {
    SimNet first(1, {.delay = 1ms});
    UdpTransport& transport = first.endpoint(alice);
    SimNet second = std::move(first);
    second.advance(3ms);
    EXPECT_EQ(transport.now(), 3ms);
}

TEST(SimNet, TheSeedDecidesTheRun) {
    TappedNet first(rough, 1);
    TappedNet again(rough, 1);
    TappedNet other(rough, 2);
    for (TappedNet* tapped : {&first, &again, &other}) {
        tapped->stream(200, 1ms);
    }
    EXPECT_EQ(decisions(first), decisions(again));
    EXPECT_NE(decisions(first), decisions(other));
    const std::uint64_t drawn = first.net.endpoint(alice).random();
    EXPECT_EQ(drawn, again.net.endpoint(alice).random());
    EXPECT_NE(drawn, other.net.endpoint(alice).random());
    EXPECT_NE(drawn, first.net.endpoint(bob).random());
    EXPECT_NE(drawn, first.net.endpoint(alice).random());
}

TEST(SimNet, OtherLinksTrafficChangesNothing) {
    TappedNet alone(rough);
    TappedNet crowded(rough);
    for (int i = 0; i < 300; ++i) {
        const Duration gap = i % 3 == 0 ? 1ms : 0ms;
        alone.stream(1, gap);
        send_bytes(crowded.net, alice, carol);
        crowded.net.endpoint(alice).random();
        crowded.stream(1, gap);
    }
    EXPECT_EQ(decisions(alone), decisions(crowded));
}

TEST(SimNet, DroppingOneDatagramInAdvanceDisturbsNoOther) {
    Impairments slow = rough;
    slow.rate = 8000;
    TappedNet original(slow);
    original.stream(100, 0ms);
    const DatagramId victim = original.with(Fate::InFlight).at(20).id;

    TappedNet replay(slow);
    replay.net.drop(victim);
    replay.stream(100, 0ms);
    ASSERT_EQ(replay.with(Fate::Dropped).size(), 1U);
    EXPECT_EQ(replay.with(Fate::Dropped)[0].id, victim);
    EXPECT_EQ(decisions(original, victim), decisions(replay, victim));
}

TEST(SimNet, APlainLinksShortCutLosesTheSameDatagrams) {
    constexpr Impairments plain{.loss = 0.3, .delay = 5ms};
    TappedNet short_cut(plain);
    TappedNet long_way(plain);
    long_way.net.drop_if([](const DatagramId&, ByteSpan) { return false; });
    for (const Duration gap : {0ms, 1ms}) {
        short_cut.stream(200, gap);
        long_way.stream(200, gap);
    }
    EXPECT_NEAR(static_cast<double>(short_cut.with(Fate::Lost).size()), 120, 30);
    EXPECT_EQ(decisions(short_cut), decisions(long_way));
}

TEST(SimNet, AddressesThatDifferInAnyPartHaveTheirOwnEndpoints) {
    const std::array names = {"0.0.0.2:2", "0.0.0.2:3", "[::2]:2",       "[::1:0:0:2]:2",
                              "[1::2]:2",  "[::2%1]:2", "[fe80::2%1]:2", "[fe80::2%2]:2"};
    SimNet net(1);
    for (const char* name : names) {
        net.endpoint(*Endpoint::parse(name));
    }
    for (int fill = 0; const char* name : names) {
        send_bytes(net, alice, *Endpoint::parse(name), 1, fill++);
    }
    for (int fill = 0; const char* name : names) {
        EXPECT_EQ(read_all(net, *Endpoint::parse(name)), std::vector{fill++}) << name;
    }
}

TEST(SimNet, DropsADatagramInFlightAndItsCopy) {
    TappedNet tapped({.delay = 5ms, .dup = 1});
    send_bytes(tapped.net, alice, bob, 1, 1);
    send_bytes(tapped.net, alice, bob, 1, 2);
    tapped.net.advance(2ms);
    tapped.net.drop({alice, bob, 0ms, 0});
    tapped.net.advance(3ms);
    EXPECT_EQ(read_all(tapped.net, bob), (std::vector{2, 2}));
    EXPECT_EQ(tapped.with(Fate::Dropped).size(), 2U);
}

TEST(SimNet, TheTapMayDropAndMayRemoveItself) {
    SimNet net(1, {.delay = 1ms});
    net.endpoint(bob);
    net.tap([&net](const DatagramEvent& event) {
        net.tap({});
        net.drop(event.id);
    });
    send_bytes(net, alice, bob, 1, 1);
    send_bytes(net, alice, bob, 1, 2);
    net.advance(1ms);
    EXPECT_EQ(read_all(net, bob), std::vector{2});
}

TEST(SimNet, ATapThatIsReplacedInANestedCallLastsUntilTheOuterOneReturns) {
    SimNet net(1, {.delay = 1ms});
    auto token = std::make_shared<int>();
    const std::weak_ptr<int> tap_lives = token;
    bool outlived_its_replacement = false;
    net.tap([&, token = std::move(token)](const DatagramEvent& event) {
        if (event.id.to == carol) {
            net.tap({});
            return;
        }
        send_bytes(net, alice, carol);
        outlived_its_replacement = !tap_lives.expired();
    });
    send_bytes(net, alice, bob);
    EXPECT_TRUE(outlived_its_replacement);
    EXPECT_TRUE(tap_lives.expired());
}

TEST(SimNet, TheFilterSeesTheBytes) {
    SimNet net(1);
    net.drop_if([](const DatagramId&, ByteSpan bytes) { return bytes[0] == std::byte{2}; });
    for (int fill = 1; fill <= 3; ++fill) {
        send_bytes(net, alice, bob, 1, fill);
    }
    EXPECT_EQ(read_all(net, bob), (std::vector{1, 3}));
}

TEST(SimNet, ALinkOfItsOwnAppliesOneWayUntilReset) {
    TappedNet tapped({.delay = 1ms});
    tapped.net.set_link(alice, bob, {.delay = 2ms});
    tapped.net.set_default({.delay = 3ms});
    send_bytes(tapped.net, alice, bob);
    send_bytes(tapped.net, bob, alice);
    tapped.net.reset_link(alice, bob);
    send_bytes(tapped.net, alice, bob);
    EXPECT_EQ(tapped.events[0].arrival, 2ms);
    EXPECT_EQ(tapped.events[1].arrival, 3ms);
    EXPECT_EQ(tapped.events[2].arrival, 3ms);
}

TEST(SimNet, PartitionsCutBothWaysUntilHealed) {
    TappedNet tapped({});
    const auto reaches = [&](Endpoint from, Endpoint to) {
        send_bytes(tapped.net, from, to);
        return !read_all(tapped.net, to).empty();
    };
    tapped.net.partition({alice, bob});
    EXPECT_TRUE(reaches(alice, bob));
    EXPECT_FALSE(reaches(alice, carol));
    EXPECT_FALSE(reaches(carol, bob));
    tapped.net.partition({bob});
    EXPECT_FALSE(reaches(alice, bob));
    EXPECT_EQ(tapped.with(Fate::Partitioned).size(), 3U);
    tapped.net.heal();
    EXPECT_TRUE(reaches(alice, bob) && reaches(carol, alice));
}

TEST(SimNet, ReceiveQueuesAreBoundedAndCanBeCleared) {
    TappedNet tapped({});
    tapped.net.set_receive_queue(bob, 2);
    for (int fill = 1; fill <= 5; ++fill) {
        send_bytes(tapped.net, alice, bob, 1, fill);
    }
    EXPECT_EQ(read_all(tapped.net, bob), (std::vector{1, 2}));
    EXPECT_EQ(tapped.with(Fate::Overflowed).size(), 3U);

    send_bytes(tapped.net, alice, bob);
    tapped.net.clear_receive_queue(bob);
    EXPECT_TRUE(read_all(tapped.net, bob).empty());
}

TEST(SimNet, ADatagramForNobodyIsLost) {
    TappedNet tapped({});
    send_bytes(tapped.net, alice, {9, 9});
    tapped.net.advance(1ms);
    EXPECT_EQ(tapped.with(Fate::Unreachable).size(), 1U);
    EXPECT_EQ(tapped.net.stats().lost, 1U);
}

TEST(SimNet, TellsTheNextArrivalAndWhoIsReady) {
    TappedNet tapped({.delay = 4ms});
    SimNet& net = tapped.net;
    EXPECT_EQ(net.next_arrival(), std::nullopt);
    send_bytes(net, alice, carol);
    send_bytes(net, bob, carol);
    EXPECT_EQ(net.next_arrival(), 4ms);
    EXPECT_TRUE(net.take_ready().empty());
    net.advance(4ms);
    const auto ready = net.take_ready();
    EXPECT_EQ(std::vector(ready.begin(), ready.end()), std::vector{carol});
    EXPECT_TRUE(net.take_ready().empty());
}

TEST(SimNet, TheClockMovesOnlyForwardsAndCannotOverflow) {
    SimNet net(1);
    net.advance(1s);
    EXPECT_THROW(net.advance(-1ns), std::invalid_argument);
    EXPECT_THROW(net.advance(Duration::max()), std::invalid_argument);
    EXPECT_FALSE(net.run_until({}, 0s));
    EXPECT_EQ(net.now(), 1s);
}

/// Reads one datagram a step, and rings once at `alarm`.
struct Sleeper : Steppable {
    Sleeper(SimNet& net, Endpoint address) : port(net.endpoint(address)) {}

    void step() override {
        steps.push_back(port.now());
        std::array<Datagram, 1> batch;
        received += reads ? port.recv(batch) : 0;
        if (alarm && *alarm <= port.now()) {
            alarm.reset();
            on_alarm();
        }
    }
    std::optional<Time> next_deadline() const override { return alarm; }
    UdpTransport& transport() const override { return port; }

    UdpTransport& port;
    std::optional<Time> alarm;
    std::function<void()> on_alarm = [] {};
    bool reads = true;
    std::vector<Time> steps;
    std::size_t received = 0;
};

TEST(Run, StepsOnlyAtEventsSoAnIdleHourIsFree) {
    SimNet net(1, {.delay = 7ms});
    Sleeper a(net, alice);
    Sleeper b(net, bob);
    a.alarm = 30min;
    a.on_alarm = [&] { send_bytes(net, alice, bob); };
    EXPECT_FALSE(net.run_for({&a, &b}, 1h));
    EXPECT_EQ(a.steps, std::vector<Time>{30min});
    EXPECT_EQ(b.steps, std::vector<Time>{30min + 7ms});
    EXPECT_EQ(net.now(), 1h);
}

TEST(Run, StopsAtTheInstantWhenDoneAndIncludesItsEnd) {
    SimNet net(1, {.delay = 7ms});
    Sleeper b(net, bob);
    send_bytes(net, alice, bob);
    EXPECT_TRUE(net.run_until({&b}, 1h, [&] { return b.received == 1; }));
    EXPECT_EQ(net.now(), 7ms);
    send_bytes(net, alice, bob);
    net.run_for({&b}, 7ms);
    EXPECT_EQ(b.received, 2U);
}

TEST(Run, StepsAgainUntilTheQueueIsReadButDoesNotSpinOnANonReader) {
    SimNet net(1);
    Sleeper b(net, bob);
    Sleeper c(net, carol);
    c.reads = false;
    for (int i = 0; i < 5; ++i) {
        send_bytes(net, alice, bob);
        send_bytes(net, alice, carol);
    }
    net.take_ready();
    net.run_for({&b, &c}, 1s);
    EXPECT_EQ(b.steps, std::vector<Time>(5, 0s));
    EXPECT_EQ(c.steps.size(), 1U);
}

TEST(Run, NoticesWorkThatOneActorGivesAnother) {
    SimNet net(1);
    Sleeper a(net, alice);
    Sleeper b(net, bob);
    a.alarm = 1ms;
    b.alarm = 9ms;
    a.on_alarm = [&] { b.alarm = 2ms; };
    net.run_for({&a, &b}, 1s);
    EXPECT_EQ(b.steps, std::vector<Time>{2ms});
}

TEST(Run, ManyActorsGoInListOrderAndCanBeWoken) {
    SimNet net(1);
    std::deque<Sleeper> sleepers;
    std::vector<Steppable*> actors;
    std::vector<std::uint32_t> order;
    for (std::uint32_t i = 0; i < 1000; ++i) {
        Sleeper& sleeper = sleepers.emplace_back(net, Endpoint{1000 - i, 1});
        sleeper.alarm = 1ms;
        sleeper.on_alarm = [&order, i] { order.push_back(i); };
        actors.push_back(&sleeper);
    }
    sleepers[999].on_alarm = [&] {
        sleepers[0].alarm = 5ms;
        net.wake({1000, 1});
    };
    net.run_for(actors, 1s);
    ASSERT_EQ(order.size(), 1000U);
    EXPECT_TRUE(std::is_sorted(order.begin(), order.end() - 1));
    EXPECT_EQ(sleepers[0].steps, (std::vector<Time>{1ms, 1ms, 5ms}));
    EXPECT_EQ(sleepers[1].steps.size(), 1U);
}

TEST(Run, AStuckDeadlineIsAnErrorRatherThanAHang) {
    SimNet net(1);
    Sleeper a(net, alice);
    a.alarm = 0s;
    a.on_alarm = [&] { a.alarm = 0s; };
    EXPECT_THROW(net.run_for({&a}, 1s), std::logic_error);
    EXPECT_THROW(net.run_for({nullptr}, 1s), std::invalid_argument);
}

} // namespace
} // namespace taut::test
