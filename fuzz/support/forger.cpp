#include "support/forger.h"

#include "wire/check_packet.h"

namespace taut::fuzz {
namespace {

using wire::FrameType;
using wire::PacketType;

constexpr std::size_t longest_forgery = 1196;
constexpr std::size_t most_history = 32;
constexpr std::array<std::byte, 1024> zeros{};

std::uint64_t counter_near(Script& script, std::uint64_t live) {
    return script.near(live, wire::max_varint);
}

std::uint32_t word_near(Script& script, std::uint32_t live) {
    return static_cast<std::uint32_t>(script.near(live, UINT32_MAX));
}

std::uint64_t one_less(std::uint64_t value) {
    return std::max<std::uint64_t>(value, 1) - 1;
}

wire::Lane lane_near(Script& script, wire::Lane live) {
    const std::size_t choice = script.byte();
    return choice < 128 ? live : wire::Lane(choice % wire::Lane::count);
}

wire::Lane reliable_lane_near(Script& script, wire::Lane live) {
    const wire::Lane lane = lane_near(script, live);
    return lane.reliable() ? lane : wire::Lane(lane.channel(), Class::ReliableUnordered);
}

wire::Range range_near(Script& script, std::uint64_t live) {
    const std::uint64_t begin = counter_near(script, live);
    return {begin, begin + std::max<std::uint64_t>(counter_near(script, 1), 1)};
}

void add_ack(Script& script, wire::Writer& out, std::uint64_t next_number, std::uint16_t arrived) {
    std::vector<wire::Range> ranges;
    std::uint64_t end = counter_near(script, one_less(next_number)) + 1;
    for (std::size_t left = 1 + script.below(4); left > 0 && end > 0; --left) {
        const std::uint64_t begin = end - 1 - script.near(0, end - 1);
        ranges.push_back({begin, end});
        end = begin - std::min(begin, 1 + counter_near(script, 0));
    }
    const std::uint64_t delay = counter_near(script, 0);
    wire::write_ack(out, ranges, delay,
                    static_cast<std::uint16_t>(script.near(arrived, UINT16_MAX)));
}

void add_messages(Script& script, wire::Writer& out, wire::Lane lane, std::uint64_t next_sequence) {
    wire::MessagesWriter messages(out, lane, counter_near(script, next_sequence));
    const ByteSpan payload = ByteSpan(zeros).first(script.near(4, zeros.size()));
    for (std::size_t left = 1 + script.below(16); left > 0; --left) {
        messages.add(payload);
    }
}

wire::Fragment fragment_near(Script& script, wire::Fragment frame) {
    constexpr std::size_t unit = wire::fragment_unit;
    frame.lane = lane_near(script, frame.lane);
    frame.sequence = counter_near(script, frame.sequence);
    frame.message_size = std::max<std::uint64_t>(counter_near(script, frame.message_size), 1);
    frame.offset = unit * script.near(frame.offset / unit, (frame.message_size - 1) / unit);
    const std::uint64_t size = unit * (1 + script.below(zeros.size() / unit));
    frame.bytes = ByteSpan(zeros).first(std::min(size, frame.message_size - frame.offset));
    return frame;
}

wire::LossReport loss_report_near(Script& script, std::uint64_t packets) {
    wire::LossReport report;
    report.packets = counter_near(script, packets);
    report.lost = script.near(report.packets / 4, report.packets);
    report.runs = script.near(report.lost, report.lost);
    return report;
}

/// With a mask of 1 the symbol is a plain copy, so the script's bytes become a rebuilt packet.
void add_repair(Script& script, wire::Writer& out) {
    const std::uint64_t distance = std::max<std::uint64_t>(counter_near(script, 1), 1);
    const std::uint64_t mask = counter_near(script, 1) | 1;
    const ByteSpan frames = script.chunk();
    Bytes symbol(3 + frames.size());
    wire::Writer contents(symbol);
    contents.u16(static_cast<std::uint16_t>(frames.size()));
    contents.bytes(frames);
    wire::write_frame(out, wire::Repair{distance, mask, symbol});
}

wire::Introduction introduction_near(Script& script, wire::Introduction live) {
    live.life = std::max<wire::Life>(script.near(live.life, UINT64_MAX), 1);
    live.token = std::max<wire::Token>(word_near(script, live.token), 1);
    live.echo = word_near(script, live.echo);
    live.max_message = word_near(script, live.max_message);
    live.credit = word_near(script, live.credit);
    live.max_datagram = script.pick<std::uint16_t>({live.max_datagram, 128, 150, UINT16_MAX});
    live.features = word_near(script, live.features);
    return live;
}

void add_extension(Script& script, wire::Writer& out) {
    const auto time = [&] { return std::min(counter_near(script, 1000), wire::max_microseconds); };
    switch (script.below(8)) {
    case 1:
        wire::write_frame(out, wire::Clock{time()});
        break;
    case 2:
        wire::write_frame(out, wire::Deadline{time(), time()});
        break;
    case 3:
        wire::write_frame(out, wire::Key{script.below(4), counter_near(script, 4)});
        break;
    default:
        break;
    }
}

} // namespace

void Forger::Line::watch_frames(ByteSpan frames) {
    for (wire::Reader in(frames); !in.empty();) {
        const wire::Frame frame = wire::read_frame(in);
        if (!in.ok()) {
            return;
        }
        if (const auto* messages = std::get_if<wire::Messages>(&frame)) {
            lane = messages->lane;
            std::uint64_t& next = next_sequence[lane.index()] = messages->first;
            for (wire::Reader entries(messages->entries); !entries.empty(); ++next) {
                wire::next_message(entries);
            }
        } else if (const auto* part = std::get_if<wire::Fragment>(&frame)) {
            lane = part->lane;
            next_sequence[lane.index()] = part->sequence + 1;
            fragment = {lane, part->sequence, part->message_size,
                        part->offset + part->bytes.size()};
        } else if (const auto* ack = std::get_if<wire::Ack>(&frame)) {
            arrived = ack->arrived;
        }
    }
}

void Forger::watch(const Route& route, ByteSpan body) {
    Line& line = lines_[route];
    if (line.history.size() < most_history) {
        line.history.emplace_back();
    }
    line.history.back() = copy_of(body);
    if (membership::GossipPacket gossip; read_gossip(body, gossip)) {
        line.gossip = gossip.header;
        if (gossip.header.kind == GossipKind::Challenge) {
            line.cookie = gossip.header.cookie;
        } else {
            stamps_[gossip.header.from] = gossip.header.stamp;
        }
    } else if (const auto check = wire::read_check(body)) {
        nonces_[route.from] = check->nonce;
    } else if (const auto packet = wire::read_packet(body)) {
        const wire::Header& header = packet->header;
        line.token = header.has_frames() ? header.token : line.token;
        line.introduction = header.has_introduction() ? header.introduction : line.introduction;
        line.timestamp = header.is_handshake() ? header.timestamp : line.timestamp;
        line.next_number = header.has_number() ? header.number + 1 : line.next_number;
        line.floor = header.has_number() ? header.floor : line.floor;
        line.watch_frames(packet->frames);
    }
}

wire::Header Forger::draw_header(Script& script, const Line& ours, const Line& theirs,
                                 wire::Life life) {
    wire::Header header;
    header.type = script.pick({PacketType::Numbered, PacketType::Numbered, PacketType::Ack,
                               PacketType::Hello, PacketType::Welcome, PacketType::Opening,
                               PacketType::Reset, PacketType::Numbered});
    header.flags = static_cast<std::uint8_t>(script.below(4));
    const wire::Token expected = header.type == PacketType::Reset ? theirs.token
                                 : header.has_introduction()      ? theirs.introduction.token
                                                                  : ours.token;
    header.token = script.one_in(8)
                       ? script.pick<wire::Token>({ours.token, theirs.introduction.token, 0})
                       : expected;
    if (header.has_introduction()) {
        wire::Introduction live = ours.introduction;
        live.life = life != 0 ? life : live.life;
        live.echo = theirs.timestamp;
        header.introduction = introduction_near(script, live);
        header.to_life = script.pick<wire::Life>(
            {theirs.introduction.life, theirs.gossip.from, 0, header.introduction.life});
        header.timestamp = word_near(script, ours.timestamp);
        header.clock.age_us = script.near(0, wire::max_microseconds);
        header.attachment = ByteSpan(zeros).first(script.near(0, 100));
    }
    header.number = counter_near(script, ours.next_number);
    header.floor = script.near(ours.floor, header.number);
    return header;
}

void Forger::add_frame(Script& script, wire::Writer& out, const Line& ours, const Line& theirs,
                       ByteSpan table) {
    const auto type = static_cast<FrameType>(script.below(std::size_t(FrameType::Patience) + 1));
    const bool answers = type == FrameType::Delivered || type == FrameType::Dropped;
    const Line& line = answers ? theirs : ours;
    const wire::Lane lane = type == FrameType::Messages ? lane_near(script, line.lane)
                                                        : reliable_lane_near(script, line.lane);
    const std::uint64_t next = line.next_sequence[lane.index()];
    const auto add = [&out](const wire::Frame& frame) { wire::write_frame(out, frame); };
    if (type == FrameType::Ack || type == FrameType::Messages || type == FrameType::Fragment) {
        add_extension(script, out);
    }
    switch (type) {
    case FrameType::Ping:
        return add(wire::Ping{});
    case FrameType::Ack:
        return add_ack(script, out, theirs.next_number, ours.arrived);
    case FrameType::Delivered:
        return add(wire::Delivered{lane, counter_near(script, next)});
    case FrameType::Dropped:
        return add(wire::Dropped{lane, range_near(script, one_less(next))});
    case FrameType::Settled:
        return add(wire::Settled{lane, counter_near(script, next)});
    case FrameType::Messages:
        return add_messages(script, out, lane, next);
    case FrameType::Fragment:
        return add(fragment_near(script, ours.fragment));
    case FrameType::Skip:
        return add(wire::Skip{lane, range_near(script, next)});
    case FrameType::Close:
        return add(wire::Close{});
    case FrameType::LossReport:
        return add(loss_report_near(script, theirs.next_number));
    case FrameType::Repair:
        return add_repair(script, out);
    case FrameType::Patience:
        return add(wire::Patience{script.byte()});
    default:
        const wire::Lane reserved(wire::reserved_channel, Class::ReliableUnordered);
        const std::uint64_t sequence = counter_near(script, ours.next_sequence[reserved.index()]);
        wire::MessagesWriter(out, reserved, sequence).add(table);
    }
}

Bytes Forger::connection_packet(Script& script, const Route& route, wire::Life life,
                                ByteSpan table) {
    const Line& ours = lines_[route];
    const Line& theirs = lines_[route.reversed()];
    Bytes buffer(longest_forgery);
    wire::Writer out(buffer);
    wire::write_header(out, draw_header(script, ours, theirs, life));
    while (!script.ended()) {
        add_frame(script, out, ours, theirs, table);
    }
    return copy_of(out.written());
}

Bytes Forger::packet_around(ByteSpan frames, const Route& route) {
    Script no_choices({});
    Bytes packet = connection_packet(no_choices, route, 0);
    packet.insert(packet.end(), frames.begin(), frames.end());
    return packet;
}

Bytes Forger::gossip_packet(Script& script, const Route& route, membership::GossipHeader header,
                            std::span<const membership::Record> records) {
    const Line& theirs = lines_[route.reversed()];
    const bool repeats_stamp = header.kind == GossipKind::Challenge;
    header.stamp =
        counter_near(script, repeats_stamp ? theirs.gossip.stamp : stamps_[header.from] + 1);
    header.echo = counter_near(script, theirs.gossip.stamp);
    header.target = header.target != 0 ? header.target : theirs.gossip.target;
    header.digest = word_near(script, theirs.gossip.digest);
    header.cookie = word_near(script, theirs.cookie);
    if ((repeats_stamp || header.kind == GossipKind::News) && script.one_in(2)) {
        header.seen = script.pick({route.to, route.from, Endpoint(9, 9), Endpoint()});
    }
    Bytes buffer(longest_forgery);
    wire::Writer out(buffer);
    write_header(out, header);
    for (const membership::Record& record : records) {
        if (!repeats_stamp && encoded_size(record) <= out.room()) {
            write_record(out, record);
        }
    }
    return copy_of(out.written());
}

Bytes Forger::check_packet(Script& script, const Route& route) {
    Bytes buffer(longest_forgery);
    wire::Writer out(buffer);
    wire::write_packet(out,
                       wire::Check{word_near(script, lines_[route].token),
                                   script.near(nonces_[route.to], UINT64_MAX), !script.one_in(2)});
    return copy_of(out.written());
}

Bytes Forger::replay(Script& script, const Route& route) {
    const std::vector<Bytes>& history = lines_[route].history;
    if (history.empty()) {
        return {};
    }
    Bytes packet = history[history.size() - 1 - script.below(history.size())];
    while (!script.ended() && !packet.empty()) {
        std::byte& changed = packet[script.byte() % packet.size()];
        changed ^= std::byte{script.byte()};
    }
    return packet;
}

} // namespace taut::fuzz
