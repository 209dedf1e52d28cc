// What a session or a node makes of packets that pass the checksum and are wrong. The fuzzers show
// that these do no harm; the tests here pin down what happens to each.

#include <gtest/gtest.h>

#include "support/datagrams.h"
#include "taut/node.h"
#include "taut/session.h"
#include "taut/sim_net.h"
#include "wire/frames.h"
#include "wire/packet.h"

namespace taut::wire {
namespace {

using namespace std::chrono_literals;
using test::Bytes;
using Sizes = std::vector<std::size_t>;

constexpr Endpoint honest{1, 1};
constexpr Endpoint liar{2, 2};
constexpr Lane unreliable(0, Class::Unreliable);
constexpr Lane unordered(0, Class::ReliableUnordered);
constexpr std::array<std::byte, 16> one_unit{};

void send_sealed(SimNet& net, Bytes body) {
    const Bytes datagram = test::with_checksum(std::move(body));
    net.endpoint(liar).send(std::array{Datagram{honest, datagram}});
}

Bytes encoded(const Header& header, const std::function<void(Writer&)>& write_frames) {
    return test::written([&](Writer& out) {
        write_header(out, header);
        write_frames(out);
    });
}

auto message(Lane lane, std::uint64_t sequence, std::size_t size) {
    return [=](Writer& out) { MessagesWriter(out, lane, sequence).add(Bytes(size)); };
}

auto only(const Frame& frame) {
    return [=](Writer& out) { write_frame(out, frame); };
}

/// A session, connected to a peer whose every packet the test writes.
class WrongPackets : public testing::Test {
protected:
    WrongPackets() {
        session.on_message([this](const Message& got) { sizes.push_back(got.payload.size()); });
        session.observe([this](const Event& event) { note(event); });
        const Introduction introduction{7, 8, 0, 1000, 100'000, 1200};
        receive(encoded({.type = PacketType::Hello, .introduction = introduction}, only(Ping{})));
        receive(encoded({.type = PacketType::Opening, .token = token, .introduction = introduction},
                        only(Ping{})));
    }

    void receive(const Bytes& body) {
        send_sealed(net, body);
        net.run_for({&session}, 1us);
    }

    Header numbered(std::uint64_t number) const {
        return {.type = PacketType::Numbered, .token = token, .number = number};
    }

    void receive_next(const std::function<void(Writer&)>& write_frames) {
        receive(encoded(numbered(++last_number), write_frames));
    }

    SimNet net{1};
    Session session{net.endpoint(honest), liar, {.max_message = 100}};
    Token token = 0;
    std::uint64_t last_number = 0;
    Sizes sizes;
    std::vector<RejectReason> rejections;

private:
    void note(const Event& event) {
        if (const auto* rejected = std::get_if<event::PacketRejected>(&event.detail)) {
            rejections.push_back(rejected->reason);
        }
        const auto* sent = std::get_if<event::PacketSent>(&event.detail);
        if (sent != nullptr && sent->kind == PacketKind::Welcome) {
            token = read_packet(sent->bytes)->header.introduction.token;
        }
    }
};

TEST_F(WrongPackets, AMalformedPacketIsRefusedWholeAndKeepsItsNumberFree) {
    const Bytes good = encoded(numbered(1), message(unordered, 0, 5));
    Bytes unknown_frame = good;
    unknown_frame.push_back(std::byte{0x3f});
    Bytes too_long = good;
    too_long.resize(1200 - checksum_size + 1);
    const Bytes cut_header(good.begin(), good.begin() + 3);
    for (const Bytes& body : {unknown_frame, too_long, cut_header}) {
        receive(body);
    }
    EXPECT_EQ(rejections, std::vector(3, RejectReason::Malformed));
    EXPECT_EQ(sizes, Sizes{});

    receive(good);
    EXPECT_EQ(sizes, Sizes{5});
}

TEST_F(WrongPackets, AMessageNeedsANumberedPacket) {
    receive(encoded({.type = PacketType::Ack, .token = token}, message(unreliable, 0, 5)));
    receive_next(message(unreliable, 0, 6));
    EXPECT_EQ(sizes, Sizes{6});
}

TEST_F(WrongPackets, AMessageOverTheLimitIsNeitherDeliveredNorHeld) {
    receive_next(message(unordered, 0, 101));
    receive_next(only(Fragment{unordered, 1, 101, 0, one_unit}));
    EXPECT_EQ(session.stats().receive_buffered, 0U);
    receive_next(message(unordered, 2, 100));
    EXPECT_EQ(sizes, Sizes{100});
}

TEST_F(WrongPackets, AFragmentThatDisputesItsMessagesSizeIsIgnored) {
    receive_next(only(Fragment{unordered, 0, 32, 0, one_unit}));
    receive_next(only(Fragment{unordered, 0, 96, 80, one_unit}));
    receive_next(only(Fragment{unordered, 0, 96, 16, one_unit}));
    EXPECT_EQ(sizes, Sizes{});
    receive_next(only(Fragment{unordered, 0, 32, 16, one_unit}));
    EXPECT_EQ(sizes, Sizes{32});
}

TEST_F(WrongPackets, AnAckThatCoversAnUnsentPacketCountsForNothing) {
    session.send(Class::ReliableOrdered, one_unit);
    session.step();
    const auto ack_below = [](std::uint64_t end) {
        return [end](Writer& out) { write_ack(out, std::array{Range{0, end}}, 0); };
    };
    receive_next(ack_below(2));
    EXPECT_EQ(session.stats().packets_in_flight, 1U);
    receive_next(ack_below(1));
    EXPECT_EQ(session.stats().packets_in_flight, 0U);
}

TEST_F(WrongPackets, OnlyTheNewest256IncompleteUnreliableMessagesAreKept) {
    for (std::uint64_t sequence = 0; sequence <= 256; ++sequence) {
        receive_next(only(Fragment{unreliable, sequence, 32, 0, one_unit}));
    }
    receive_next(only(Fragment{unreliable, 1, 32, 16, one_unit}));
    EXPECT_EQ(sizes, Sizes{32});
    receive_next(only(Fragment{unreliable, 0, 32, 16, one_unit}));
    EXPECT_EQ(sizes, Sizes{32});
}

TEST_F(WrongPackets, APacketIsStillADuplicateOnceEndlessGapsHavePushedItOut) {
    const Bytes first = encoded(numbered(2), message(unreliable, 0, 5));
    receive(first);
    for (std::uint64_t number = 4; number < 10'000; number += 2) {
        receive(encoded(numbered(number), only(Padding{})));
    }
    receive(first);
    EXPECT_EQ(sizes, Sizes{5});
    EXPECT_EQ(session.stats().packets_duplicate, 1U);
}

TEST(WrongPacketsAtANode, MalformedOnesAreCountedAndDrawNoReply) {
    SimNet net(1);
    Node node(net.endpoint(honest), {.name = "a"});
    for (const PacketType type : {PacketType::Gossip, PacketType::Numbered}) {
        send_sealed(net, {std::byte{first_byte(type)}});
    }
    send_sealed(net, {});
    net.run_for({&node}, 1s);
    EXPECT_EQ(node.stats().packets_foreign, 3U);
    EXPECT_EQ(net.stats().datagrams, 3U);
}

} // namespace
} // namespace taut::wire
