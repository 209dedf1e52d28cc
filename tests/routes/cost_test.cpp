#include "rig.h"

namespace taut::rig {
namespace {

TEST(Cost, AHealthyMeshSendsNothingForRouting) {
    for (const std::size_t size : {3U, 16U, 100U}) {
        Mesh mesh(size);
        mesh.form(size);
        mesh.flow(0, 1, 2000);
        mesh.flow(2, 0);
        mesh.stream(10s);
        EXPECT_EQ(mesh.total(&NodeStats::routing_sent), 0U);
        EXPECT_EQ(mesh.total(&NodeStats::packets_relayed), 0U);
    }
}

TEST(Cost, AFlowThatFillsANarrowLinkDoesNotTakeItsOwnQueueForAFault) {
    for (const std::uint64_t rate : {64'000U, 256'000U, 1'000'000U}) {
        Mesh mesh(1, {.delay = 20ms, .rate = rate, .queue = 30'000});
        mesh.form(4);
        const auto& flow = mesh.flow(0, 1, rate / 50);
        mesh.stream(20s, 125ms);
        EXPECT_GT(flow.arrived.size(), 90U) << rate; // The link carries 125.
        EXPECT_LE(mesh.total(&NodeStats::route_changes), 6U) << rate;
        EXPECT_EQ(mesh.via(0, 1), Names{}) << rate;
    }
}

/// Member 0 is left with 100 kbit/s and a second of queue, for all that it sends.
void form_five_and_narrow_an_uplink(Mesh& mesh) {
    mesh.form(5);
    for (std::size_t i = 1; i < 5; ++i) {
        mesh.set_one_way(0, i, {.delay = 1ms, .rate = 100'000, .queue = 12'500, .bottleneck = 1});
    }
}

TEST(Cost, ScoutsDoNotFloodAnUplinkThatHasNarrowed) {
    constexpr std::uint64_t bytes_that_fit = 250'000;
    for (std::uint64_t seed = 0; seed < seeds(10); ++seed) {
        Mesh mesh(seed, lan);
        form_five_and_narrow_an_uplink(mesh);
        const auto& flow = mesh.flow(0, 1, 2000);
        mesh.stream(20s, 100ms);
        EXPECT_LT(mesh[0].stats().routing_bytes_sent, bytes_that_fit * 15 / 100) << seed;
        EXPECT_GT(flow.arrived.size() * 2000, bytes_that_fit * 6 / 10) << seed;
        EXPECT_EQ(mesh.total(&NodeStats::route_changes), 0U) << seed;
    }
}

TEST(Cost, AnswersToScoutsLeaveACappedNodeRoomForItsMessages) {
    constexpr std::size_t size = 16;
    for (std::uint64_t seed = 0; seed < seeds(10); ++seed) {
        Mesh mesh(seed, {.delay = 100us});
        mesh.form(size);
        mesh[0].set_max_total_rate(200'000);
        const auto& own = mesh.flow(0, 1);
        mesh.stream(1s, 100ms);
        for (std::size_t i = 2; i < size; ++i) {
            mesh.set_one_way(i, 0, {.loss = 0.3, .delay = 100us});
            mesh.flow(i, 0);
        }
        mesh.stream(10s, 100ms);
        EXPECT_LE(ms(own.longest_gap()), 1000) << seed;
    }
}

TEST(Cost, WhereEveryLinkIsAsLossyRoutesStayDirectAndScoutsCostLittle) {
    for (const double loss : {0.01, 0.05, 0.2}) {
        for (const Duration interval : {10ms, 100ms}) {
            SCOPED_TRACE(testing::Message() << loss << " " << ms(interval));
            Mesh mesh(1, {.loss = loss, .delay = 15ms});
            mesh.form(5);
            mesh.flow(0, 1, 512);
            mesh.stream(120s, interval);
            const Stats stats = *mesh[0].stats("node-1");
            EXPECT_LT(mesh.total(&NodeStats::routing_bytes_sent), stats.bytes_sent / 10);
            EXPECT_LT(mesh.total(&NodeStats::bytes_relayed), stats.bytes_sent / 10);
        }
    }
}

TEST(Cost, NeitherAFarMembersHandshakeNorJitterDrawsScouts) {
    for (const Impairments& link :
         std::vector<Impairments>{{.delay = 100ms}, {.delay = 20ms, .jitter = 10ms}}) {
        for (std::uint64_t seed = 0; seed < seeds(10); ++seed) {
            Mesh mesh(seed, link);
            mesh.form(4);
            mesh.run_for(10s);
            const std::uint64_t before = mesh.total(&NodeStats::routing_sent);
            mesh.flow(2, 3);
            mesh.stream(60s, 100ms);
            EXPECT_EQ(mesh.total(&NodeStats::routing_sent), before)
                << seed << " " << ms(link.delay);
        }
    }
}

TEST(Cost, AnswersToOthersScoutsDoNotKeepADeepQueueFull) {
    for (std::uint64_t seed = 0; seed < seeds(10); ++seed) {
        Mesh mesh(seed, lan);
        form_five_and_narrow_an_uplink(mesh);
        auto& flow = mesh.flow(0, 1, 2000);
        for (int i = 0; i < 70; ++i) {
            mesh.send(flow);
        }
        mesh.run_for(5s);
        const std::size_t before = flow.arrived.size();
        mesh.run_for(5s);
        EXPECT_GE(flow.arrived.size() - before, 20U) << seed; // The link carries 31.
    }
}

TEST(Cost, TheSearchForADatagramSizeKeepsToTheNodesCap) {
    Mesh mesh(1, lan, {.max_total_rate = 80'000});
    mesh.form(2);
    mesh.set_both_ways(0, 1, {.delay = 1ms, .mtu = 576});
    auto& flow = mesh.flow(0, 1, 3000);
    mesh.send(flow);
    const Time start = mesh.now();
    while (!flow.complete() && mesh.now() < start + 10s) {
        mesh.run_for(50ms);
        const double earned = 10 * ms(mesh.now() - start);
        ASSERT_LE(static_cast<double>(mesh[0].stats("node-1")->bytes_sent), earned + 4000);
    }
    EXPECT_TRUE(flow.complete());
}

} // namespace
} // namespace taut::rig
