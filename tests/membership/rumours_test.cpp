// Particular packets, put on the simulated network by the test: rumours, recordings and strangers.

#include <gtest/gtest.h>

#include "rig/cluster.h"
#include "rig/packets.h"

namespace taut::rig {
namespace {

using membership::Record;

constexpr Endpoint outsider{0x0a630001, 9000};

void inject(Cluster& cluster, const Endpoint& from, const Endpoint& to, ByteSpan bytes) {
    const Datagram datagram{to, bytes};
    cluster.net.endpoint(from).send({&datagram, 1});
}

/// Has node 0 tell node `to` something, with the stamp that it would use now.
void tell(Cluster& cluster, std::size_t to, const Record& record) {
    const auto stamp = static_cast<membership::Stamp>(cluster.now() / 1us) + 500;
    inject(cluster, Cluster::address(0), Cluster::address(to),
           encode({{.kind = GossipKind::News,
                    .to = cluster[to].self().life,
                    .from = cluster[0].self().life,
                    .stamp = stamp},
                   {record}}));
}

Record accusation(const Member& member, MemberState state, std::uint32_t incarnation) {
    return {member.name, member.life, incarnation, state, member.endpoint};
}

TEST(Rumours, AnAccusationAtTheMaximumIncarnationIsRefuted) {
    Cluster cluster(1);
    cluster.form(5);
    for (const std::uint32_t incarnation : {0x7ffffff0U, 0xf0000000U, 0xffffffffU, 0U}) {
        tell(cluster, 1, accusation(cluster[2].self(), MemberState::Suspect, incarnation));
        cluster.run_for(10s);
        EXPECT_EQ(cluster[2].self().incarnation, incarnation + 1);
        EXPECT_EQ(cluster[4].member("node-2")->incarnation, incarnation + 1);
        EXPECT_EQ(cluster.disagreement(), "");
    }
    EXPECT_EQ(cluster.count(MemberChange::Died), 0);
}

TEST(Rumours, ARestartOutbidsAPredecessorAtTheMaximumIncarnation) {
    Cluster cluster(1);
    cluster.form(5);
    for (const std::uint32_t incarnation : {0x70000000U, 0xe0000000U, 0xfffffffeU}) {
        tell(cluster, 1, accusation(cluster[2].self(), MemberState::Suspect, incarnation));
        cluster.run_for(5s);
    }
    ASSERT_EQ(cluster[2].self().incarnation, 0xffffffff);
    cluster.start(2).join({Cluster::address(0)});
    EXPECT_TRUE(cluster.time_to_agree(5s)) << cluster.disagreement();
}

TEST(Rumours, ADeathRumourIsCheckedBeforeItIsBelieved) {
    Cluster cluster(1);
    cluster.form(5);
    tell(cluster, 1, accusation(cluster[2].self(), MemberState::Dead, 0));
    cluster.run_for(10s);
    EXPECT_TRUE(cluster.log.empty());
    EXPECT_EQ(cluster[2].stats().refutations, 1);
}

TEST(Rumours, AStaleAccusationIsAnsweredWithoutANewIncarnation) {
    Cluster cluster(1);
    cluster.form(3);
    cluster[2].set_metadata("new");
    cluster.run_for(10s);
    std::vector<std::uint32_t> answers;
    cluster[1].observe_membership([&](const MembershipEvent& event) {
        const auto* sent = std::get_if<event::GossipSent>(&event.detail);
        if (sent && sent->to == Cluster::address(0) && !sent->rumours.empty()) {
            answers.push_back(sent->rumours[0].incarnation);
        }
    });
    tell(cluster, 1, accusation(cluster[2].self(), MemberState::Dead, 0));
    cluster.run_for(1s);
    EXPECT_EQ(answers, std::vector<std::uint32_t>{1});
    EXPECT_EQ(cluster[2].self().incarnation, 1);
}

struct Recording {
    Endpoint from;
    Endpoint to;
    std::vector<std::byte> bytes;
};

/// Records joins, suspicions, a death, a leave and new metadata, then lets all be forgotten.
std::vector<Recording> record_a_history(Cluster& cluster) {
    std::vector<Recording> tape;
    cluster.net.tap([&](const DatagramEvent& event) {
        if (event.fate == Fate::Arrived) {
            tape.push_back({event.id.from, event.id.to, {event.bytes.begin(), event.bytes.end()}});
        }
    });
    cluster.form(6);
    cluster[1].set_metadata("old");
    cluster.run_for(1s);
    cluster[1].set_metadata("new");
    cluster[4].leave();
    cluster.crash(5);
    cluster.run_for(5s);
    cluster.net.tap({});
    cluster.crash(4);
    cluster.partition({3});
    cluster.run_for(30s);
    cluster.net.heal();
    cluster.run_for(15s);
    cluster.log.clear();
    return tape;
}

TEST(Replay, NoRecordingMovesAMember) {
    Cluster cluster(1, lan, {.swim = {.forget_after = 5s}});
    const std::vector<Recording> tape = record_a_history(cluster);
    ASSERT_GT(tape.size(), 300);
    for (const Recording& datagram : tape) {
        for (std::size_t i = 0; i < 4; ++i) {
            inject(cluster, datagram.from, Cluster::address(i), datagram.bytes);
            inject(cluster, outsider, Cluster::address(i), datagram.bytes);
        }
        cluster.run_for(1ms);
    }
    cluster.run_for(10s);
    EXPECT_TRUE(cluster.log.empty());
    EXPECT_EQ(cluster.disagreement(), "");
    EXPECT_GT(cluster[0].stats().packets_rejected, 300);
}

TEST(Replay, ARestartedNodeIsDrawnIntoNothingAndAnswersWithNoMoreThanItGot) {
    Cluster old(1);
    const std::vector<Recording> tape = record_a_history(old);
    Cluster cluster(2);
    cluster.start(0);
    std::size_t answers = 0;
    for (const Recording& datagram : tape) {
        const SimStats before = cluster.net.stats();
        inject(cluster, outsider, Cluster::address(0), datagram.bytes);
        cluster.run_for(1s);
        const SimStats after = cluster.net.stats();
        ASSERT_LE(after.datagrams - before.datagrams, 2);
        ASSERT_LE(after.bytes - before.bytes, 2 * datagram.bytes.size());
        answers += after.datagrams - before.datagrams - 1;
    }
    EXPECT_GT(answers, 0);
    EXPECT_EQ(cluster[0].members().size(), 1);
}

TEST(Replay, AnImmediateCopyOfAHandshakeChangesNothing) {
    Cluster cluster(1, {.delay = 1ms, .dup = 1});
    std::size_t admissions = 0;
    cluster.start(0).observe_membership([&](const MembershipEvent& event) {
        const auto* heard = std::get_if<event::RumourHeard>(&event.detail);
        admissions += heard && heard->rumour.member == "node-1" ? 1 : 0;
    });
    cluster.start(1).join({Cluster::address(0)});
    cluster.run_for(3500us);
    EXPECT_EQ(admissions, 1);
}

TEST(Bounds, UnfinishedJoinsFromManyAddressesLeaveNothingBehind) {
    Cluster cluster(1);
    cluster.form(3);
    for (std::uint16_t port = 1; port <= 5000; ++port) {
        const Record claim{"stranger", port};
        inject(cluster, {0x0a630001, port}, Cluster::address(0),
               encode({{.kind = GossipKind::Ping, .from = port, .stamp = 1}, {claim}}));
        inject(cluster, {0x0a630001, port}, Cluster::address(0),
               encode({{.kind = GossipKind::Introduce,
                        .to = cluster[0].self().life,
                        .from = port,
                        .stamp = 2,
                        .cookie = port},
                       {claim}}));
    }
    cluster.start(3).join({Cluster::address(0)});
    cluster.run_for(2s);
    EXPECT_EQ(cluster.disagreement(), "");
    EXPECT_EQ(cluster[0].members().size(), 4);
    EXPECT_GE(cluster[0].stats().packets_rejected, 5000);
}

TEST(Bounds, AFullTableRefusesTheNewAndTheDeadGiveWay) {
    Cluster cluster(1, lan, {.swim = {.max_members = 4}});
    cluster.form(4);
    std::vector<JoinResult> results;
    cluster.start(4).on_join([&](JoinResult result) { results.push_back(result); });
    cluster[4].join({Cluster::address(0)});
    cluster.run_for(10s);
    EXPECT_EQ(cluster[0].members().size(), 4);
    EXPECT_GT(cluster[0].stats().members_refused, 0);
    EXPECT_EQ(results, std::vector{JoinResult::NoAnswer});

    cluster.crash(2);
    EXPECT_TRUE(cluster.time_to_agree()) << cluster.disagreement();
    cluster.run_for(5s);
    EXPECT_EQ(results.back(), JoinResult::Joined);
}

} // namespace
} // namespace taut::rig
