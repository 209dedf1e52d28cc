#include "rig.h"
#include "taut/session.h"

namespace taut::rig {
namespace {

constexpr std::array nat_kinds{NatKind::FullCone, NatKind::PortRestricted, NatKind::Symmetric};
constexpr Endpoint elsewhere{0x0b000001, 7100};

TEST(Nat, AMemberBehindOneIsReachedAndSurvivesANewPort) {
    for (std::uint64_t seed = 0; seed < seeds(60); ++seed) {
        for (const NatKind kind : nat_kinds) {
            SCOPED_TRACE(testing::Message() << "seed " << seed << ", NAT " << int(kind));
            Mesh mesh(seed);
            const std::size_t hidden = 1 + seed % 2 * 5;
            mesh.form(hidden);
            mesh.join_behind_nat(hidden, kind);
            mesh.run_for(1s);
            EXPECT_EQ(mesh[hidden].self().endpoint,
                      Endpoint(static_cast<std::uint32_t>(0xc6336400 + hidden), 40'000));
            const auto& in = mesh.flow(hidden - 1, hidden);
            const auto& out = seed % 3 == 0 ? mesh.flow(hidden, hidden - 1) : in;
            for (int i = 0; i < 3; ++i) {
                mesh.stream(4s);
                mesh.net.rebind(Mesh::address(hidden));
            }
            mesh.stream(8s);
            ASSERT_TRUE(mesh.drain());
            EXPECT_LE(ms(std::max(in.longest_gap(), out.longest_gap())), 1000);
            EXPECT_EQ(mesh.count(MemberChange::Died), 0U);
            EXPECT_EQ(mesh.via(hidden - 1, hidden), Names{});
        }
    }
}

TEST(Nat, TwoHiddenMembersRelayAtOnceAndGoDirectWhereTheirNatsAllow) {
    for (const NatKind first : nat_kinds) {
        for (const NatKind second : nat_kinds) {
            SCOPED_TRACE(testing::Message() << int(first) << " and " << int(second));
            Mesh mesh(1);
            mesh.form(1);
            mesh.join_behind_nat(1, first);
            mesh.join_behind_nat(2, second);
            ASSERT_TRUE(mesh.run_for(2s, [&] { return mesh[1].member("node-2").has_value(); }));
            const auto& flow = mesh.flow(1, 2);
            mesh.stream(10s);
            ASSERT_TRUE(mesh.drain());
            EXPECT_LE(ms(flow.arrived[0] - flow.sent[0]), 500);
            const bool punchable = std::min(first, second) == NatKind::FullCone ||
                                   std::max(first, second) != NatKind::Symmetric;
            EXPECT_EQ(mesh.via(1, 2), punchable ? Names{} : Names{"node-0"});
            EXPECT_EQ(mesh.via(2, 1), punchable ? Names{} : Names{"node-0"});
            EXPECT_EQ(mesh.count(MemberChange::Suspected), 0U);
        }
    }
}

TEST(Nat, AnIdleMemberOfALargeMeshStaysReachableAndOutlivesItsGateway) {
    Mesh mesh(1);
    mesh.form(80);
    mesh.join_behind_nat(80, NatKind::Symmetric);
    mesh.run_for(70s);
    EXPECT_EQ(mesh[5].member("node-80")->gateway, mesh[0].self().life);
    EXPECT_EQ(mesh.count(MemberChange::Suspected), 0U);
    mesh.crash(0);
    mesh.run_for(10s);
    for (std::size_t i = 1; i < 20; ++i) {
        mesh.send(mesh.flow(i, 80));
    }
    EXPECT_TRUE(mesh.drain(1s));
}

TEST(Nat, NeighboursBehindOneThatDoesNotHairpinMeetAtTheirInsideAddresses) {
    Mesh mesh(1);
    mesh.form(1);
    for (const std::size_t i : {1U, 2U}) {
        Node& node = mesh.start(i);
        mesh.net.set_nat(Mesh::address(i), Nat{NatKind::Symmetric, {0xc6336401, 40'000}});
        node.join({Mesh::address(0)});
    }
    mesh.run_for(1s);
    mesh.flow(1, 2);
    mesh.stream(10s);
    ASSERT_TRUE(mesh.drain());
    EXPECT_EQ(mesh.via(1, 2), Names{});
    EXPECT_EQ(mesh[1].member("node-2")->endpoint, Mesh::address(2));
}

TEST(Nat, APingThatCannotBeAnsweredAtItsSourceIsAnsweredByTheRoute) {
    NodeConfig base;
    base.swim.indirect_probes = 0;
    Mesh mesh(1, radio, base);
    mesh.form(2);
    mesh.set_one_way(1, 2, severed);
    mesh.join_behind_nat(2, NatKind::Symmetric);
    mesh.run_for(10s);
    mesh.log = {};
    mesh.run_for(20s);
    EXPECT_EQ(mesh.count(MemberChange::Suspected), 0U);
    EXPECT_EQ(mesh.via(1, 2), Names{"node-0"});
    EXPECT_EQ(mesh.via(2, 1), Names{});
}

TEST(Moving, AMemberThatWasFrozenAndHasForgottenAllLetsOneThatMovedBackIn) {
    NodeConfig base;
    base.swim.forget_after = 1s;
    Mesh mesh(1, radio, base);
    mesh.form(2);
    mesh.partition({0});
    mesh.run_for(1s);
    mesh.pause(0);
    mesh.run_for(5s);
    mesh.net.move(Mesh::address(1), elsewhere);
    mesh.wake(0);
    mesh.run_for(30s);
    ASSERT_FALSE(mesh[0].member("node-1"));
    mesh.net.heal();
    mesh.run_for(30s);
    mesh.send(mesh.flow(0, 1));
    EXPECT_TRUE(mesh.drain());
}

TEST(Moving, AMemberKeepsItsConnectionsAndEverybodyLearnsItsAddress) {
    for (std::uint64_t seed = 0; seed < seeds(60); ++seed) {
        SCOPED_TRACE(seed);
        Mesh mesh(seed);
        mesh.form(seed % 2 == 0 ? 2 : 12);
        const auto& flow = seed % 3 == 0 ? mesh.flow(1, 0) : mesh.flow(0, 1);
        mesh.stream(2s);
        mesh.net.move(Mesh::address(1), elsewhere);
        mesh.stream(5s);
        ASSERT_TRUE(mesh.drain());
        EXPECT_LE(ms(flow.longest_gap()), 1000);
        EXPECT_EQ(mesh[1].self().endpoint, elsewhere);
        EXPECT_EQ(mesh.disagreement(), "");
        EXPECT_EQ(mesh.count(MemberChange::Died) + mesh.count(MemberChange::Restarted), 0U);
    }
}

/// `a` streams numbered messages to `b`.
struct SessionPair {
    static constexpr Endpoint first{0x0a000001, 7000};
    static constexpr Endpoint second{0x0a000002, 7000};

    SessionPair(std::uint64_t seed, const Impairments& link) : net(seed, link) {
        b.on_message([this](const Message& message) {
            EXPECT_EQ(text_of(message.payload), std::to_string(flow.arrived.size()));
            flow.arrived.push_back(net.now());
        });
    }

    void send() {
        EXPECT_TRUE(a.send(Class::ReliableOrdered, bytes_of(std::to_string(flow.sent.size()))));
        flow.sent.push_back(net.now());
    }

    void stream(Duration duration) {
        for (const Time end = net.now() + duration; net.now() < end; net.run_for({&a, &b}, 20ms)) {
            send();
        }
    }

    SimNet net;
    Session a{net.endpoint(first), second};
    Session b{net.endpoint(second), first};
    Mesh::Flow flow;
};

TEST(Moving, EitherEndOfASessionMayMove) {
    for (std::uint64_t seed = 0; seed < seeds(40); ++seed) {
        SCOPED_TRACE(seed);
        SessionPair pair(seed, {.loss = seed % 4 < 2 ? 0.0 : 0.03, .delay = 15ms});
        pair.stream(seed % 3 == 0 ? 400ms : 2s);
        pair.net.move(seed % 2 == 0 ? SessionPair::first : SessionPair::second, elsewhere);
        pair.stream(3s);
        pair.net.run_for({&pair.a, &pair.b}, 1s);
        EXPECT_TRUE(pair.flow.complete());
        EXPECT_LE(ms(pair.flow.longest_gap()), 1000);
        EXPECT_EQ(seed % 2 == 0 ? pair.b.peer() : pair.a.peer(), elsewhere);
    }
}

TEST(Moving, ASessionThatHasTimedOutIsFoundAgainAtItsNewAddress) {
    SessionPair pair(1, radio);
    pair.stream(1s);
    pair.net.partition({SessionPair::first});
    pair.a.send(Class::ReliableUnordered, bytes_of("lost"));
    pair.net.run_for({&pair.a, &pair.b}, 60s);
    pair.net.move(SessionPair::first, elsewhere);
    pair.net.heal();
    pair.send();
    pair.net.run_for({&pair.a, &pair.b}, 1s);
    EXPECT_TRUE(pair.flow.complete());
}

TEST(Moving, CopiesFromAnotherAddressDoNotMoveASessionAndDrawLittle) {
    SessionPair pair(1, radio);
    pair.stream(1s);
    std::vector<std::byte> copy;
    std::size_t drawn = 0;
    pair.net.tap([&](const DatagramEvent& event) {
        if (event.fate == Fate::InFlight && event.id.from == SessionPair::first) {
            copy.assign(event.bytes.begin(), event.bytes.end());
        }
        drawn += event.fate == Fate::InFlight && event.id.to == elsewhere ? event.bytes.size() : 0;
    });
    pair.net.set_link(elsewhere, SessionPair::second, {.delay = 1ms}); // The copies come first.
    std::size_t copied = 0;
    for (int i = 0; i < 100; ++i) {
        pair.send();
        pair.a.flush();
        pair.net.endpoint(elsewhere).send(std::array{Datagram{SessionPair::second, copy}});
        pair.net.run_for({&pair.a, &pair.b}, 20ms);
        copied += copy.size();
    }
    EXPECT_EQ(pair.b.peer(), SessionPair::first);
    EXPECT_GT(drawn, 0U);
    EXPECT_LT(drawn, copied);
    EXPECT_TRUE(pair.flow.complete());
}

} // namespace
} // namespace taut::rig
