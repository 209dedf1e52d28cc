// Gives the same bytes to every decoder. What decodes must encode to those bytes again.

#include <algorithm>

#include "support/recording.h"
#include "taut/sim_net.h"
#include "wire/check_packet.h"
#include "wire/frames.h"
#include "wire/gossip_packet.h"
#include "wire/packet.h"
#include "wire/part_packet.h"
#include "wire/routing_packet.h"
#include "wire/table_message.h"

namespace taut::fuzz {
namespace {

void require_written(const wire::Writer& out, ByteSpan original, const char* promise) {
    require(std::ranges::equal(out.written(), original), promise);
}

/// Acks and messages stay encoded in their frames, so they are built again from their parts.
void encode_again(wire::Writer& out, const wire::Frame& frame) {
    if (const auto* ack = std::get_if<wire::Ack>(&frame)) {
        std::vector<wire::Range> ranges;
        for (wire::AckRanges walk(*ack); const auto range = walk.next();) {
            ranges.push_back(*range);
        }
        wire::write_ack(out, ranges, ack->delay_us, ack->arrived);
    } else if (const auto* messages = std::get_if<wire::Messages>(&frame)) {
        wire::MessagesWriter writer(out, messages->lane, messages->first);
        for (wire::Reader entries(messages->entries); !entries.empty();) {
            writer.add(wire::next_message(entries));
        }
    } else {
        wire::write_frame(out, frame);
    }
}

bool check_connection_packet(ByteSpan body) {
    const auto packet = wire::read_packet(body);
    if (!packet) {
        return false;
    }
    Bytes buffer(body.size());
    wire::Writer out(buffer);
    wire::write_header(out, packet->header);
    std::size_t ignored = packet->header.has_frames() ? 0 : out.room();
    for (wire::Reader in(packet->frames); !in.empty();) {
        const wire::Frame frame = wire::read_frame(in);
        if (!in.ok()) {
            return false;
        }
        if (const auto* padding = std::get_if<wire::Padding>(&frame)) {
            ignored = padding->size;
        } else {
            encode_again(out, frame);
        }
    }
    require_written(out, body.first(body.size() - ignored), "a packet encodes as it came");
    return true;
}

void write_records(wire::Writer& out, const std::vector<membership::Record>& records) {
    for (const membership::Record& record : records) {
        const std::size_t start = out.size();
        write_record(out, record);
        require(out.size() - start == encoded_size(record), "a record is as long as foretold");
    }
}

bool check_gossip_packet(ByteSpan body) {
    membership::GossipPacket packet;
    if (!read_gossip(body, packet)) {
        return false;
    }
    Bytes buffer(body.size());
    wire::Writer out(buffer);
    write_header(out, packet.header);
    write_records(out, packet.records);
    require_written(out, body, "gossip encodes as it came");
    return true;
}

template <typename Packet>
bool check_whole(const std::optional<Packet>& packet, ByteSpan body) {
    if (packet) {
        Bytes buffer(body.size());
        wire::Writer out(buffer);
        wire::write_packet(out, *packet);
        require_written(out, body, "a part, a check or a routing packet encodes as it came");
    }
    return packet.has_value();
}

/// Gives the packet inside a relayed one, and any other as it is.
ByteSpan check_route_header(ByteSpan body) {
    wire::Reader in(body);
    const auto header = wire::read_route_header(in);
    if (!header) {
        return body;
    }
    Bytes buffer(wire::route_header_size(header->via.size()));
    wire::Writer out(buffer);
    wire::write_header(out, *header);
    require_written(out, body.first(body.size() - in.rest().size()), "a route encodes as it came");
    return in.rest();
}

void check_state_table(ByteSpan message) {
    if (const auto table = membership::decode_table(message)) {
        require(std::ranges::equal(encode_table(*table), message),
                "a state table encodes as it came");
    }
}

void check_address(std::string_view text) {
    if (const auto address = Endpoint::parse(text)) {
        require(Endpoint::parse(address->to_string()) == address, "an address reads as it prints");
    }
}

void check_trace(std::string_view text) {
    Capacity capacity;
    try {
        capacity = Capacity::from_mahimahi(text);
    } catch (const std::invalid_argument& error) {
        require(std::ranges::none_of(std::string_view(error.what()),
                                     [](unsigned char c) { return c < ' ' || c > '~'; }),
                "a trace's error is printable");
        return;
    }
    SimNet net(1, {.bottleneck = 1});
    net.set_capacity(1, capacity);
    const Bytes payload(Capacity::bytes_per_chance);
    const std::array batch{Datagram{{2, 2}, payload}};
    net.endpoint({1, 1}).send(batch);
    require(net.next_arrival() == capacity.trace.front(),
            "a trace's first time is its first chance");
}

void check_inspect(ByteSpan body, bool decodes) {
    const Bytes datagram = with_zero_checksum(body);
    const std::vector<PacketPart> parts = inspect(datagram);
    require((parts.front().name != "Invalid") == decodes, "inspect agrees with the decoders");
    std::size_t next = 0;
    for (const PacketPart& part : parts) {
        require(part.offset == next && part.size > 0, "inspect's parts follow each other");
        require(std::ranges::none_of(part.summary, [](unsigned char c) { return c < ' '; }),
                "inspect prints no control character");
        next += part.size;
    }
    require(next == datagram.size(), "inspect's parts cover the datagram");
}

void run_decode(ByteSpan input) {
    const ByteSpan body = check_route_header(input);
    const std::array decodes{check_connection_packet(body), check_gossip_packet(body),
                             check_whole(wire::read_part(body), body),
                             check_whole(wire::read_routing_packet(body), body),
                             check_whole(wire::read_check(body), body)};
    const auto meanings = std::ranges::count(decodes, true);
    require(meanings <= 1, "a packet has one meaning");
    check_inspect(input, meanings == 1);
    check_state_table(input);
    check_address(text_of(input));
    check_trace(text_of(input));
}

std::vector<Bytes> decode_seeds() {
    std::vector<Bytes> seeds;
    for (const Bytes& packet : record_packets()) {
        seeds.push_back(packet);
        membership::GossipPacket gossip;
        if (read_gossip(packet, gossip)) {
            Bytes buffer(packet.size());
            wire::Writer table(buffer);
            table.u8(0);
            write_records(table, gossip.records);
            seeds.push_back(copy_of(table.written()));
        }
    }
    for (const char* text : {"10.0.0.1:7000", "[fe80::1%2]:7000", "[::ffff:1.2.3.4]:1",
                             "0\n4\n4\n10\n", "\xef\xbb\xbf# LTE\r\n 12\r\n86400000"}) {
        seeds.push_back(copy_of(bytes_of(text)));
    }
    return seeds;
}

} // namespace

const Target decode_target{run_decode, decode_seeds};

} // namespace taut::fuzz
