// What strangers, lying members and a careless application can make membership hold, in SimNet.

#include <gtest/gtest.h>

#include <algorithm>

#include "heap.h"
#include "puppet.h"

namespace taut::bounds {
namespace {

using membership::Record;

std::size_t count_gossip(const std::vector<Bytes>& datagrams, GossipKind kind) {
    return std::ranges::count_if(datagrams, [kind](const Bytes& datagram) {
        membership::GossipPacket packet;
        return read_gossip(body_of(datagram), packet) && packet.header.kind == kind;
    });
}

/// Says that the member of this name has restarted, for the `times`th time.
Record restart_of(std::string_view name, std::uint32_t times) {
    return {.name = name, .life = 1000 + times, .incarnation = times, .endpoint = {9, 9}};
}

TEST(Strangers, ChallengesDoNotCrowdOutMembersWhileTheTransportIsFull) {
    Stage stage(no_probing);
    Puppet member(stage, 1);
    Puppet stranger(stage, 2);
    member.join();
    member.receive();

    stage.transport.full = true;
    for (int i = 0; i < 2000; ++i) {
        stranger.gossip(GossipKind::Ping);
    }
    member.gossip(GossipKind::Ping);
    stage.node.step();
    stage.transport.full = false;
    stage.node.step();

    EXPECT_EQ(count_gossip(member.receive(), GossipKind::Ack), 1);
    EXPECT_LE(count_gossip(stranger.receive(), GossipKind::Challenge), 256 + 64);
    EXPECT_EQ(stage.node.stats().strangers_challenged, 1 + 2000);
}

TEST(Strangers, GossipLongerThanTheFormatAllowsIsNotDecoded) {
    Stage stage;
    Puppet(stage, 1).gossip(GossipKind::Ping, std::vector(60, restart_of("other", 1)));
    stage.node.step();
    EXPECT_EQ(stage.node.stats().packets_foreign, 1);
    EXPECT_EQ(stage.node.stats().gossip_received, 0);
}

TEST(Members, RestartsThatOutrunGossipLeaveNoRumoursBehind) {
    Stage stage({.probe_interval = 24h, .probe_timeout = 24h, .gossip_interval = 24h});
    Puppet liar(stage, 1);
    liar.join();
    std::uint32_t restarts = 0;
    const auto heap_after = [&](int more_restarts) {
        for (int i = 0; i < more_restarts; ++i) {
            liar.gossip(GossipKind::News, {restart_of("other", ++restarts)});
            stage.node.step();
        }
        return heap_bytes();
    };
    const std::int64_t with_full_history = heap_after(5000);
    EXPECT_LT(heap_after(10'000) - with_full_history, 16 * kibibyte);
    EXPECT_EQ(stage.node.member("other").value().incarnation, restarts);
}

TEST(Members, TheOldestConnectionToAForgottenMemberGivesWay) {
    Stage stage({.forget_after = 1s, .max_members = 4}, {.peer_timeout = 24h});
    std::vector<MessageId> given_up;
    stage.node.on_outcome([&](MessageId id, Outcome) { given_up.push_back(id); });
    for (std::uint32_t number = 1; number <= 7; ++number) {
        Puppet member(stage, number);
        member.join();
        ASSERT_TRUE(stage.node.send(member.name, Class::ReliableOrdered, {}));
        stage.run_for(20s);
        ASSERT_FALSE(stage.node.member(member.name));
    }
    EXPECT_EQ(stage.node.stats().connections, 4);
    EXPECT_EQ(given_up, (std::vector<MessageId>{1, 2, 3}));
}

TEST(Members, AForgottenMemberThatReturnsKeepsItsConnection) {
    Stage stage({.forget_after = 1s, .max_members = 2}, {.peer_timeout = 24h});
    std::size_t outcomes = 0;
    stage.node.on_outcome([&](MessageId, Outcome) { ++outcomes; });
    Puppet member(stage, 1);
    for (int absences = 0; absences < 5; ++absences) {
        member.receive();
        member.join();
        ASSERT_TRUE(stage.node.send(member.name, Class::ReliableOrdered, {}));
        stage.run_for(20s);
        ASSERT_FALSE(stage.node.member(member.name));
    }
    EXPECT_EQ(outcomes, 0);
}

TEST(Members, OnlyOneRivalForTheNameIsProbedAtATime) {
    Stage stage(no_probing);
    Puppet liar(stage, 1);
    Puppet mirror(stage, 2);
    liar.join();
    std::uint32_t rivals = 0;
    const auto heap_after = [&](int more_rivals) {
        for (int i = 0; i < more_rivals; ++i) {
            Record rival = restart_of("node", ++rivals);
            rival.endpoint = mirror.address;
            liar.gossip(GossipKind::News, {rival});
            stage.node.step();
            // A node that gets its own ping back takes the rival for its predecessor.
            mirror.send(mirror.receive().at(0));
            stage.node.step();
            liar.receive();
        }
        return heap_bytes();
    };
    const std::int64_t early = heap_after(100);
    EXPECT_LT(heap_after(1000) - early, 16 * kibibyte);
    EXPECT_EQ(stage.node.self().incarnation, rivals + 1);
}

TEST(Application, AHandlerThatAlwaysThrowsLeavesTheBacklogInTheTransport) {
    Stage stage(no_probing);
    Puppet liar(stage, 1);
    liar.join();
    std::uint32_t told = 0;
    stage.node.on_member([&](const Member&) {
        ++told;
        throw std::runtime_error("the application is unwell");
    });
    constexpr std::uint32_t restarts = 500;
    for (std::uint32_t times = 1; times <= restarts; ++times) {
        liar.gossip(GossipKind::News, {restart_of("other", times)});
    }
    while (told < restarts) {
        ASSERT_THROW(stage.node.step(), std::runtime_error);
        ASSERT_LE(stage.node.member("other").value().incarnation - told, 64);
    }
}

TEST(Application, AnyOfThousandsOfIntroducersIsFound) {
    for (const std::uint32_t alive : {0U, 1500U, 2999U}) {
        SimNet net(1, {.delay = 1ms});
        std::vector<Endpoint> introducers;
        introducers.reserve(3000);
        for (std::uint32_t i = 0; i < 3000; ++i) {
            introducers.emplace_back(0x0b000000 + i, 7000);
        }
        Node introducer(net.endpoint(introducers[alive]), {.name = "introducer"});
        Node joiner(net.endpoint(Stage::address), {.name = "joiner"});
        joiner.join(introducers);
        EXPECT_TRUE(net.run_for({&introducer, &joiner}, 5s, [&] {
            return joiner.members().size() == 2;
        })) << alive;
    }
}

} // namespace
} // namespace taut::bounds
