// What connections cost a node, idle or abused, in SimNet.

#include <gtest/gtest.h>

#include "heap.h"
#include "puppet.h"

namespace taut::bounds {
namespace {

struct IdleCost {
    std::size_t clock_readings = 0;
    std::int64_t bytes_each = 0;
};

/// Serving a connection reads the clock, so the readings tell how many a step has visited.
IdleCost cost_beside(std::uint32_t idle_connections) {
    auto stage = std::make_unique<Stage>(no_probing);
    for (std::uint32_t number = 1; number <= idle_connections; ++number) {
        Puppet member(*stage, number);
        member.join();
        member.connect();
    }
    Puppet busy(*stage, idle_connections + 1);
    busy.join();
    busy.connect();
    stage->run_for(60s);
    EXPECT_EQ(stage->node.stats().connections, idle_connections + 1);
    EXPECT_GT(stage->node.next_deadline(), stage->net.now() + 60s);

    stage->transport.clock_readings = 0;
    for (int i = 0; i < 100; ++i) {
        EXPECT_TRUE(stage->node.send(busy.name, Class::Unreliable, {}));
        stage->node.step();
        busy.acknowledge();
        stage->node.step();
        EXPECT_TRUE(stage->node.next_deadline());
    }
    const std::size_t clock_readings = stage->transport.clock_readings;
    const std::int64_t with_node = heap_bytes();
    {
        const Node discarded = std::move(stage->node);
    }
    return {clock_readings, (with_node - heap_bytes()) / idle_connections};
}

TEST(Connections, AThousandIdleOnesAreSmallAndAddNoWorkToAStep) {
    const IdleCost many = cost_beside(1000);
    EXPECT_EQ(many.clock_readings, cost_beside(1).clock_readings);
    EXPECT_LT(many.bytes_each, 4 * kibibyte);
}

TEST(Connections, AWithheldAckDoesNotPileUpRecordsOfLaterPackets) {
    // No time passes, so a paced sender would send next to nothing.
    Stage stage(no_probing, {.window_pkts = 64, .congestion = Congestion::Fixed});
    Puppet liar(stage, 1);
    liar.claimed_rtt = 10s;
    liar.join();
    liar.connect();
    const auto heap_after = [&](int packets) {
        for (int i = 0; i < packets; ++i) {
            stage.node.send(liar.name, Class::Unreliable, {});
            stage.node.step();
            // Never the first packet, and with a delay so absurd that the RTT is not sampled.
            liar.acknowledge(1, 1'000'000'000);
        }
        return heap_bytes();
    };
    const std::int64_t early = heap_after(6000);
    EXPECT_LT(heap_after(12'000) - early, 16 * kibibyte);
    EXPECT_EQ(stage.node.stats(liar.name).value().packets_lost, 1);
}

TEST(Connections, AMessageThatIsResentWholeReplacesItsFragments) {
    Stage stage(no_probing);
    std::vector<std::size_t> sizes;
    stage.node.on_message(
        [&](const Member&, const Message& message) { sizes.push_back(message.payload.size()); });
    Puppet sender(stage, 1);
    sender.join();
    sender.connect();
    const std::array<std::byte, 360> payload{};
    const wire::Lane lane(1, Class::ReliableUnordered);
    std::array<std::byte, 1100> frames{};
    wire::Writer out(frames);
    wire::write_frame(out, wire::Fragment{lane, 0, payload.size(), 0, ByteSpan(payload).first(96)});
    wire::MessagesWriter(out, lane, 0).add(payload);
    sender.send_frames(out.written());
    stage.run_for(10ms);
    EXPECT_EQ(sizes, std::vector{payload.size()});
}

/// Sends one packet for each lane: a skip, a message and a first fragment, none of them in turn.
void scatter(Puppet& liar, std::uint64_t sequence, const Config& config) {
    const std::array<std::byte, 512> payload{};
    for (std::size_t index = 0; index < 3 * channel_count; ++index) {
        const wire::Lane lane(index);
        std::array<std::byte, 1100> frames{};
        wire::Writer out(frames);
        if (lane.reliable()) {
            wire::write_frame(out, wire::Skip{lane, {sequence, sequence + 1}});
        }
        wire::MessagesWriter(out, lane, sequence + 1).add(payload);
        wire::write_frame(out, wire::Fragment{lane, sequence + 2, config.max_message, 0, payload});
        liar.send_frames(out.written());
    }
}

TEST(Connections, APeerThatIgnoresItsCreditStaysWithinTheStatedMemory) {
    constexpr std::int64_t buffer = 16 * kibibyte;
    constexpr std::int64_t longest = 4 * kibibyte;
    const Config config{.max_message = longest, .receive_buffer = buffer};
    Stage stage(no_probing, config);
    Puppet liar(stage, 1);
    liar.join();
    liar.connect();
    const std::int64_t before = heap_bytes();
    for (std::uint64_t sequence = 1; sequence < 1500; sequence += 3) {
        scatter(liar, sequence, config);
        stage.node.step();
        liar.receive();
    }
    const auto buffered = stage.node.stats(liar.name).value().receive_buffered;
    EXPECT_GT(buffered, 3 * buffer);
    EXPECT_LE(buffered, 3 * buffer + 2 * longest + 2 * kibibyte);
    EXPECT_LT(heap_bytes() - before, 3 * (3 * buffer + 2 * longest) + 160 * kibibyte);
}

/// What a liar can make a node with the least default buffer hold, with `frames` for every reliable
/// lane.
std::int64_t heap_taken_by(const std::function<void(wire::Writer&, wire::Lane, unsigned)>& frames) {
    Stage stage(no_probing, {.receive_buffer = 1474 * kibibyte});
    Puppet liar(stage, 1);
    liar.join();
    liar.connect();
    const std::int64_t before = heap_bytes();
    std::int64_t most = 0;
    for (unsigned round = 0; round < 40; ++round) {
        for (std::size_t index = 0; index < 3 * channel_count; ++index) {
            std::array<std::byte, 1100> bytes{};
            wire::Writer out(bytes);
            if (const wire::Lane lane(index); lane.reliable()) {
                frames(out, lane, round);
                liar.send_frames(out.written());
            }
        }
        stage.node.step();
        liar.receive();
        most = std::max(most, heap_bytes() - before);
    }
    return most;
}

TEST(Connections, ScatteredNumbersCostNoMoreThanTheMessagesThatCreditAllows) {
    const std::int64_t credit = (2 * 1474 + 1024) * kibibyte;
    const auto far_ahead = [](wire::Writer& out, wire::Lane lane, unsigned round) {
        wire::MessagesWriter(out, lane, 60'000 - round).add({});
    };
    EXPECT_LT(heap_taken_by(far_ahead), credit / 8);
    const auto every_other = [](wire::Writer& out, wire::Lane lane, unsigned round) {
        for (std::uint64_t at = 1 + 400 * round; out.room() > 16; at += 4) {
            wire::write_frame(out, wire::Skip{lane, {at, at + 1}});
            wire::MessagesWriter(out, lane, at + 2).add({});
        }
    };
    EXPECT_LT(heap_taken_by(every_other), 3 * credit);
}

TEST(Connections, AWideSkipCostsWhatANarrowOneDoes) {
    constexpr std::uint64_t width = 10'000'000;
    Stage stage(no_probing, {.receive_buffer = std::size_t{1} << 30});
    std::vector<std::uint64_t> delivered;
    stage.node.observe([&](const Event& event) {
        if (const auto* message = std::get_if<event::MessageDelivered>(&event.detail)) {
            delivered.push_back(message->sequence);
        }
    });
    stage.node.on_message([](const Member&, const Message&) {});
    Puppet liar(stage, 1);
    liar.join();
    liar.connect();
    const std::int64_t before = heap_bytes();
    const wire::Lane lane(0, Class::ReliableOrdered);
    for (std::uint64_t first = 0; first < 800 * width; first += width) {
        std::array<std::byte, 100> bytes{};
        wire::Writer out(bytes);
        wire::MessagesWriter(out, lane, first + width - 1).add({});
        wire::write_frame(out, wire::Skip{lane, {first, first + width - 1}});
        liar.send_frames(out.written());
        stage.node.step();
        liar.receive();
        ASSERT_LT(heap_bytes() - before, 256 * kibibyte);
        ASSERT_EQ(delivered.back(), first + width - 1);
    }
}

} // namespace
} // namespace taut::bounds
