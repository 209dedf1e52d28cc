#include "rig.h"

namespace taut::rig {
namespace {

enum class Cut : std::uint8_t { Out, Back, Both };

void cut(Mesh& mesh, Cut how) {
    if (how != Cut::Back) {
        mesh.set_one_way(0, 1, severed);
    }
    if (how != Cut::Out) {
        mesh.set_one_way(1, 0, severed);
    }
}

TEST(Failover, ACutLinkIsBypassedWithinAQuarterOfASecond) {
    for (std::uint64_t seed = 0; seed < seeds(40); ++seed) {
        for (const Cut how : {Cut::Out, Cut::Back, Cut::Both}) {
            SCOPED_TRACE(testing::Message() << "seed " << seed << ", cut " << int(how));
            Mesh mesh(seed);
            mesh.form(3 + seed % 4);
            const auto& out = mesh.flow(0, 1, seed % 2 == 0 ? 64 : 3000);
            const auto& back = seed % 3 == 0 ? mesh.flow(1, 0) : out;
            mesh.stream(1s);
            mesh.run_a_while(10ms);
            cut(mesh, how);
            mesh.stream(4s);
            ASSERT_TRUE(mesh.drain());
            EXPECT_LE(ms(std::max(out.longest_gap(), back.longest_gap())), 250);
            EXPECT_EQ(mesh.count(MemberChange::Suspected), 0U);
            EXPECT_EQ(mesh.via(0, 1).size(), how == Cut::Back ? 0U : 1U);
            EXPECT_EQ(mesh.via(1, 0).size(), how == Cut::Out ? 0U : 1U);
        }
    }
}

TEST(Failover, TheOnlyMemberThatReachesBothIsFoundAsQuickly) {
    for (std::uint64_t seed = 0; seed < seeds(30); ++seed) {
        Mesh mesh(seed);
        mesh.form(16);
        const auto& flow = mesh.flow(0, 1);
        mesh.stream(1s);
        for (std::size_t other = 0; other < 15; ++other) {
            mesh.set_both_ways(1, other, severed);
        }
        mesh.stream(1s);
        ASSERT_TRUE(mesh.drain());
        EXPECT_LE(ms(flow.longest_gap()), 250) << seed;
        EXPECT_EQ(mesh.via(0, 1), Names{Mesh::name(15)});
    }
}

TEST(Failover, WorksOnQuickSlowAndLossyLinks) {
    for (const Impairments& link : std::vector<Impairments>{{.delay = 100us},
                                                            {.delay = 300ms},
                                                            {.loss = 0.05, .delay = 15ms},
                                                            {.loss = 0.2, .delay = 15ms},
                                                            {.delay = 30ms, .jitter = 20ms},
                                                            {.delay = 20ms, .rate = 64'000}}) {
        for (std::uint64_t seed = 0; seed < seeds(20); ++seed) {
            SCOPED_TRACE(testing::Message() << seed << " " << ms(link.delay) << " " << link.loss);
            Mesh mesh(seed, link);
            mesh.form(4);
            const auto& flow = mesh.flow(0, 1);
            mesh.stream(3s, 50ms);
            cut(mesh, Cut::Both);
            mesh.stream(10s, 50ms);
            ASSERT_TRUE(mesh.drain(10s));
            EXPECT_LE(ms(flow.longest_gap()), ms(1500ms + 12 * link.delay));
            EXPECT_EQ(mesh.count(MemberChange::Died), 0U);
        }
    }
}

TEST(Failover, ARelayThatCrashesOrLeavesIsReplaced) {
    for (std::uint64_t seed = 0; seed < seeds(20); ++seed) {
        Mesh mesh(seed);
        mesh.form(4);
        const auto& flow = mesh.flow(0, 1);
        cut(mesh, Cut::Both);
        mesh.stream(3s);
        const std::size_t relay = mesh.via(0, 1) == Names{Mesh::name(2)} ? 2 : 3;
        seed % 2 == 0 ? mesh.crash(relay) : mesh[relay].leave();
        mesh.stream(10s);
        ASSERT_TRUE(mesh.drain());
        EXPECT_LE(ms(flow.longest_gap()), 400) << seed;
        EXPECT_EQ(mesh.via(0, 1), Names{Mesh::name(5 - relay)});
    }
}

TEST(Failover, NoRouteIsTakenThroughARelayThatLeftWhileItWasTried) {
    for (std::uint64_t seed = 0; seed < seeds(40); ++seed) {
        Mesh mesh(seed);
        mesh.form(3);
        mesh.flow(0, 1);
        mesh.stream(200ms);
        mesh.set_one_way(0, 1, severed);
        mesh.stream(5ms * (1 + seed), 5ms);
        mesh.set_one_way(2, 0, {.delay = 1ms});
        mesh[2].leave();
        for (int i = 0; i < 50; ++i) {
            mesh.stream(5ms, 5ms);
            if (mesh[0].member("node-2")->state == MemberState::Left) {
                ASSERT_EQ(mesh.via(0, 1), Names{}) << seed;
            }
        }
    }
}

TEST(Failover, BothDirectionsLeaveAFarRelayThatCrashesAtOnce) {
    for (std::uint64_t seed = 0; seed < seeds(20); ++seed) {
        Mesh mesh(seed, {.delay = 60ms});
        mesh.form(4);
        mesh.keep_only(4, {{0, 2}, {1, 2}, {2, 3}});
        mesh.flow(0, 1);
        mesh.stream(8s);
        mesh.keep_only(4, {{0, 2}, {1, 2}, {2, 3}, {0, 3}, {1, 3}});
        mesh.run_a_while(20ms);
        mesh.crash(2);
        for (int i = 0; i < 100 && mesh.via(0, 1) != Names{"node-3"}; ++i) {
            mesh.stream(20ms);
        }
        mesh.stream(800ms);
        EXPECT_EQ(mesh.via(1, 0), Names{"node-3"}) << seed;
    }
}

TEST(Failover, TheRouteIsShownAndReturnsToTheDirectLink) {
    Mesh mesh(1);
    mesh.form(3);
    std::vector<std::pair<std::string, RouteReason>> changes;
    mesh[0].observe_membership([&](const MembershipEvent& event) {
        if (const auto* change = std::get_if<event::RouteChanged>(&event.detail)) {
            EXPECT_EQ(change->member, "node-1");
            changes.emplace_back(change->via[0], change->reason);
        }
    });
    mesh.flow(0, 1);
    cut(mesh, Cut::Both);
    mesh.stream(5s);
    EXPECT_EQ(mesh[0].stats("node-1")->relays, 1);
    EXPECT_GT(mesh[2].stats().packets_relayed, 400U);
    mesh.set_both_ways(0, 1, radio);
    mesh.stream(3s);
    ASSERT_TRUE(mesh.drain());
    EXPECT_EQ(mesh[0].stats("node-1")->relays, 0);
    EXPECT_EQ(changes,
              (decltype(changes){{"node-2", RouteReason::Silence}, {"", RouteReason::Shorter}}));
    const std::uint64_t sent = mesh.total(&NodeStats::routing_sent);
    mesh.stream(20s);
    EXPECT_LE(mesh.total(&NodeStats::routing_sent), sent + 4);
}

TEST(Failover, ALossyLinkGivesWayToACleanRelayAndStaysUnused) {
    for (std::uint64_t seed = 0; seed < seeds(20); ++seed) {
        for (const double loss : {0.8, 0.5, 0.3}) {
            SCOPED_TRACE(testing::Message() << "seed " << seed << ", loss " << loss);
            Mesh mesh(seed);
            mesh.form(3 + seed % 3);
            const auto& flow = mesh.flow(0, 1);
            mesh.stream(seed % 2 == 0 ? 1s : 0s);
            mesh.set_both_ways(0, 1, {.loss = loss, .delay = 15ms});
            const Time settled = mesh.now() + (loss > 0.7 ? 3s : 10s);
            mesh.stream(30s);
            ASSERT_TRUE(mesh.drain());
            EXPECT_LE(ms(flow.p99(settled)), 100);
            EXPECT_EQ(mesh.via(0, 1).size(), 1U);
        }
    }
}

TEST(Failover, AMuchQuickerRelayIsPreferredInThatDirectionOnly) {
    Mesh mesh(1);
    mesh.form(3);
    mesh.set_one_way(0, 1, {.delay = 300ms});
    mesh.run_for(5s);
    const auto& flow = mesh.flow(0, 1);
    mesh.stream(30s);
    EXPECT_EQ(mesh.via(0, 1), Names{"node-2"});
    EXPECT_EQ(mesh.via(1, 0), Names{});
    EXPECT_LE(ms(flow.p99(mesh.now() - 10s)), 35);
}

TEST(Failover, ALinkThatKeepsFailingIsTrustedLessEachTime) {
    Mesh mesh(1);
    mesh.form(3);
    mesh.flow(0, 1);
    for (int i = 0; i < 20; ++i) {
        mesh.set_both_ways(0, 1, severed);
        mesh.stream(1s);
        mesh.set_both_ways(0, 1, radio);
        mesh.stream(2s);
    }
    ASSERT_TRUE(mesh.drain());
    EXPECT_LE(mesh[0].stats().route_changes, 7U);
}

TEST(Failover, WithNoChainTheSenderIsTold) {
    Mesh mesh(1);
    mesh.form(4);
    std::vector<Outcome> outcomes;
    mesh[0].on_outcome([&](MessageId, Outcome outcome) { outcomes.push_back(outcome); });
    mesh.keep_only(4, {{0, 2}, {1, 3}});
    mesh.send(mesh.flow(0, 1));
    mesh.run_for(40s);
    EXPECT_EQ(outcomes, std::vector{Outcome::Dropped});
    EXPECT_EQ(mesh[0].send("node-1", Class::Unreliable, {}).status, SendStatus::MemberDown);
}

TEST(Failover, IsNoSlowerForAPauseThatOnceStretchedTheRoundTrip) {
    for (std::uint64_t seed = 0; seed < seeds(20); ++seed) {
        Mesh mesh(seed);
        mesh.form(4);
        auto& out = mesh.flow(0, 1);
        auto& back = mesh.flow(1, 0);
        for (int i = 0; i < 6; ++i) {
            mesh.pause(0);
            mesh.send(back);
            mesh.run_for(1500ms);
            mesh.wake(0);
            mesh.run_for(100ms);
        }
        mesh.run_for(10s);
        cut(mesh, Cut::Back);
        mesh.send(out);
        mesh.run_for(400ms);
        EXPECT_EQ(mesh[0].stats("node-1")->messages_delivered, 1U) << seed;
    }
}

} // namespace
} // namespace taut::rig
