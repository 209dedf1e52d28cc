#include <gtest/gtest.h>

#include "wire_tap.h"

namespace taut::test {
namespace {

using namespace std::chrono_literals;

constexpr Endpoint outside{100, 4000};
constexpr Endpoint second_port{100, 4001};
constexpr Endpoint elsewhere{9, 9};

/// Where `reader` sees the datagram come from, if it arrives there.
std::optional<Endpoint> seen(SimNet& net, Endpoint from, Endpoint target, Endpoint reader) {
    UdpTransport& transport = net.endpoint(reader);
    send_bytes(net, from, target);
    std::array<Datagram, 1> batch;
    return transport.recv(batch) == 1 ? std::optional(batch[0].peer) : std::nullopt;
}

TEST(Nat, EachKindMapsAndFiltersInItsOwnWay) {
    for (const NatKind kind : {NatKind::FullCone, NatKind::PortRestricted, NatKind::Symmetric}) {
        SimNet net(1);
        net.set_nat(alice, Nat{kind, outside});
        EXPECT_FALSE(seen(net, bob, outside, alice));
        EXPECT_EQ(seen(net, alice, bob, bob), outside);
        EXPECT_EQ(seen(net, bob, outside, alice), bob);
        EXPECT_FALSE(seen(net, bob, alice, alice));
        EXPECT_EQ(seen(net, {2, 3}, outside, alice).has_value(), kind == NatKind::FullCone);
        EXPECT_EQ(seen(net, alice, carol, carol),
                  kind == NatKind::Symmetric ? second_port : outside);
        EXPECT_EQ(seen(net, carol, outside, alice).has_value(), kind != NatKind::Symmetric);
    }
}

TEST(Nat, OnlyWhatGoesOutKeepsAMappingOpen) {
    SimNet net(1);
    net.set_nat(alice, Nat{.outside = outside, .timeout = 10s});
    seen(net, alice, carol, carol);
    net.advance(9s);
    EXPECT_EQ(seen(net, alice, bob, bob), outside);
    net.advance(9s);
    EXPECT_TRUE(seen(net, bob, outside, alice));
    EXPECT_FALSE(seen(net, carol, outside, alice));
    net.advance(1s);
    EXPECT_FALSE(seen(net, bob, outside, alice));
    EXPECT_EQ(seen(net, alice, bob, bob), second_port);
}

TEST(Nat, RebindingClosesTheOldPort) {
    SimNet net(1);
    net.set_nat(alice, Nat{.outside = outside});
    seen(net, alice, bob, bob);
    net.rebind(alice);
    EXPECT_EQ(seen(net, alice, bob, bob), second_port);
    EXPECT_FALSE(seen(net, bob, outside, alice));
    net.set_nat(alice, std::nullopt);
    EXPECT_FALSE(seen(net, bob, second_port, alice));
    EXPECT_EQ(seen(net, bob, alice, alice), bob);
}

TEST(Nat, NeighboursMeetDirectlyOrByTheirOutsidePorts) {
    SimNet net(1);
    net.set_nat(alice, Nat{NatKind::FullCone, outside});
    net.set_nat(bob, Nat{NatKind::FullCone, outside});
    EXPECT_EQ(seen(net, alice, bob, bob), alice);
    EXPECT_EQ(seen(net, alice, carol, carol), outside);
    EXPECT_EQ(seen(net, bob, outside, alice), second_port);
}

TEST(Nat, DatagramsThatCrossPunchAHole) {
    SimNet net(1);
    net.set_nat(alice, Nat{.outside = outside});
    net.set_nat(bob, Nat{.outside = elsewhere});
    seen(net, alice, carol, carol);
    seen(net, bob, carol, carol);
    net.set_default({.delay = 10ms});
    send_bytes(net, alice, elsewhere, 1, 1);
    send_bytes(net, bob, outside, 1, 2);
    net.advance(10ms);
    EXPECT_EQ(read_all(net, bob), std::vector{1});
    EXPECT_EQ(read_all(net, alice), std::vector{2});
}

TEST(Nat, PortsWrapAndSpareThoseInUse) {
    SimNet net(1);
    const Nat nat{.outside = {100, 65'534}};
    net.set_nat(alice, nat);
    net.set_nat(bob, nat);
    EXPECT_EQ(seen(net, alice, carol, carol), nat.outside);
    for (int i = 0; i < 3; ++i) {
        EXPECT_EQ(seen(net, bob, carol, carol), Endpoint(100, 65'535));
        net.rebind(bob);
    }
}

TEST(Move, TheTransportLivesOnAtItsNewAddress) {
    SimNet net(1);
    net.move(alice, elsewhere);
    EXPECT_EQ(net.endpoint(alice).local_endpoint(), alice);
    EXPECT_EQ(seen(net, alice, bob, bob), elsewhere);
    EXPECT_EQ(seen(net, bob, elsewhere, alice), bob);
    EXPECT_FALSE(seen(net, bob, alice, alice));
    net.move(carol, alice);
    EXPECT_EQ(seen(net, bob, alice, carol), bob);
    net.move(carol, carol);
    net.move(alice, alice);
    EXPECT_EQ(seen(net, bob, alice, alice), bob);
    EXPECT_FALSE(seen(net, bob, elsewhere, alice));
}

TEST(Move, WhatIsInFlightToTheOldAddressIsLost) {
    TappedNet tapped({.delay = 10ms});
    send_bytes(tapped.net, bob, alice);
    tapped.net.move(alice, elsewhere);
    tapped.net.advance(10ms);
    EXPECT_EQ(tapped.with(Fate::Unreachable).size(), 1U);
}

TEST(Move, LinksAndEventsKeepTheNames) {
    TappedNet tapped({});
    tapped.net.set_link(alice, bob, {.delay = 7ms});
    tapped.net.set_nat(alice, Nat{.outside = outside});
    tapped.net.move(bob, elsewhere);
    send_bytes(tapped.net, alice, elsewhere);
    tapped.net.advance(7ms);
    ASSERT_EQ(tapped.with(Fate::Arrived).size(), 1U);
    for (const DatagramEvent& event : tapped.events) {
        EXPECT_EQ(event.id, (DatagramId{alice, bob}));
        EXPECT_EQ(event.arrival, 7ms);
        EXPECT_EQ(std::pair(event.source, event.target), std::pair(outside, elsewhere));
    }
}

TEST(Move, TakenAddressesAndBadNatsAreRefused) {
    TappedNet tapped({});
    SimNet& net = tapped.net;
    net.move(alice, elsewhere);
    EXPECT_THROW(net.move(bob, carol), std::invalid_argument);
    EXPECT_THROW(net.move(bob, elsewhere), std::invalid_argument);
    EXPECT_THROW(net.endpoint(elsewhere), std::invalid_argument);
    EXPECT_THROW(net.set_nat(bob, Nat{}), std::invalid_argument);
    EXPECT_THROW(net.set_nat(bob, Nat{.outside = outside, .timeout = 0s}), std::invalid_argument);
}

} // namespace
} // namespace taut::test
