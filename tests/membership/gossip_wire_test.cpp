#include <gtest/gtest.h>

#include <ranges>

#include "rig/packets.h"
#include "services/table_page.h"
#include "swim/stamp_window.h"

namespace taut::membership {
namespace {

using rig::encode;
using test::from_hex;

constexpr Life a = 0xa1a2a3a4a5a6a7a8;
constexpr Life b = 0xb1b2b3b4b5b6b7b8;
constexpr Life c = 0xc1c2c3c4c5c6c7c8;

struct Golden {
    GossipPacket packet;
    std::string hex;
};

/// The examples of docs/wire-format-gossip.md.
std::vector<Golden> golden_packets() {
    return {
        {{{.kind = GossipKind::Ping, .from = a, .stamp = 1}, {}},
         "46000000000000000000a8a7a6a5a4a3a2a1010000000000000000000000000000000000000000000000f9414"
         "2c4"},
        {{{.kind = GossipKind::Challenge, .to = a, .from = b, .stamp = 1, .cookie = 0x11223344},
          {}},
         "4606a8a7a6a5a4a3a2a1b8b7b6b5b4b3b2b101443322113d945a4e"},
        {{{.kind = GossipKind::Introduce, .to = b, .from = a, .stamp = 2000, .cookie = 0x11223344},
          {{"a", a, 0, MemberState::Alive, {0x0a000001, 7000}, "eu"}}},
         "4607b8b7b6b5b4b3b2b1a8a7a6a5a4a3a2a1d00f44332211000161a8a7a6a5a4a3a2a1000000000a000001581"
         "b0265755b43b8cc"},
        {{{.kind = GossipKind::Ack,
           .to = a,
           .from = b,
           .stamp = 300,
           .echo = 2000,
           .digest = 0x55667788},
          {}},
         "4601a8a7a6a5a4a3a2a1b8b7b6b5b4b3b2b1ac02d00f88776655f8632d0e"},
        {{{.kind = GossipKind::PingReq, .to = b, .from = a, .stamp = 3000, .target = c},
          {{"c", c, 5, MemberState::Suspect, *Endpoint::parse("[::1]:7002"), "", accuser_id(a)}}},
         "4602b8b7b6b5b4b3b2b1a8a7a6a5a4a3a2a1b817c8c7c6c5c4c3c2c1050163c8c7c6c5c4c3c2c105000000000"
         "000000000000000000000000000015a1ba8a7a6a504eda0dc"},
        {{{.kind = GossipKind::RelayAck,
           .to = a,
           .from = b,
           .stamp = 400,
           .echo = 3000,
           .target = c},
          {}},
         "4603a8a7a6a5a4a3a2a1b8b7b6b5b4b3b2b19003b817c8c7c6c5c4c3c2c13b4b5613"},
        {{{.kind = GossipKind::Nack, .to = a, .from = b, .stamp = 500, .echo = 3000, .target = c},
          {{"c", c, 6, MemberState::Left, {0x0a000003, 7000}}}},
         "4604a8a7a6a5a4a3a2a1b8b7b6b5b4b3b2b1f403b817c8c7c6c5c4c3c2c1030163c8c7c6c5c4c3c2c10600000"
         "00a000003581bbab8a90a"},
        {{{.kind = GossipKind::News, .to = b, .from = a, .stamp = 4000},
          {{"c", c, 0xffffffff, MemberState::Dead, {0x0a000003, 7000}}}},
         "4605b8b7b6b5b4b3b2b1a8a7a6a5a4a3a2a1a01f020163c8c7c6c5c4c3c2c1ffffffff0a000003581bb861d1e"
         "9"},
    };
}

bool decodes(const GossipPacket& packet) {
    GossipPacket decoded;
    return read_gossip(*wire::Checksum("").verify(encode(packet)), decoded);
}

TEST(GossipWire, GoldenPacketsEncodeAndDecode) {
    for (const auto& [packet, hex] : golden_packets()) {
        const std::vector<std::byte> bytes = from_hex(hex);
        EXPECT_EQ(encode(packet), bytes) << hex;
        GossipPacket decoded;
        ASSERT_TRUE(read_gossip(wire::Checksum("").verify(bytes).value(), decoded));
        EXPECT_EQ(decoded.header, packet.header);
        EXPECT_EQ(decoded.records, packet.records);
    }
}

TEST(GossipWire, WhateverDecodesEncodesToTheSameBytes) {
    detail::Random random(1);
    std::size_t decoded_count = 0;
    for (const Golden& golden : golden_packets()) {
        for (int i = 0; i < 2000; ++i) {
            std::vector<std::byte> body = from_hex(golden.hex);
            body.resize(body.size() - wire::checksum_size);
            const std::size_t damaged = random.below(body.size());
            body[damaged] = static_cast<std::byte>(random.below(256));
            body.resize(i % 4 == 0 ? random.below(body.size()) : body.size());
            if (GossipPacket packet; read_gossip(body, packet)) {
                ++decoded_count;
                ASSERT_TRUE(std::ranges::equal(*wire::Checksum("").verify(encode(packet)), body));
            }
        }
    }
    EXPECT_GT(decoded_count, 1000);
}

TEST(GossipWire, LimitsAreEnforced) {
    const GossipHeader news{.kind = GossipKind::News, .to = a, .from = b};
    const std::string text(max_metadata_size + 1, 'x');
    const auto with_sizes = [&](std::size_t name, std::size_t metadata) {
        return decodes(
            {news,
             {{.name = {text.data(), name}, .life = c, .metadata = {text.data(), metadata}}}});
    };
    EXPECT_TRUE(with_sizes(max_name_size, max_metadata_size));
    EXPECT_FALSE(with_sizes(max_name_size + 1, 0));
    EXPECT_FALSE(with_sizes(1, max_metadata_size + 1));
    EXPECT_FALSE(with_sizes(0, 0));
    EXPECT_FALSE(decodes({news, {{.name = "c", .life = 0}}}));
    EXPECT_FALSE(decodes({{.kind = GossipKind::News, .to = 0, .from = b}, {}}));
    EXPECT_FALSE(decodes({{.kind = GossipKind{8}, .to = a, .from = b}, {}}));
    EXPECT_FALSE(decodes({{.kind = GossipKind::Introduce, .to = a, .from = b}, {{"c", c}}}));
}

TEST(GossipWire, InspectCoversEveryByteAndPrintsNoControlCharacter) {
    const auto bytes = encode({{.kind = GossipKind::News, .to = a, .from = b},
                               {{"c\x1b[2J", c, 7, MemberState::Dead, {0x0a000003, 7000}}}});
    const std::vector<PacketPart> parts = inspect(bytes);
    ASSERT_EQ(parts.size(), 3);
    EXPECT_EQ(parts[0].name, "News");
    EXPECT_EQ(parts[1].summary,
              "c?[2J is dead at 10.0.0.3:7000, life c1c2c3c4c5c6c7c8, incarnation 7");
    EXPECT_EQ(parts[1].offset, parts[0].size);
    EXPECT_EQ(parts[1].offset + parts[1].size, parts[2].offset);
    EXPECT_EQ(parts[2].offset + parts[2].size, bytes.size());
}

TEST(GossipWire, ATableIsOneMessageIfItFitsAndOtherwisePagesThatHoldEachMemberOnce) {
    MemberTable table({.name = "self", .life = a});
    for (Life life = 1; life < 100; ++life) {
        table.insert({.name = "node-" + std::to_string(life), .life = life});
    }
    const std::size_t whole = encode_table(page_of(table, TableKind::Offer, {}, 10'000)).size();
    for (const std::size_t max_size : {std::size_t{400}, std::size_t{1000}, whole - 1, whole}) {
        std::vector<std::string> names;
        for (bool more = true; more;) {
            const auto bytes = encode_table(
                names.empty() ? page_of(table, TableKind::Answer, {}, max_size)
                              : page_of(table, TableKind::Sequel, names.back(), max_size));
            EXPECT_LE(bytes.size(), max_size == whole ? whole : max_size / 4);
            EXPECT_FALSE(decode_table(ByteSpan(bytes).first(bytes.size() - 1)));
            const TableMessage page = decode_table(bytes).value();
            for (const Record& record : page.records) {
                names.emplace_back(record.name);
            }
            more = page.more;
            EXPECT_FALSE(more && max_size == whole);
        }
        EXPECT_TRUE(std::ranges::equal(names, std::views::keys(table.by_name()))) << max_size;
    }
}

TEST(GossipWire, APageThatLeadsNowhereIsRefused) {
    const Record record{"m", b};
    const auto decodes = [](const TableMessage& page) {
        return decode_table(encode_table(page)).has_value();
    };
    EXPECT_TRUE(decodes({TableKind::Sequel, true, false, "l", {record}}));
    EXPECT_FALSE(decodes({TableKind::Sequel, true, false, "m", {record}}));
    EXPECT_FALSE(decodes({TableKind::Answer, true}));
    EXPECT_FALSE(decodes({TableKind::Resume, false, false, "l", {record}}));
    EXPECT_FALSE(decodes({TableKind::Resume}));
}

TEST(Incarnations, OfAnyTwoExactlyOneIsNewer) {
    for (const Incarnation low : {0U, 5U, 0x7fffffffU, 0xffffffffU}) {
        EXPECT_FALSE(newer(low, low));
        EXPECT_TRUE(newer(low + 1, low));
        for (const Incarnation gap : {1U, 0x7fffffffU, 0x80000000U}) {
            EXPECT_NE(newer(low + gap, low), newer(low, low + gap));
        }
    }
}

TEST(StampWindow, AllowsReorderingButNoRepeat) {
    StampWindow window;
    EXPECT_TRUE(window.accept(100));
    EXPECT_TRUE(window.accept(90));
    EXPECT_FALSE(window.accept(100));
    EXPECT_FALSE(window.accept(90));
    for (Stamp stamp = 200; stamp < 220; ++stamp) {
        EXPECT_TRUE(window.accept(stamp));
    }
    EXPECT_FALSE(window.accept(100));
}

} // namespace
} // namespace taut::membership
