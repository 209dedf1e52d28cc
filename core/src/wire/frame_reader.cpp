#include "wire/frames.h"

namespace taut::wire {
namespace {

ByteSpan consumed(ByteSpan before, const Reader& after) {
    return before.first(before.size() - after.rest().size());
}

Lane read_lane(Reader& in) {
    const std::uint8_t index = in.u8();
    in.require(index < Lane::count);
    return Lane(in.ok() ? index : 0);
}

Lane read_reliable_lane(Reader& in) {
    const Lane lane = read_lane(in);
    in.require(lane.reliable());
    return lane;
}

Padding read_padding(Reader& in) {
    return {1 + in.bytes(in.rest().size()).size()};
}

Ack read_ack(Reader& in) {
    Ack ack;
    ack.largest = in.varint();
    ack.delay_us = in.varint();
    ack.range_count = in.u8();
    in.require(ack.range_count >= 1 && ack.range_count <= max_ack_ranges);
    ack.ranges = in.rest();
    AckRanges ranges(ack);
    while (ranges.next()) {
    }
    in.require(ranges.reader().ok());
    ack.ranges = in.bytes(consumed(ack.ranges, ranges.reader()).size());
    return ack;
}

template <typename MarkFrame>
MarkFrame read_mark(Reader& in) {
    const Lane lane = read_reliable_lane(in);
    return {lane, in.varint()};
}

template <typename SequencesFrame>
SequencesFrame read_sequences(Reader& in) {
    const Lane lane = read_reliable_lane(in);
    const std::uint64_t first = in.varint();
    const std::uint64_t count = in.varint();
    in.require(count > 0);
    return {lane, {first, first + count}};
}

Messages read_messages(Reader& in) {
    Messages frame;
    frame.lane = read_lane(in);
    frame.first = in.varint();
    const ByteSpan start = in.rest();
    for (bool more = true; more;) {
        const std::uint64_t prefix = in.varint();
        in.bytes(prefix >> 1);
        more = (prefix & 1) != 0;
    }
    frame.entries = consumed(start, in);
    return frame;
}

Fragment read_fragment(Reader& in) {
    Fragment frame;
    frame.lane = read_lane(in);
    frame.sequence = in.varint();
    frame.message_size = in.varint();
    frame.offset = in.varint();
    frame.bytes = in.bytes(in.varint());
    const std::uint64_t end = frame.offset + frame.bytes.size();
    in.require(!frame.bytes.empty() && end <= frame.message_size);
    in.require(frame.offset % fragment_unit == 0);
    in.require(end % fragment_unit == 0 || end == frame.message_size);
    return frame;
}

LossReport read_loss_report(Reader& in) {
    LossReport report;
    report.packets = in.varint();
    report.lost = in.varint();
    report.runs = in.varint();
    in.require(report.runs <= report.lost && report.lost <= report.packets);
    return report;
}

Repair read_repair(Reader& in) {
    Repair frame;
    frame.distance = in.varint();
    frame.mask = in.varint();
    frame.symbol = in.bytes(in.varint());
    in.require(frame.distance > 0 && (frame.mask & 1) != 0 && frame.symbol.size() > 2);
    return frame;
}

} // namespace

std::optional<Range> AckRanges::next() {
    if (left_ == 0) {
        return std::nullopt;
    }
    const std::uint64_t length = in_.varint() + 1;
    const std::uint64_t gap = --left_ > 0 ? in_.varint() + 1 : 0;
    in_.require(length + gap <= end_);
    if (!in_.ok()) {
        return std::nullopt;
    }
    const Range range{end_ - length, end_};
    end_ = range.begin - gap;
    return range;
}

Frame read_frame(Reader& in) {
    const std::uint8_t type = in.u8();
    switch (static_cast<FrameType>(type)) {
    case FrameType::Padding:
        return read_padding(in);
    case FrameType::Ping:
        return Ping{};
    case FrameType::Ack:
        return read_ack(in);
    case FrameType::Delivered:
        return read_mark<Delivered>(in);
    case FrameType::Dropped:
        return read_sequences<Dropped>(in);
    case FrameType::Settled:
        return read_mark<Settled>(in);
    case FrameType::Messages:
        return read_messages(in);
    case FrameType::Fragment:
        return read_fragment(in);
    case FrameType::Skip:
        return read_sequences<Skip>(in);
    case FrameType::Close:
        return Close{};
    case FrameType::LossReport:
        return read_loss_report(in);
    case FrameType::Repair:
        return read_repair(in);
    default:
        in.require(type >= static_cast<std::uint8_t>(FrameType::FirstExtension));
        return Extension{type, in.bytes(in.varint())};
    }
}

} // namespace taut::wire
