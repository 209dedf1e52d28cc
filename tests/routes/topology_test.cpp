#include "rig.h"

namespace taut::rig {
namespace {

Links all_but_a_leaf(std::size_t count, std::size_t leaf, std::size_t neighbour) {
    Links links{{leaf, neighbour}};
    for (std::size_t a = 0; a < count; ++a) {
        for (std::size_t b = 0; b < a; ++b) {
            if (a != leaf && b != leaf) {
                links.emplace_back(a, b);
            }
        }
    }
    return links;
}

/// A message between every two, in both directions.
void expect_all_reach_all(Mesh& mesh) {
    for (std::size_t from = 0; from < mesh.size(); ++from) {
        for (std::size_t to = 0; to < mesh.size(); ++to) {
            if (from != to) {
                mesh.send(mesh.flow(from, to));
            }
        }
    }
    EXPECT_TRUE(mesh.drain(10s));
}

TEST(Topology, AMemberThatHearsOnlyOneOtherGetsEverythingAndNobodyIsSuspected) {
    for (std::uint64_t seed = 0; seed < seeds(30); ++seed) {
        SCOPED_TRACE(seed);
        Mesh mesh(seed);
        const bool from_the_start = seed % 2 == 0;
        if (!from_the_start) {
            mesh.form(11);
        }
        mesh.keep_only(11, all_but_a_leaf(11, 10, 0));
        for (std::size_t i = 0; from_the_start && i < 11; ++i) {
            mesh.start(i).join({Mesh::address(0)});
        }
        mesh.run_for(1s);
        mesh.flow(3, 10);
        mesh.flow(10, 4);
        mesh.stream(9s);
        EXPECT_EQ(mesh.count(MemberChange::Died), 0U);
        mesh.log = {};
        mesh.stream(20s);
        expect_all_reach_all(mesh);
        EXPECT_EQ(mesh.count(MemberChange::Suspected), 0U);
    }
}

TEST(Topology, AChainOfFiveWorksEndToEndSoonAfterTheLastJoin) {
    for (std::uint64_t seed = 0; seed < seeds(40); ++seed) {
        SCOPED_TRACE(seed);
        Mesh mesh(seed);
        mesh.keep_only(5, chain(5));
        for (std::size_t i = 0; i < 5; ++i) {
            mesh.run_a_while(seed % 2 == 0 ? 1ms : 3s);
            mesh.start(i).join({Mesh::address(i == 0 ? 0 : i - 1)});
        }
        const Time limit = mesh.now() + 5s;
        ASSERT_TRUE(
            mesh.run_for(5s, [&] { return mesh[0].member("node-4") && mesh[4].member("node-0"); }));
        mesh.send(mesh.flow(0, 4));
        mesh.send(mesh.flow(4, 0, 5000));
        EXPECT_TRUE(mesh.drain(limit - mesh.now()));
        EXPECT_EQ(mesh.via(0, 4), (Names{"node-1", "node-2", "node-3"}));
        mesh.stream(10s);
        EXPECT_EQ(mesh.count(MemberChange::Died), 0U);
        mesh.log = {};
        mesh.run_for(30s);
        expect_all_reach_all(mesh);
        EXPECT_EQ(mesh.count(MemberChange::Suspected), 0U);
    }
}

TEST(Topology, ARingOfOneWayLinksNeedsAnotherWayBack) {
    for (std::uint64_t seed = 0; seed < seeds(20); ++seed) {
        for (const std::size_t size : {3U, 4U, 5U}) {
            SCOPED_TRACE(testing::Message() << seed << " " << size);
            Mesh mesh(seed);
            mesh.form(size);
            mesh.keep_only(size, {});
            for (std::size_t i = 0; i < size; ++i) {
                mesh.set_one_way(i, (i + 1) % size, radio);
            }
            mesh.run_for(20s);
            expect_all_reach_all(mesh);
            EXPECT_EQ(mesh.disagreement(), "");
        }
    }
}

TEST(Topology, RandomMeshesConnectEveryPair) {
    for (std::uint64_t seed = 0; seed < seeds(30); ++seed) {
        SCOPED_TRACE(seed);
        Mesh mesh(seed, {.loss = seed % 2 == 0 ? 0.0 : 0.03, .delay = 5ms + seed % 3 * 15ms});
        const std::size_t size = seed == 11 ? 64 : 6 + mesh.random.below(15);
        mesh.form(size);
        // No member is more than two links from node 0, and so none four from another.
        const std::size_t hubs = 1 + mesh.random.below(4);
        Links links;
        for (std::size_t i = 1; i < size; ++i) {
            links.emplace_back(i, i <= hubs ? 0 : 1 + mesh.random.below(hubs));
            if (mesh.random.chance(0.3)) {
                links.emplace_back(i, mesh.random.below(i));
            }
        }
        mesh.keep_only(size, links);
        mesh.run_for(20s + size * 500ms);
        ASSERT_EQ(mesh.disagreement(), "");
        expect_all_reach_all(mesh);
    }
}

TEST(Topology, ALargeMeshStillFindsOneRelay) {
    Mesh mesh(1);
    mesh.form(100);
    mesh.keep_only(100, all_but_a_leaf(100, 99, 50));
    mesh.run_for(15s);
    for (std::size_t i = 0; i < 10; ++i) {
        mesh.flow(i, 99);
        mesh.flow(99, i + 10);
    }
    mesh.log = {};
    mesh.stream(2s, 200ms);
    EXPECT_TRUE(mesh.drain());
    EXPECT_EQ(mesh.via(0, 99), Names{"node-50"});
    EXPECT_EQ(mesh.count(MemberChange::Suspected), 0U);
}

TEST(Topology, ARestartAtTheFarEndOfAChainIsNoticed) {
    Mesh mesh(1);
    mesh.form(4);
    mesh.keep_only(4, chain(4));
    mesh.run_for(15s);
    mesh.start(3).join({Mesh::address(2)});
    ASSERT_TRUE(mesh.time_to_agree(5s));
    expect_all_reach_all(mesh);
}

TEST(Topology, ASuccessorOutbidsAPredecessorThatOnlyADistantMemberRemembers) {
    Mesh mesh(1);
    mesh.form(3);
    mesh.crash(1);
    mesh.crash(2);
    mesh.run_for(20s);
    mesh.keep_only(3, {{1, 2}});
    mesh.start(1);
    mesh.start(2).join({Mesh::address(1)});
    mesh.run_for(5s);
    mesh.set_both_ways(0, 1, radio);
    ASSERT_TRUE(mesh.time_to_agree(30s)) << mesh.disagreement();
    expect_all_reach_all(mesh);
}

TEST(Topology, TwoHalvesThatMeetAgainOverOneLinkLearnAllOfEachOther) {
    for (std::uint64_t seed = 0; seed < seeds(40); ++seed) {
        NodeConfig base;
        base.swim.forget_after = 1s;
        Mesh mesh(seed, lan, base);
        mesh.form(4);
        mesh.keep_only(4, {{0, 1}, {2, 3}});
        mesh.run_for(20s);
        mesh.keep_only(4, chain(4));
        mesh[1].join({Mesh::address(2)});
        EXPECT_TRUE(mesh.time_to_agree(15s)) << seed << ": " << mesh.disagreement();
    }
}

TEST(Topology, ACutIsBypassedThoughTheFirstMissedPingAccuses) {
    NodeConfig base;
    base.swim.probe_attempts = 1;
    Mesh mesh(1, radio, base);
    mesh.form(3);
    mesh.set_both_ways(0, 1, severed);
    mesh.run_for(10s);
    mesh.log = {};
    mesh.run_for(10s);
    EXPECT_EQ(mesh.count(MemberChange::Suspected), 0U);
    EXPECT_EQ(mesh.via(0, 1), Names{"node-2"});
}

TEST(Topology, ASenderLearnsOverAOneWayLinkThatItsConnectionWasForgotten) {
    NodeConfig base;
    base.swim.forget_after = 1s;
    base.session.peer_timeout = 3s;
    Mesh mesh(1, radio, base);
    mesh.start(1);
    mesh.start(2).join({Mesh::address(1)});
    mesh.start(0, mesh.net.endpoint(Mesh::address(0)), {.name = Mesh::name(0)})
        .join({Mesh::address(2)});
    ASSERT_TRUE(mesh.time_to_agree());
    auto& flow = mesh.flow(0, 1);
    mesh.send(flow);
    ASSERT_TRUE(mesh.drain());
    mesh.run_for(1s);
    mesh.partition({1});
    mesh.run_for(20s);
    ASSERT_FALSE(mesh[1].member("node-0"));
    mesh.net.heal();
    mesh.set_one_way(1, 0, severed);
    mesh.run_for(20s);
    std::vector<Outcome> outcomes;
    mesh[0].on_outcome([&](MessageId, Outcome outcome) { outcomes.push_back(outcome); });
    mesh.send(flow);
    mesh.run_for(1s);
    EXPECT_EQ(outcomes.size(), 1U);
}

TEST(SmallPaths, TheLongestRecordsSpreadWhereDatagramsAreAtMost528Bytes) {
    Mesh mesh(1, {.delay = 15ms, .mtu = 528}, {.metadata = std::string(max_metadata_size, 'm')});
    mesh.form(2);
    mesh[1].set_metadata(std::string(max_metadata_size, 'n'));
    EXPECT_TRUE(mesh.time_to_agree(1s));
    mesh.run_for(10s);
    EXPECT_EQ(mesh.count(MemberChange::Suspected), 0U);
}

} // namespace
} // namespace taut::rig
