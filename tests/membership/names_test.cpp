// Two live nodes with one name.

#include <gtest/gtest.h>

#include <map>

#include "rig/cluster.h"

namespace taut::rig {
namespace {

struct Namesakes {
    explicit Namesakes(std::uint64_t seed, std::size_t size) : cluster(seed) {
        cluster.on_start = [this](std::size_t i, Node& node) {
            node.on_conflict([this, i](const NameConflict& event) { events[i].push_back(event); });
        };
        cluster.form(size);
    }

    /// Starts node 9 under node 1's name.
    Node& start_twin() {
        return cluster.start(9, cluster.net.endpoint(Cluster::address(9)), cluster.config(1));
    }

    void expect_one_survivor() {
        cluster.run_for(30s);
        ASSERT_NE(cluster.running(1), cluster.running(9));
        const std::size_t loser = cluster.running(1) ? 9 : 1;
        EXPECT_EQ(cluster[loser].state(), NodeState::NameTaken);
        ASSERT_FALSE(events[loser].empty());
        EXPECT_TRUE(events[loser].back().yielded);
        EXPECT_EQ(events[loser].back().rival, Cluster::address(10 - loser));
        EXPECT_EQ(cluster.disagreement(), "");
    }

    Cluster cluster;
    std::map<std::size_t, std::vector<NameConflict>> events;
};

TEST(Names, ANewcomerGivesWayAndTheClusterIsNotDisturbed) {
    for (std::uint64_t seed = 1; seed <= seeds(40); ++seed) {
        Namesakes story(seed, 4);
        Node& twin = story.start_twin();
        twin.set_metadata("set before the join");
        twin.join({Cluster::address(seed % 2)});
        story.expect_one_survivor();
        EXPECT_TRUE(story.cluster.running(1));
        ASSERT_EQ(story.events[1].size(), 1);
        EXPECT_FALSE(story.events[1][0].yielded);
        EXPECT_EQ(story.events[1][0].rival, Cluster::address(9));
        EXPECT_TRUE(std::ranges::all_of(
            story.cluster.log, [](const Cluster::Sighting& seen) { return seen.observer == 9; }));
        EXPECT_EQ(twin.send("node-0", Class::Unreliable, {}).status, SendStatus::Closed);
        EXPECT_FALSE(twin.next_deadline());
    }
}

TEST(Names, OneSurvivesUnderLoss) {
    for (std::uint64_t seed = 1; seed <= seeds(60); ++seed) {
        SCOPED_TRACE(seed);
        Namesakes story(seed, 4);
        story.cluster.net.set_default({.loss = 0.2, .delay = 1ms});
        story.start_twin().join({Cluster::address(0), Cluster::address(2)});
        story.cluster.run_for(10s);
        story.cluster.net.set_default(lan);
        story.expect_one_survivor();
    }
}

TEST(Names, OneSurvivesWhenTheyMeetAfterAPartition) {
    for (std::uint64_t seed = 1; seed <= seeds(40); ++seed) {
        SCOPED_TRACE(seed);
        Namesakes story(seed, 5);
        story.cluster.partition({0, 1});
        story.cluster.run_a_while(seed % 2 == 0 ? 10s : 12min);
        story.start_twin().join({Cluster::address(3)});
        story.cluster.run_for(5s);
        story.cluster.net.heal();
        story.expect_one_survivor();
    }
}

TEST(Names, OneSurvivesWhenTheyCannotReachEachOther) {
    for (std::uint64_t seed = 1; seed <= seeds(40); ++seed) {
        SCOPED_TRACE(seed);
        Namesakes story(seed, 4);
        story.cluster.net.set_link(Cluster::address(1), Cluster::address(9), {.loss = 1});
        story.cluster.net.set_link(Cluster::address(9), Cluster::address(1), {.loss = 1});
        story.start_twin().join({Cluster::address(0)});
        story.expect_one_survivor();
    }
}

TEST(Names, OneSurvivesWhenTwoLoneNodesDialEachOther) {
    for (std::uint64_t seed = 1; seed <= seeds(40); ++seed) {
        SCOPED_TRACE(seed);
        Namesakes story(seed, 0);
        story.cluster.net.set_default({.delay = 2ms, .jitter = 2ms});
        story.cluster.start(1).join({Cluster::address(9)});
        story.start_twin().join({Cluster::address(1)});
        story.expect_one_survivor();
    }
}

TEST(Names, AProbeOfALifeEndsWhenThatIsReplaced) {
    Cluster cluster(1);
    cluster.form(2);
    cluster.crash(1);
    unsigned attempts = 0;
    cluster[0].observe_membership([&](const MembershipEvent& event) {
        if (const auto* sent = std::get_if<event::ProbeSent>(&event.detail)) {
            attempts = std::max(attempts, sent->attempt);
        }
    });
    ASSERT_TRUE(cluster.run_for(5s, [&] { return attempts == 1; }));
    cluster.start(1).join({Cluster::address(0)});
    cluster.run_for(5s);
    EXPECT_EQ(cluster.count(MemberChange::Restarted), 1U);
    EXPECT_EQ(attempts, 1U);
}

TEST(Names, TwoMembersMeetThoughEachSawAnEarlierLifeOfTheOtherLeave) {
    SimNet net(1, {.delay = 1ms});
    Node b(net.endpoint({2, 2}), {.name = "b"});
    Node c(net.endpoint({3, 3}), {.name = "c"});
    const auto visit = [&net](Node& host, const char* name, const Endpoint& address) {
        Node earlier(net.endpoint(address), {.name = name});
        earlier.join({host.self().endpoint});
        net.run_for({&host, &earlier}, 1s);
        earlier.leave();
        net.run_for({&host, &earlier}, 1s);
        ASSERT_EQ(host.member(name)->state, MemberState::Left);
    };
    visit(b, "c", {4, 4});
    visit(c, "b", {5, 5});

    Node a(net.endpoint({1, 1}), {.name = "a"});
    a.join({b.self().endpoint, c.self().endpoint});
    net.run_for({&a, &b, &c}, 10s);
    EXPECT_EQ(b.member("c")->life, c.self().life);
    EXPECT_EQ(c.member("b")->life, b.self().life);
}

} // namespace
} // namespace taut::rig
