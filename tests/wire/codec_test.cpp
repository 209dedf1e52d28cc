#include <gtest/gtest.h>

#include <algorithm>
#include <string>

#include "base/random.h"
#include "support/datagrams.h"
#include "taut/endpoint.h"
#include "taut/inspect.h"
#include "wire/frames.h"
#include "wire/packet.h"

namespace taut::wire {
namespace {

using test::Bytes;
using test::from_hex;
using test::with_checksum;
using test::written;

bool is_valid_frame(const Bytes& bytes) {
    Reader in(bytes);
    read_frame(in);
    return in.ok();
}

// The examples of docs/wire-format.md, with checksums from a bit-by-bit CRC.
const char* const numbered_example =
    "44 44332211 ac02 02  06 05 05 05 6869 02 21  02 09 e807 3412 02 02 02 00  b49aabea";

TEST(Golden, NumberedPacket) {
    const std::vector<Range> ranges{{7, 10}, {3, 4}};
    const Bytes body = written([&](Writer& out) {
        write_header(
            out, {.type = PacketType::Numbered, .token = 0x11223344, .number = 300, .floor = 298});
        MessagesWriter messages(out, Lane(1, Class::ReliableOrdered), 5);
        messages.add(from_hex("6869"));
        messages.add(from_hex("21"));
        write_ack(out, ranges, 1000, 0x1234);
    });
    EXPECT_EQ(with_checksum(body), from_hex(numbered_example));

    const auto packet = read_packet(body);
    ASSERT_TRUE(packet);
    EXPECT_EQ(packet->header.floor, 298U);
    Reader frames(packet->frames);
    Reader entries(std::get<Messages>(read_frame(frames)).entries);
    EXPECT_TRUE(std::ranges::equal(next_message(entries), from_hex("6869")));
    EXPECT_TRUE(std::ranges::equal(next_message(entries), from_hex("21")));
    AckRanges acked(std::get<Ack>(read_frame(frames)));
    EXPECT_EQ(acked.next(), ranges[0]);
    EXPECT_EQ(acked.next(), ranges[1]);
    EXPECT_FALSE(acked.next());
}

TEST(Golden, Hello) {
    const Header hello{.type = PacketType::Hello,
                       .introduction = {1, 2, 0, 1 << 20, 1'509'376, 1200},
                       .clock = Clock{1000},
                       .timestamp = 1000};
    EXPECT_EQ(with_checksum(written([&](Writer& out) { write_header(out, hello); })),
              from_hex("40 00000000 0100000000000000 02000000 00000000 00001000 00081700 b004"
                       "00 e803000000000000 00  0000000000000000 e8030000  d6da0657"));
}

TEST(Golden, ResetInTwoClusters) {
    const Bytes body = written(
        [](Writer& out) { write_header(out, {.type = PacketType::Reset, .token = 0x11223344}); });
    EXPECT_EQ(with_checksum(body), from_hex("42 44332211 ba7cb613"));
    EXPECT_EQ(with_checksum(body, "blue"), from_hex("42 44332211 1208228f"));
    EXPECT_FALSE(Checksum("green").verify(with_checksum(body, "blue")));
}

TEST(Golden, EveryOtherFrame) {
    const Lane lane(2, Class::ReliableUnordered);
    const Bytes three = from_hex("aabbcc");
    const std::vector<std::pair<Frame, const char*>> cases{
        {Padding{3}, "000000"},
        {Ping{}, "01"},
        {Delivered{lane, 128}, "03 07 8001"},
        {Dropped{lane, {4, 6}}, "04 07 04 02"},
        {Settled{lane, 6}, "05 07 06"},
        {Fragment{lane, 1, 35, 32, three}, "07 07 01 23 20 03 aabbcc"},
        {Skip{lane, {0, 1}}, "08 07 00 01"},
        {Close{}, "09"},
        {LossReport{200, 3, 2}, "0a c801 03 02"},
        {Repair{1, 5, three}, "0b 01 05 03 aabbcc"},
        {Clock{1000}, "40 08 e803000000000000"},
        {Deadline{1000, 5}, "41 03 e807 05"},
        {Key{0x2'0000'0001, 300}, "42 04 01 02 ac02"},
        {Extension{0x7f, three}, "7f 03 aabbcc"},
    };
    for (const auto& each : cases) {
        const Bytes expected = from_hex(each.second);
        EXPECT_EQ(written([&](Writer& out) { write_frame(out, each.first); }), expected);
        Reader in(expected);
        EXPECT_EQ(read_frame(in).index(), each.first.index());
        EXPECT_TRUE(in.ok() && in.empty()) << each.second;
    }
}

TEST(Frames, MalformedOnesAreRefused) {
    for (const char* text : {"30",
                             "3f",
                             "7f 05 00",
                             "40 07 00000000000000",
                             "40 08 0000000000001000",
                             "41 01 00",
                             "41 03 000000",
                             "42 07 8080808010 00 00",
                             "02 05 00 0000 00",
                             "02 05 00 0000 01 06",
                             "02 05 00 0000 02 00 04 00",
                             "03 40 00",
                             "03 00 00",
                             "03 01 8000",
                             "03 01 ffffffffffffffff40",
                             "08 01 00 00",
                             "06 01 00 03 aa",
                             "06 01 00 04 aa",
                             "07 01 00 20 08 01 aa",
                             "07 01 00 20 00 01 aa",
                             "07 01 00 01 00 02 aabb",
                             "07 01 00 00 00 00",
                             "0a 01 02 00",
                             "0b 00 01 03 aabbcc",
                             "0b 01 02 03 aabbcc"}) {
        EXPECT_FALSE(is_valid_frame(from_hex(text))) << text;
    }
}

TEST(Frames, WhateverDecodesEncodesToTheSameBytes) {
    detail::Random random(1);
    int decoded = 0;
    for (int round = 0; round < 100'000; ++round) {
        Bytes bytes{static_cast<std::byte>(1 + random.below(12))};
        for (std::uint64_t left = random.below(14); left > 0; --left) {
            bytes.push_back(static_cast<std::byte>(random.below(random.chance(0.7) ? 6 : 256)));
        }
        Reader in(bytes);
        const Frame frame = read_frame(in);
        if (in.ok()) {
            const Bytes again = written([&](Writer& out) { write_frame(out, frame); });
            ASSERT_TRUE(
                std::ranges::equal(again, ByteSpan(bytes).first(bytes.size() - in.rest().size())));
            ++decoded;
        }
    }
    EXPECT_GT(decoded, 10'000);
}

TEST(Varints, EveryLengthReadsBackAndOnlyTheShortestFormIsValid) {
    const auto read = [](ByteSpan bytes) {
        Reader in(bytes);
        const std::uint64_t value = in.varint();
        return in.ok() && in.empty() ? std::optional(value) : std::nullopt;
    };
    for (int bits = 0; bits < 62; ++bits) {
        const std::uint64_t power = std::uint64_t{1} << bits;
        for (const std::uint64_t value : {power, power + 1, 2 * power - 1}) {
            Bytes bytes(varint_size(value));
            Writer(bytes).varint(value);
            EXPECT_EQ(read(bytes), value);
            EXPECT_EQ(read(ByteSpan(bytes).first(bytes.size() - 1)), std::nullopt);
            bytes.back() |= std::byte{0x80};
            bytes.push_back(std::byte{0});
            EXPECT_EQ(read(bytes), std::nullopt);
        }
    }
    EXPECT_EQ(read(from_hex("808080808080808040")), std::nullopt);
    EXPECT_EQ(read(from_hex("80808080808080808001")), std::nullopt);
}

TEST(Packets, BadHeadersAreRefused) {
    for (const char* text :
         {"24 00000000 00 00", "84 00000000 00 00", "4f 00000000", "44 00000000 01 02", "44 000000",
          "43 00000000", "40 00000000 0100000000000000"}) {
        EXPECT_FALSE(read_packet(from_hex(text))) << text;
    }
}

TEST(Crc32c, MatchesTheStandardCheckValueOnBothPaths) {
    const Bytes digits = from_hex("313233343536373839");
    EXPECT_EQ(crc32c(digits), 0xe3069283U);
    EXPECT_EQ(crc32c_portable(digits), 0xe3069283U);

    detail::Random random(1);
    Bytes bytes(2000);
    std::ranges::generate(bytes, [&] { return static_cast<std::byte>(random.below(256)); });
    for (std::size_t size = 0; size < 1990; ++size) {
        const ByteSpan part = ByteSpan(bytes).subspan(size % 9, size);
        ASSERT_EQ(crc32c(part, 7), crc32c_portable(part, 7)) << size;
    }
}

TEST(Crc32c, CatchesEveryFlippedBit) {
    const Bytes datagram = from_hex(numbered_example);
    ASSERT_TRUE(Checksum("").verify(datagram));
    for (std::size_t bit = 0; bit < 8 * datagram.size(); ++bit) {
        Bytes damaged = datagram;
        damaged[bit / 8] ^= std::byte{1} << (bit % 8);
        EXPECT_FALSE(Checksum("").verify(damaged));
    }
}

TEST(Crc32c, ZeroPassesOnlyInAFuzzingBuild) {
    EXPECT_FALSE(Checksum("").verify(from_hex("22 44332211 00000000")));
}

TEST(Inspect, NamesEveryByte) {
    const auto parts = inspect(from_hex(numbered_example));
    ASSERT_EQ(parts.size(), 4U);
    EXPECT_EQ(parts[1].summary, "class 2, channel 1: sequence 5 to 6, 3 bytes");
    EXPECT_EQ(parts[2].summary, "received 7 to 9, 3, delay 1000 µs");
    for (std::size_t i = 0; i < parts.size(); ++i) {
        EXPECT_EQ(parts[i].offset, i == 0 ? 0 : parts[i - 1].offset + parts[i - 1].size);
    }
    EXPECT_EQ(inspect(from_hex(numbered_example), "other").at(0).name, "Invalid");
    EXPECT_EQ(inspect(with_checksum(from_hex("43 00000000 00 30"))).at(0).name, "Invalid");
}

TEST(Endpoint, PrintsWhatItParses) {
    for (const char* text :
         {"10.0.0.1:7000", "0.0.0.0:0", "[::]:1", "[::1]:65535", "[1::]:2", "[fe80::1%2]:3",
          "[1:0:2:3:4:5:6:7]:4", "[1:0:0:2::3]:5", "[1::2:0:0:3:4]:6"}) {
        EXPECT_EQ(Endpoint::parse(text).value_or(Endpoint{9, 9}).to_string(), text);
    }
    EXPECT_EQ(Endpoint::parse("[::FFFF:127.0.0.1]:80"), Endpoint(0x7f000001, 80));
    EXPECT_NE(Endpoint::parse("[::1]:1"), Endpoint(1, 1));
}

TEST(Endpoint, RefusesWhatIsNotAnAddressAndPort) {
    for (const char* text : {"",
                             ":",
                             "1.2.3.4",
                             "1.2.3.4:",
                             "1.2.3.4:65536",
                             "1.2.3.4:-1",
                             "1.2.3:4",
                             "1.2.3.4.5:6",
                             "1.2.3.256:1",
                             "01.2.3.4:1",
                             " 1.2.3.4:1",
                             "::1:7",
                             "[::1]",
                             "[]:1",
                             "[:1",
                             "[1::2::3]:1",
                             "[1:2:3:4:5:6:7]:1",
                             "[1:2:3:4::5:6:7:8]:1",
                             "[00001::]:1",
                             "[1.2.3.4::]:1",
                             "host:1"}) {
        EXPECT_FALSE(Endpoint::parse(text)) << text;
    }
}

} // namespace
} // namespace taut::wire
