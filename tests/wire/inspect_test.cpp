#include "taut/inspect.h"

#include <gtest/gtest.h>

#include "support/datagrams.h"
#include "wire/frames.h"
#include "wire/gossip_packet.h"
#include "wire/packet.h"

namespace taut::wire {
namespace {

/// Each part as "name: summary", less the checksum.
std::vector<std::string> described(const std::function<void(Writer&)>& write) {
    const test::Bytes datagram = test::with_checksum(test::written(write));
    std::vector<std::string> lines;
    for (const PacketPart& part : inspect(datagram)) {
        if (part.name != "Checksum") {
            lines.push_back(part.name + ": " + part.summary);
        }
    }
    return lines;
}

TEST(Inspect, GivesTheFieldsOfEachFrame) {
    const Lane lane(2, Class::ReliableUnordered);
    const std::array<std::byte, 3> three{};
    const std::vector<std::pair<Frame, const char*>> cases{
        {Padding{3}, "Padding: makes a burst's datagrams equal in size"},
        {Ping{}, "Ping: asks for an ack, and for what has been delivered"},
        {Close{}, "Close: no more messages will come"},
        {Delivered{lane, 128}, "Delivered: class 1, channel 2: every message below 128"},
        {Settled{lane, 6}, "Settled: class 1, channel 2: every message below 6"},
        {Dropped{lane, {4, 6}}, "Dropped: class 1, channel 2: sequence 4 to 5"},
        {Skip{lane, {0, 1}}, "Skip: class 1, channel 2: sequence 0"},
        {Fragment{lane, 1, 35, 32, three},
         "Fragment: class 1, channel 2: sequence 1, bytes 32 to 34 of 35"},
        {LossReport{200, 3, 2}, "LossReport: 3 of 200 packets lost, in 2 runs"},
        {Repair{4, 1, three}, "Repair: a copy of the packet 4 before this one"},
        {Repair{1, 5, three}, "Repair: a mix of 2 packets, the last 1 before this one"},
        {Clock{7}, "Clock: the sender is 7 µs old"},
        {Deadline{7, 9}, "Deadline: the next messages go stale 9 µs after this packet was sent"},
        {Key{7, 9}, "Key: the next message replaces those with key 7 and an order below 9"},
        {Extension{0x7f, three}, "Extension: type 127, of a later release"},
    };
    for (const auto& each : cases) {
        const auto lines = described([&](Writer& out) {
            write_header(out, {.type = PacketType::Ack, .token = 9});
            write_frame(out, each.first);
        });
        EXPECT_EQ(lines, (std::vector<std::string>{"Header: Ack 0, token 9", each.second}));
    }
}

TEST(Inspect, GivesTheFieldsOfEachKindOfGossip) {
    const std::vector<std::pair<GossipKind, const char*>> cases{
        {GossipKind::Ack, "Ack: from life b to life a, stamp 5, answers 4, digest d"},
        {GossipKind::Nack, "Nack: from life b to life a, stamp 5, answers 4, target life c"},
        {GossipKind::Challenge, "Challenge: from life b to life a, stamp 5, cookie e"},
    };
    for (const auto& each : cases) {
        const membership::GossipHeader header{each.first, 0xa, 0xb, 5, 4, 0xc, 0xd, 0xe};
        EXPECT_EQ(described([&](Writer& out) { write_header(out, header); }),
                  std::vector<std::string>{each.second});
    }
}

} // namespace
} // namespace taut::wire
