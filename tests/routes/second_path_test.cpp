#include "rig.h"

namespace taut::rig {
namespace {

constexpr Impairments fading{.loss = 0.05, .delay = 15ms, .fade = 20ms};

NodeConfig with_redundancy(double redundancy) {
    return {.session = {.redundancy = redundancy}};
}

TEST(SecondPath, RequestAndReplyOutrunFades) {
    for (std::uint64_t seed = 0; seed < seeds(10); ++seed) {
        Mesh mesh(seed, fading, with_redundancy(4));
        mesh.form(5);
        auto& requests = mesh.flow(0, 1, 512);
        auto& replies = mesh.flow(1, 0, 512);
        mesh.on_arrival = [&](const Mesh::Flow& flow) {
            mesh.send(&flow == &requests ? replies : requests);
        };
        mesh.send(requests);
        mesh.run_for(120s);
        std::vector<Duration> round_trips;
        round_trips.reserve(replies.arrived.size());
        for (std::size_t i = 0; i < replies.arrived.size(); ++i) {
            round_trips.push_back(replies.arrived[i] - requests.sent[i]);
        }
        EXPECT_LE(ms(percentile_99(round_trips)), 50) << seed;
    }
}

TEST(SecondPath, AStreamOutrunsFadesWithinItsRedundancy) {
    for (std::uint64_t seed = 0; seed < seeds(10); ++seed) {
        Mesh mesh(seed, fading, with_redundancy(4));
        mesh.form(5);
        const auto& flow = mesh.flow(0, 1, 512);
        const Time warm = mesh.now() + 5s;
        mesh.stream(40s, 3333us);
        ASSERT_TRUE(mesh.drain());
        EXPECT_LE(ms(flow.p99(warm)), 40) << seed;
        EXPECT_EQ(mesh[0].route("node-1")->copies_via.size(), 3U);
        EXPECT_LE(mesh[0].stats("node-1")->repair_bytes_sent, 4 * 540 * flow.sent.size());
    }
}

TEST(SecondPath, ASmallBudgetIsKept) {
    Mesh mesh(1, fading, with_redundancy(0.5));
    mesh.form(5);
    const auto& flow = mesh.flow(0, 1, 512);
    mesh.stream(10s, 3333us);
    const Stats stats = *mesh[0].stats("node-1");
    EXPECT_LE(stats.repair_bytes_sent, (flow.sent.size() + stats.retransmits) * 540 / 2);
}

TEST(SecondPath, IsNotUsedWithoutRedundancyOrAgainstRandomLoss) {
    for (const auto& [link, redundancy] :
         {std::pair(fading, 0.0), std::pair(Impairments{.loss = 0.05, .delay = 15ms}, 4.0)}) {
        Mesh mesh(1, link, with_redundancy(redundancy));
        mesh.form(5);
        mesh.flow(0, 1, 512);
        mesh.stream(20s, 3333us);
        EXPECT_LT(mesh.total(&NodeStats::bytes_relayed), mesh[0].stats("node-1")->bytes_sent / 20);
    }
}

TEST(SecondPath, IsGivenUpWhereTheRoutesFadeTogether) {
    Mesh mesh(1, radio, with_redundancy(4));
    mesh.form(5);
    // The sender's own radio fades.
    mesh.net.drop_if([](const DatagramId& id, ByteSpan) {
        return id.from == Mesh::address(0) && id.sent % 400ms < 20ms;
    });
    mesh.flow(0, 1, 512);
    mesh.stream(10s, 3333us);
    const std::uint64_t on_trial = mesh.total(&NodeStats::bytes_relayed);
    mesh.stream(20s, 3333us);
    EXPECT_LT(mesh.total(&NodeStats::bytes_relayed) - on_trial, 20'000U);
    EXPECT_EQ(mesh[0].route("node-1")->copies_via, Names{});
}

} // namespace
} // namespace taut::rig
