// After faults stop, every live node sees exactly the live nodes, as they are now.

#include <gtest/gtest.h>

#include <algorithm>

#include "rig/cluster.h"

namespace taut::rig {
namespace {

/// Runs `story` on a formed cluster for each seed, then demands agreement that lasts.
void for_each_seed(std::size_t size, const std::function<void(Cluster&)>& story,
                   const Impairments& link = lan, const SwimConfig& swim = {}) {
    for (std::uint64_t seed = 1; seed <= seeds(30); ++seed) {
        SCOPED_TRACE("seed " + std::to_string(seed));
        Cluster cluster(seed, link, {.swim = swim});
        cluster.on_start = [](std::size_t, Node& node) {
            node.on_conflict([](const NameConflict&) { ADD_FAILURE() << "no two have one name"; });
        };
        cluster.form(size);
        cluster.run_a_while();
        story(cluster);
        cluster.net.set_default({.delay = link.delay});
        ASSERT_TRUE(cluster.time_to_agree(swim.suspicion_timeout * 15)) << cluster.disagreement();
        cluster.run_for(15s);
        ASSERT_EQ(cluster.disagreement(), "");
    }
}

std::size_t deaths_of(const Cluster& cluster, std::initializer_list<std::size_t> subjects) {
    return std::ranges::count_if(cluster.log, [&](const Cluster::Sighting& seen) {
        return seen.change == MemberChange::Died && std::ranges::count(subjects, seen.subject) > 0;
    });
}

Node& start_as(Cluster& cluster, std::size_t slot, std::size_t name, const Endpoint& address) {
    return cluster.start(slot, cluster.net.endpoint(address), cluster.config(name));
}

TEST(Convergence, AQuickRestartIsReportedAsOneAndNobodyDies) {
    for_each_seed(6, [](Cluster& cluster) {
        cluster.start(3).join({Cluster::address(0)});
        EXPECT_LE(cluster.time_to_agree().value(), 200ms);
        cluster.run_for(10s);
        EXPECT_EQ(cluster.count(MemberChange::Restarted), 5);
        EXPECT_EQ(cluster.count(MemberChange::Died) + cluster.count(MemberChange::Recovered), 0);
    });
}

TEST(Convergence, RestartOnAnotherAddress) {
    for_each_seed(6, [](Cluster& cluster) {
        cluster.crash(3);
        cluster.run_a_while(6s);
        start_as(cluster, 3, 3, Cluster::address(30)).join({Cluster::address(0)});
        EXPECT_LE(cluster.time_to_agree().value(), 2s);
        EXPECT_EQ(cluster[1].member("node-3")->endpoint, Cluster::address(30));
        EXPECT_EQ(cluster[1].member("node-3")->change, MemberChange::Restarted);
    });
}

TEST(Convergence, TheIntroducerRestartsAndJoinsNobody) {
    for_each_seed(5, [](Cluster& cluster) {
        cluster.crash(0);
        cluster.run_a_while(cluster.random.chance(0.5) ? 5s : 10min);
        cluster.start(0);
    });
}

TEST(Convergence, AMemberRestartsOverAndOverAtTwentyPercentLoss) {
    const auto story = [](Cluster& cluster) {
        for (int life = 0; life < 20; ++life) {
            start_as(cluster, 2, 2, Cluster::address(20 + life % 2)).join({Cluster::address(0)});
            cluster[2].set_metadata("life " + std::to_string(life));
            cluster.run_a_while(800ms);
        }
        cluster.run_for(5s);
        EXPECT_EQ(cluster[2].state(), NodeState::Running);
    };
    for_each_seed(6, story, {.loss = 0.2, .delay = 1ms});
}

TEST(Convergence, AnotherNodeTakesADeadOnesAddress) {
    for_each_seed(6, [](Cluster& cluster) {
        cluster.crash(3);
        cluster.run_a_while(4s);
        start_as(cluster, 9, 9, Cluster::address(3)).join({Cluster::address(0)});
        cluster.run_for(10s);
        EXPECT_EQ(cluster[1].member("node-3")->state, MemberState::Dead);
        EXPECT_EQ(deaths_of(cluster, {9}), 0);
    });
}

TEST(Convergence, TwoNodesSwapAddresses) {
    for_each_seed(5, [](Cluster& cluster) {
        cluster.crash(1);
        cluster.crash(2);
        start_as(cluster, 1, 1, Cluster::address(2)).join({Cluster::address(0)});
        start_as(cluster, 2, 2, Cluster::address(1)).join({Cluster::address(0)});
    });
}

TEST(Convergence, APartitionOutlastsEveryTimeoutAndTheIntroducer) {
    for_each_seed(9, [](Cluster& cluster) {
        cluster.crash(0);
        cluster.partition({1, 2, 3});
        cluster.run_for(11min);
        EXPECT_EQ(cluster[1].members().size(), 3);
        EXPECT_EQ(cluster[4].members().size(), 5);
        cluster[2].set_metadata("changed while apart");
        cluster.start(5).join({Cluster::address(4)});
        cluster.run_for(5s);
        cluster.log.clear();
        cluster.net.heal();
        EXPECT_LE(cluster.time_to_agree().value(), 15s);
        EXPECT_EQ(cluster.count(MemberChange::Died), 0);
    });
}

TEST(Convergence, AHealBringsRecoveriesAndNoSuspicionAtHome) {
    for_each_seed(12, [](Cluster& cluster) {
        cluster.partition({0, 1, 2, 3, 4, 5});
        cluster.run_for(30s);
        EXPECT_EQ(cluster.count(MemberChange::Died), 2 * 6 * 6);
        cluster.log.clear();
        cluster.net.heal();
        cluster.run_for(15s);
        EXPECT_EQ(cluster.count(MemberChange::Recovered), 2 * 6 * 6);
        EXPECT_EQ(cluster.log.size(), 2 * 6 * 6);
    });
}

TEST(Convergence, TwoSurvivorsOfManyFindEachOther) {
    for_each_seed(24, [](Cluster& cluster) {
        cluster.partition({22});
        for (std::size_t i = 0; i < 22; ++i) {
            cluster.crash(i);
        }
        cluster.run_for(6min);
        cluster.net.heal();
        EXPECT_LE(cluster.time_to_agree().value(), 15s);
    });
}

TEST(Convergence, AnAccuserHoldsAStaleIncarnation) {
    for_each_seed(5, [](Cluster& cluster) {
        cluster.partition({4});
        for (int version = 0; version < 5; ++version) {
            cluster[1].set_metadata("version " + std::to_string(version));
            cluster.run_a_while(4s);
        }
        EXPECT_EQ(cluster[4].member("node-1")->incarnation, 0);
        cluster.net.heal();
        cluster.run_for(10s);
        EXPECT_EQ(cluster[4].member("node-1")->metadata, "version 4");
        EXPECT_EQ(cluster[0].member("node-1")->change, MemberChange::Updated);
    });
}

TEST(Convergence, AOneWayLinkKillsNeitherEnd) {
    for (const std::size_t size : {3, 8}) {
        for_each_seed(size, [](Cluster& cluster) {
            cluster.net.set_link(Cluster::address(1), Cluster::address(2), {.loss = 1});
            cluster.run_for(2min);
            EXPECT_TRUE(cluster.log.empty());
        });
    }
}

TEST(Convergence, AMemberThatCannotHearIsDeclaredDeadAndHarmsNobody) {
    for_each_seed(5, [](Cluster& cluster) {
        for (std::size_t i = 0; i < 4; ++i) {
            cluster.net.set_link(Cluster::address(i), Cluster::address(4), {.loss = 1});
        }
        cluster.run_for(1min);
        EXPECT_EQ(cluster[0].member("node-4")->state, MemberState::Dead);
        EXPECT_TRUE(std::ranges::none_of(cluster.log, [](const Cluster::Sighting& seen) {
            return seen.change == MemberChange::Died && seen.observer != 4 && seen.subject != 4;
        }));
        for (std::size_t i = 0; i < 4; ++i) {
            cluster.net.reset_link(Cluster::address(i), Cluster::address(4));
        }
    });
}

TEST(Convergence, StalledNodesGetNoHealthyOneDeclaredDead) {
    const auto story = [](Cluster& cluster) {
        for (int stall = 0; stall < 12; ++stall) {
            for (const std::size_t i : {0, 1, 2, 3}) {
                cluster.pause(i);
            }
            cluster.run_a_while(8s);
            for (const std::size_t i : {0, 1, 2, 3}) {
                cluster.wake(i);
                cluster[i].tick(); // The worst order: timers first, with the answers unread.
                cluster.run_a_while(3ms);
            }
        }
        EXPECT_EQ(deaths_of(cluster, {4, 5, 6, 7}), 0);
    };
    for_each_seed(8, story, {.loss = 0.05, .delay = 1ms});
}

TEST(Convergence, ALeaveAtTwentyPercentLossEndsAsLeft) {
    for (const std::size_t size : {2, 3, 16}) {
        const auto story = [&](Cluster& cluster) {
            cluster[1].leave();
            ASSERT_TRUE(cluster.run_for(5s, [&] { return cluster[1].state() == NodeState::Left; }));
            cluster.crash(1);
            cluster.run_for(20s);
            EXPECT_EQ(cluster.count(MemberChange::Left), size - 1);
            EXPECT_EQ(cluster.count(MemberChange::Died), 0);
        };
        for_each_seed(size, story, {.loss = 0.2, .delay = 1ms});
    }
}

TEST(Convergence, AMemberLeavesAndComesBack) {
    for_each_seed(4, [](Cluster& cluster) {
        cluster[2].leave();
        cluster.run_a_while(1s);
        cluster.start(2).join({Cluster::address(1)});
    });
}

TEST(Convergence, TheLongestMetadataSpreadsUnderLoss) {
    const auto story = [](Cluster& cluster) {
        for (int round = 0; round < 5; ++round) {
            for (std::size_t i = 0; i < cluster.size(); ++i) {
                cluster[i].set_metadata(std::string(max_metadata_size, char('a' + round + i)));
            }
            cluster.run_a_while(300ms);
        }
    };
    for_each_seed(12, story, {.loss = 0.3, .delay = 1ms});
}

TEST(Convergence, TheDeadAreForgottenAndStayForgotten) {
    const auto story = [](Cluster& cluster) {
        cluster.crash(5);
        cluster.run_for(9s);
        EXPECT_EQ(cluster[0].member("node-5")->state, MemberState::Dead);
        cluster.start(6).join({Cluster::address(0)});
        cluster.run_for(30s);
        for (const std::size_t i : {0, 1, 2, 3, 4, 6}) {
            EXPECT_FALSE(cluster[i].member("node-5"));
        }
    };
    for_each_seed(6, story, lan, {.forget_after = 10s});
}

TEST(Convergence, TwoClustersMergeThroughOneJoin) {
    for_each_seed(5, [](Cluster& cluster) {
        for (std::size_t i = 5; i < 10; ++i) {
            cluster.start(i).join({Cluster::address(5)});
        }
        cluster.run_for(5s);
        cluster[7].join({Cluster::address(2)});
    });
}

TEST(Convergence, ClustersWithDifferentNamesNeverMix) {
    Cluster cluster(1);
    cluster.form(3);
    for (std::size_t i = 3; i < 6; ++i) {
        NodeConfig config = cluster.config(i);
        config.session.cluster = "other";
        cluster.start(i, cluster.net.endpoint(Cluster::address(i)), config)
            .join({Cluster::address(0), Cluster::address(3)});
    }
    cluster.run_for(1min);
    for (std::size_t i = 0; i < 6; ++i) {
        const std::vector<Member> view = cluster[i].members();
        ASSERT_EQ(view.size(), 3);
        EXPECT_EQ(view.front().name, i < 3 ? "node-0" : "node-3");
    }
    EXPECT_GT(cluster[0].stats().packets_foreign, 0);
}

TEST(Convergence, TheSlowLinkPresetCopesWithASecondOfRttAndHeavyLoss) {
    const auto story = [](Cluster& cluster) {
        cluster.run_for(10min);
        EXPECT_EQ(cluster.count(MemberChange::Died), 0);
        cluster.crash(3);
    };
    for_each_seed(8, story, {.loss = 0.2, .delay = 500ms, .jitter = 100ms},
                  SwimConfig::slow_link());
}

TEST(Convergence, TheDefaultsFollowARiseInRtt) {
    for_each_seed(8, [](Cluster& cluster) {
        cluster.net.set_default({.delay = 300ms, .jitter = 30ms});
        cluster.run_for(30s);
        EXPECT_EQ(cluster.count(MemberChange::Died), 0);
        cluster.log.clear();
        cluster.run_for(1min);
        EXPECT_TRUE(cluster.log.empty());
    });
}

void strike_at_random(Cluster& cluster) {
    const std::size_t i = cluster.random.below(cluster.size());
    const std::size_t other = cluster.random.below(cluster.size());
    const std::uint64_t fault = cluster.random.below(10);
    if (fault == 0 || !cluster.running(i)) {
        start_as(cluster, i, i, Cluster::address(i > 1 && other % 2 == 0 ? 50 + i : i))
            .join({Cluster::address(0), Cluster::address(1)});
    } else if (fault == 1) {
        cluster.crash(i);
    } else if (fault == 2) {
        cluster[i].leave();
    } else if (fault == 3) {
        cluster.pause(i);
    } else if (fault == 4) {
        cluster.wake(i);
    } else if (fault == 5) {
        cluster.partition({i, other});
    } else if (fault == 6) {
        cluster.net.heal();
    } else if (fault == 7) {
        cluster.net.set_link(Cluster::address(i), Cluster::address(other), {.loss = 1});
    } else {
        cluster[i].set_metadata(std::to_string(cluster.now().count()));
    }
}

TEST(Convergence, AnyMixOfFaults) {
    const auto story = [](Cluster& cluster) {
        for (int fault = 0; fault < 60; ++fault) {
            strike_at_random(cluster);
            cluster.run_a_while(cluster.random.chance(0.2) ? 8s : 200ms);
        }
        cluster.net.heal();
        if (!cluster.running(0)) {
            cluster.start(0).join({Cluster::address(1)});
        }
        for (std::size_t i = 0; i < cluster.size(); ++i) {
            cluster.wake(i);
            for (std::size_t other = 0; other < cluster.size(); ++other) {
                cluster.net.reset_link(Cluster::address(i), Cluster::address(other));
            }
        }
        cluster.run_for(15s);
    };
    for (const Duration forget_after : {1s, 300s}) {
        for_each_seed(8, story, {.loss = 0.1, .delay = 20ms, .jitter = 20ms, .dup = 0.05},
                      {.forget_after = forget_after});
    }
}

/// Passes for a socket bound to `0.0.0.0` on a host that has a loopback and one other address.
class WildcardSocket final : public UdpTransport {
public:
    WildcardSocket(SimNet& net, std::uint32_t host, std::uint16_t port)
        : outer_(net.endpoint({host, port})), loopback_(net.endpoint({0x7f000001, port})) {}

    std::size_t send(std::span<const Datagram> batch) override {
        for (const Datagram& datagram : batch) {
            (datagram.peer.address()[12] == 127 ? loopback_ : outer_).send({&datagram, 1});
        }
        return batch.size();
    }
    std::size_t recv(std::span<Datagram> batch) override {
        const std::size_t count = loopback_.recv(batch);
        return count > 0 ? count : outer_.recv(batch);
    }
    Time now() const override { return outer_.now(); }
    std::uint64_t random() override { return outer_.random(); }
    std::size_t max_datagram() const override { return outer_.max_datagram(); }
    Endpoint local_endpoint() const override { return {0, outer_.local_endpoint().port()}; }

private:
    UdpTransport& outer_;
    UdpTransport& loopback_;
};

TEST(Convergence, WildcardNodesAreReachableByAllEvenIfTheyJoinedOverLoopback) {
    SimNet net(1, lan);
    WildcardSocket sockets[] = {
        {net, 0x0a000001, 7000}, {net, 0x0a000001, 7001}, {net, 0x0a000002, 7002}};
    Node first(sockets[0], {.name = "first"});
    Node neighbour(sockets[1], {.name = "neighbour"});
    Node remote(sockets[2], {.name = "remote"});
    std::vector<JoinResult> results;
    first.on_join([&](JoinResult result) { results.push_back(result); });
    first.join({{0x0a000001, 7000}});
    neighbour.join({{0x7f000001, 7000}});
    remote.join({{0x0a000001, 7000}});
    for (; net.now() < 10s; net.advance(1ms)) {
        first.step();
        neighbour.step();
        remote.step();
    }
    EXPECT_EQ(results, std::vector{JoinResult::Joined}) << "it should recognize its own address";
    EXPECT_EQ(remote.member("first")->endpoint, Endpoint(0x0a000001, 7000));
    EXPECT_EQ(remote.member("neighbour")->endpoint, Endpoint(0x0a000001, 7001));
    EXPECT_EQ(neighbour.member("remote")->endpoint, Endpoint(0x0a000002, 7002));
    EXPECT_EQ(remote.stats().probes_failed + neighbour.stats().probes_failed, 0);

    // Its predecessor's address is its own, which it learns by pinging it.
    {
        const Node crashed = std::move(remote);
    }
    remote = Node(sockets[2], {.name = "remote"});
    remote.join({{0x0a000001, 7000}});
    for (; net.now() < 10s + 100ms; net.advance(1ms)) {
        first.step();
        remote.step();
    }
    EXPECT_EQ(first.member("remote")->life, remote.self().life);
}

} // namespace
} // namespace taut::rig
