#include "rig.h"
#include "support/datagrams.h"
#include "wire/route_header.h"

namespace taut::rig {
namespace {

/// Nodes 0 and 1 reach each other only through node 2.
void form_triangle(Mesh& mesh, const RelayConfig& relay) {
    mesh.form(2);
    NodeConfig config = mesh.config(2);
    config.relay = relay;
    mesh.start(2, mesh.net.endpoint(Mesh::address(2)), config).join({Mesh::address(0)});
    ASSERT_TRUE(mesh.time_to_agree());
    mesh.set_both_ways(0, 1, severed);
}

TEST(Relay, OneThatDeclinesCarriesNothing) {
    Mesh mesh(1);
    form_triangle(mesh, {.enabled = false});
    const auto& flow = mesh.flow(0, 1);
    mesh.stream(1s);
    EXPECT_FALSE(mesh[0].member("node-2")->relays);
    EXPECT_TRUE(flow.arrived.empty());
    mesh.start(3).join({Mesh::address(2)});
    EXPECT_TRUE(mesh.drain(10s));
    EXPECT_EQ(mesh.via(0, 1), Names{"node-3"});
    EXPECT_EQ(mesh[2].stats().packets_relayed, 0U);
}

TEST(Relay, KeepsToItsCapAndItsOwnMessagesDoNotWait) {
    Mesh mesh(1);
    form_triangle(mesh, {.max_rate = 1'000'000});
    const auto& bulk = mesh.flow(0, 1, 4000);
    const auto& own = mesh.flow(2, 1);
    mesh.stream(2s);
    const std::uint64_t before = mesh[2].stats().bytes_relayed;
    const std::size_t arrived_before = bulk.arrived.size();
    mesh.stream(5s);
    EXPECT_LE(mesh[2].stats().bytes_relayed - before, 5 * 125'000U + 2000);
    EXPECT_GE((bulk.arrived.size() - arrived_before) * 4000, 5 * 95'000U);
    EXPECT_EQ(ms(own.p99(mesh.now() - 5s)), 15);
    EXPECT_TRUE(mesh.drain(20s));
    EXPECT_EQ(mesh.count(MemberChange::Suspected), 0U);
}

TEST(Relay, AMeshThatDependsOnATightlyCappedOneSettles) {
    constexpr std::size_t size = 16;
    for (std::uint64_t seed = 0; seed < seeds(4); ++seed) {
        SCOPED_TRACE(seed);
        Mesh mesh(seed);
        NodeConfig config = mesh.config(0);
        config.relay.max_rate = size * 10'000;
        mesh.start(0, mesh.net.endpoint(Mesh::address(0)), config);
        Links star;
        for (std::size_t i = 1; i < size; ++i) {
            mesh.start(i).join({Mesh::address(0)});
            star.emplace_back(0, i);
        }
        mesh.run_for(seed % 2 == 0 ? 5s : 0s);
        mesh.keep_only(size, star);
        mesh.run_for(20s);
        EXPECT_EQ(mesh.count(MemberChange::Died), 0U);
        mesh.log = {};
        mesh.flow(1, 2);
        mesh.stream(15s, 200ms);
        EXPECT_TRUE(mesh.drain(1s));
        EXPECT_EQ(mesh.count(MemberChange::Suspected), 0U);
    }
}

TEST(Relay, SuspicionsDoNotFeedThemselvesAlongARowOfCappedOnes) {
    constexpr std::size_t size = 20;
    Links tree = chain(3);
    for (std::size_t i = 3; i < size; ++i) {
        tree.emplace_back(i % 3, i);
    }
    for (std::uint64_t seed = 0; seed < seeds(3); ++seed) {
        Mesh mesh(seed);
        mesh.form(size);
        mesh.keep_only(size, tree);
        mesh.run_for(15s);
        for (std::size_t i = 0; i < 3; ++i) {
            mesh[i].set_max_total_rate(size * 15'000);
        }
        mesh.pause(1);
        mesh.run_for(1500ms);
        mesh.wake(1);
        mesh.run_for(40s);
        mesh.log = {};
        mesh.run_for(10s);
        EXPECT_EQ(mesh.count(MemberChange::Suspected), 0U) << seed;
    }
}

TEST(Relay, SettingsOutOfRangeAreRefused) {
    SimNet net(1);
    UdpTransport& transport = net.endpoint({1, 1});
    EXPECT_THROW(Node(transport, {.name = "a", .relay = {.max_rate = 999}}), std::invalid_argument);
    EXPECT_THROW(Node(transport, {.name = "a", .relay = {.queue = 0}}), std::invalid_argument);
}

/// Sends node 2 relayed packets made by hand, from `source`, and counts what it passes on.
std::uint64_t forwarded(Mesh& mesh, const Endpoint& source, const wire::RouteHeader& header,
                        std::size_t count = 1) {
    const test::Bytes datagram = test::with_checksum(test::written([&](wire::Writer& out) {
        write_header(out, header);
        out.u8(wire::first_byte(wire::PacketType::Reset));
        out.take(999);
    }));
    const std::uint64_t before = mesh[2].stats().packets_relayed;
    mesh.net.endpoint(source).send(std::vector(count, Datagram{Mesh::address(2), datagram}));
    mesh.run_for(1s);
    return mesh[2].stats().packets_relayed - before;
}

TEST(Relay, ForwardsOnlyFromMembersToMembersAndOnlyOnce) {
    Mesh mesh(1);
    mesh.form(4);
    const auto life = [&](std::size_t i) { return mesh[i].self().life; };
    const wire::Via relay(life(2));
    const Endpoint member = Mesh::address(0);
    const Endpoint stranger = Mesh::address(9);
    EXPECT_EQ(forwarded(mesh, member, {life(0), life(1), relay}), 1U);
    EXPECT_EQ(forwarded(mesh, member, {life(0), 77, relay}), 0U);
    EXPECT_EQ(forwarded(mesh, member, {life(0), life(0), relay}), 0U);
    EXPECT_EQ(forwarded(mesh, member, {life(0), life(1), wire::Via(life(3))}), 0U);
    EXPECT_EQ(forwarded(mesh, stranger, {77, life(1), relay}), 0U);
    EXPECT_EQ(forwarded(mesh, stranger, {life(0), life(1), relay}), 0U);
    EXPECT_EQ(mesh[2].member("node-0")->endpoint, member);
    mesh[3].leave();
    mesh.run_for(1s);
    EXPECT_EQ(forwarded(mesh, member, {life(0), life(3), relay}), 0U);
}

TEST(Relay, ItsQueueIsBounded) {
    Mesh mesh(1);
    form_triangle(mesh, {.max_rate = 10'000'000, .queue = 16'000});
    mesh.set_both_ways(0, 1, radio);
    const wire::RouteHeader header{mesh[0].self().life, mesh[1].self().life,
                                   wire::Via(mesh[2].self().life)};
    const std::uint64_t passed = forwarded(mesh, Mesh::address(0), header, 500);
    EXPECT_GT(passed, 8U);
    EXPECT_LT(passed, 20U);
    EXPECT_EQ(mesh[2].stats().relay_dropped, 500 - passed);
}

} // namespace
} // namespace taut::rig
