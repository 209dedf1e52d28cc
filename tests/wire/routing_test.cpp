#include <gtest/gtest.h>

#include "base/random.h"
#include "support/datagrams.h"
#include "taut/node.h"
#include "taut/session.h"
#include "taut/sim_net.h"
#include "wire/check_packet.h"
#include "wire/gossip_packet.h"
#include "wire/part_packet.h"
#include "wire/routing_packet.h"

namespace taut::wire {
namespace {

using namespace std::chrono_literals;
using test::Bytes;
using test::from_hex;
using test::with_checksum;
using test::written;

Bytes encoded(const auto& packet) {
    return written([&](Writer& out) { write_packet(out, packet); });
}

Bytes relayed(const RouteHeader& header, const char* inside = "42 44332211") {
    return written([&](Writer& out) {
        write_header(out, header);
        out.bytes(from_hex(inside));
    });
}

std::optional<RouteHeader> route_of(const Bytes& body) {
    Reader in(body);
    return read_route_header(in);
}

std::vector<std::pair<RoutingPacket, Bytes>> golden_packets() {
    const std::string head = "0100000000000000 0200000000000000 03";
    return {
        {{1, 2, 3, Scout{4, 5, 1, Endpoint{0x0a000001, 7000}}},
         from_hex("49 00" + head + "04 05000000 01 04 0a000001 581b")},
        {{1, 2, 3, Report{4, 5, 6, 7, 8}}, from_hex("49 01" + head + "04 05 06000000 07 08000000")},
        {{1, 2, 3, Search{{4, Via(2)}, 5, 3, {6}, {7}, {{8, {}}}}},
         from_hex("49 02" + head +
                  "0400000000000000 01 0200000000000000 05 03"
                  "0600000000000000 0700000000000000 0800000000000000 00")},
        {{1, 2, 3, Found{4, Via(5)}}, from_hex("49 03" + head + "04 01 0500000000000000")}};
}

TEST(Golden, RoutingPackets) {
    for (const auto& [packet, bytes] : golden_packets()) {
        EXPECT_EQ(encoded(packet), bytes);
        EXPECT_EQ(read_routing_packet(bytes), packet);
    }
    EXPECT_EQ(encoded(Check{1, 2, true}), from_hex("5a 01000000 0200000000000000"));
    EXPECT_EQ(read_check(from_hex("4a 01000000 0200000000000000")), (Check{1, 2, false}));
    EXPECT_EQ(encoded(Part{1, 2, 3, from_hex("aa")}), from_hex("47 01000000 02 03 aa"));
    EXPECT_FALSE(read_part(from_hex("47 01000000 03 03 aa")));
}

TEST(Golden, RelayedPacket) {
    const RouteHeader header{1, 2, Via(3), 1, true};
    const Bytes bytes =
        from_hex("58 01 0100000000000000 0200000000000000 01 0300000000000000 42 44332211");
    EXPECT_EQ(relayed(header), bytes);
    EXPECT_EQ(route_of(bytes), header);
    const auto parts = inspect(with_checksum(bytes));
    ASSERT_EQ(parts.size(), 3U);
    EXPECT_EQ(parts[0].summary, "a copy from life 1 to life 2 through life 3, hop 2");
    EXPECT_EQ(parts[1].offset, route_header_size(1));
}

TEST(RouteHeader, NoRouteHasALoopOrHoldsAnother) {
    Via twice(3);
    twice.push_back(3);
    for (const RouteHeader& header :
         {RouteHeader{1, 1, Via(3)}, RouteHeader{1, 2, Via(1)}, RouteHeader{1, 2, Via(2)},
          RouteHeader{1, 2, twice}, RouteHeader{1, 2, {}}, RouteHeader{1, 2, Via(3), 2}}) {
        EXPECT_FALSE(route_of(relayed(header)));
    }
    EXPECT_FALSE(route_of(relayed({1, 2, Via(3)}, "48")));
    EXPECT_FALSE(route_of(relayed({1, 2, Via(3)}, "")));
}

TEST(RoutingPacket, WhateverDecodesEncodesToTheSameBytes) {
    detail::Random random(1);
    int decoded = 0;
    for (const auto& golden : golden_packets()) {
        for (int i = 0; i < 1000; ++i) {
            Bytes bytes = golden.second;
            const std::size_t damaged = random.below(bytes.size());
            bytes[damaged] = static_cast<std::byte>(random.below(256));
            if (const auto packet = read_routing_packet(bytes)) {
                ++decoded;
                ASSERT_EQ(encoded(*packet), bytes);
            }
        }
    }
    EXPECT_GT(decoded, 1000);
}

TEST(Version, LaterFeaturesAndAttachmentsAreReadAndPassedOver) {
    const Bytes extra = from_hex("aabbcc");
    const Header opening{.type = PacketType::Opening,
                         .introduction = {1, 2, 0, 3, 4, 1200, 0x80000001},
                         .attachment = extra,
                         .number = 7};
    const Bytes body = written([&](Writer& out) { write_header(out, opening); });
    const auto packet = read_packet(body);
    ASSERT_TRUE(packet);
    EXPECT_EQ(packet->header.introduction.features, 0x80000001U);
    EXPECT_EQ(packet->header.number, 7U);

    const membership::Record record{
        .name = "a", .life = 1, .gateway = 2, .relays = false, .attachment = "signed"};
    const Bytes bytes = written([&](Writer& out) { write_record(out, record); });
    Reader in(bytes);
    EXPECT_EQ(membership::read_record(in), record);
    EXPECT_TRUE(in.ok() && in.empty());
    EXPECT_EQ(encoded_size(record), bytes.size());
}

TEST(Version, APeerOfVersionOneIsReportedAsSuch) {
    // A Hello and a Ping, as release b78061f sends them.
    const Bytes hello =
        from_hex("20 00000000 0100000000000000 02000000 00000000 00001000 00081700 b004"
                 "0000000000000000 e8030000 40 08 e803000000000000 10e5ca0e");
    const Bytes ping = from_hex("26000000000000000000a8a7a6a5a4a3a2a10100000000a4dd048c");
    const Endpoint old{1, 1};
    SimNet net(1);
    Session session(net.endpoint({2, 1}), old);
    Node node(net.endpoint({3, 1}), {.name = "new"});
    std::vector<RejectReason> reasons;
    session.observe([&](const Event& event) {
        if (const auto* rejected = std::get_if<event::PacketRejected>(&event.detail)) {
            reasons.push_back(rejected->reason);
        }
    });
    net.endpoint(old).send(std::array{Datagram{{2, 1}, hello}, Datagram{{3, 1}, ping}});
    net.run_for({&session, &node}, 1s);
    EXPECT_EQ(reasons, std::vector{RejectReason::Version});
    EXPECT_EQ(session.stats().packets_other_version, 1U);
    EXPECT_EQ(node.stats().packets_other_version, 1U);
    EXPECT_EQ(net.stats().datagrams, 2U);
}

} // namespace
} // namespace taut::wire
