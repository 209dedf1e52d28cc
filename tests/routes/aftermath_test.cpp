// Routes that are chosen while what a node knows still dates from some earlier trouble.

#include "rig.h"

namespace taut::rig {
namespace {

void set_every_link(Mesh& mesh, const Impairments& link) {
    for (std::size_t a = 0; a < mesh.size(); ++a) {
        for (std::size_t b = 0; b < a; ++b) {
            mesh.set_both_ways(a, b, link);
        }
    }
}

TEST(Aftermath, LongDelaysThatHaveEndedDoNotHoldUpADetour) {
    for (std::uint64_t seed = 0; seed < seeds(20); ++seed) {
        Mesh mesh(seed, {.delay = 600ms}, {.swim = SwimConfig::patient()});
        mesh.form(3);
        set_every_link(mesh, radio);
        mesh.set_both_ways(0, 1, severed);
        mesh.send(mesh.flow(0, 1));
        EXPECT_TRUE(mesh.drain(2500ms)) << seed;
    }
}

TEST(Aftermath, PromptAcksShowThatALinkNoLongerHoldsPings) {
    for (std::uint64_t seed = 0; seed < seeds(200); ++seed) {
        Mesh mesh(seed, radio, {.swim = {.suspicion_timeout = 30s}});
        mesh.form(3 + seed % 3);
        const auto& flow = mesh.flow(0, 1);
        const auto delay_uplink = [&](const Impairments& link) {
            for (std::size_t to = 1; to < mesh.size(); ++to) {
                mesh.set_one_way(0, to, link);
            }
        };
        delay_uplink({.delay = 4s});
        mesh.run_for(6s);
        mesh.run_a_while(4s);
        delay_uplink(radio);
        mesh.run_for(2s);
        mesh.stream(400ms, 4ms); // Enough samples to bring the RTO down.
        mesh.set_both_ways(0, 1, severed);
        mesh.stream(6s);
        EXPECT_LE(ms(flow.longest_gap()), 1500) << seed;
    }
}

TEST(Aftermath, ALongQueueToOneMemberDoesNotExplainALaterCutToAnother) {
    for (std::uint64_t seed = 0; seed < seeds(20); ++seed) {
        Mesh mesh(seed, radio, {.swim = SwimConfig::patient()});
        mesh.form(4);
        auto& slow = mesh.flow(0, 3);
        for (const Duration delay : {15ms, 300ms, 1000ms, 2500ms, 5000ms}) {
            for (std::size_t from = 0; from < 3; ++from) {
                mesh.set_one_way(from, 3, {.delay = delay});
            }
            mesh.send(slow);
            mesh.run_for(delay + 100ms);
        }
        mesh.crash(3);
        const auto& flow = mesh.flow(0, 1);
        mesh.stream(1500ms);
        mesh.set_both_ways(0, 1, severed);
        mesh.stream(3s);
        EXPECT_GT(flow.arrived.back(), mesh.now() - 100ms) << seed;
    }
}

TEST(Aftermath, AFarLinkThatKeptFailingIsTakenBackWithinSeconds) {
    constexpr Impairments far{.delay = 100ms};
    for (std::uint64_t seed = 0; seed < seeds(10); ++seed) {
        Mesh mesh(seed, far);
        mesh.form(3);
        mesh.flow(0, 1);
        for (int i = 0; i < 5; ++i) {
            mesh.set_both_ways(0, 1, severed);
            mesh.stream(2s);
            mesh.set_both_ways(0, 1, far);
            const Time mended = mesh.now();
            while (!mesh.via(0, 1).empty()) {
                mesh.stream(100ms);
                ASSERT_LE(ms(mesh.now() - mended), 18'000) << seed << " " << i;
            }
        }
    }
}

TEST(Aftermath, OnlyANeighbourBecomesAGatewayWhenTheHubIsSuspected) {
    for (std::uint64_t seed = 0; seed < seeds(20); ++seed) {
        Mesh mesh(seed);
        mesh.form(6);
        mesh.keep_only(6, {{0, 1}, {0, 2}, {0, 3}, {0, 4}, {0, 5}});
        mesh.run_for(15s);
        mesh.pause(0);
        mesh.run_for(1500ms);
        mesh.wake(0);
        mesh.run_for(3s);
        for (std::size_t leaf = 1; leaf < 6; ++leaf) {
            EXPECT_EQ(mesh[leaf].self().gateway, mesh[0].self().life) << seed << " " << leaf;
        }
    }
}

TEST(Aftermath, AWayThatHasSlowedCostsFewResends) {
    for (const Duration delay : {40ms, 120ms}) {
        for (std::uint64_t seed = 0; seed < seeds(20); ++seed) {
            SCOPED_TRACE(testing::Message() << seed << " " << ms(delay));
            Mesh mesh(seed, {.delay = 100us, .jitter = 50us},
                      {.session = {.rto_floor = 5ms,
                                   .redundancy = static_cast<double>(seed % 2),
                                   .congestion = Congestion::Fixed}});
            mesh.form(3 + seed % 3);
            mesh.flow(0, 1);
            mesh.stream(30ms, 15ms);
            mesh.set_both_ways(0, 1, {.delay = delay, .jitter = delay / 10});
            mesh.stream(2s, 15ms);
            const std::uint64_t before = mesh[0].stats("node-1")->packets_lost;
            mesh.stream(3s, 15ms);
            EXPECT_LE(mesh[0].stats("node-1")->packets_lost - before, 30U);
        }
    }
}

TEST(Aftermath, ANewcomerReachesAMemberBehindAGatewayInAFewRoundTrips) {
    for (std::uint64_t seed = 0; seed < seeds(20); ++seed) {
        Mesh mesh(seed, {.delay = 60ms});
        mesh.form(1);
        mesh.join_behind_nat(1, NatKind::Symmetric);
        mesh.run_for(3s);
        mesh.join_behind_nat(2, NatKind::Symmetric);
        ASSERT_TRUE(mesh.run_for(2s, [&] { return mesh[2].member("node-1").has_value(); }));
        const auto& flow = mesh.flow(2, 1);
        mesh.stream(20ms);
        ASSERT_TRUE(mesh.drain(5s));
        EXPECT_LE(ms(flow.arrived[0] - flow.sent[0]), 750) << seed;
    }
}

} // namespace
} // namespace taut::rig
