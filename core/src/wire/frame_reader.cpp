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

void read_fields(Reader& in, Padding& frame) {
    frame.size = 1 + in.bytes(in.rest().size()).size();
}

void read_fields(Reader& in, Ack& frame) {
    frame.largest = in.varint();
    frame.delay_us = in.varint();
    frame.arrived = in.u16();
    frame.range_count = in.u8();
    in.require(frame.range_count >= 1 && frame.range_count <= max_ack_ranges);
    frame.ranges = in.rest();
    AckRanges ranges(frame);
    while (ranges.next()) {
    }
    in.require(ranges.reader().ok());
    frame.ranges = in.bytes(consumed(frame.ranges, ranges.reader()).size());
}

template <FrameType Type>
void read_fields(Reader& in, Mark<Type>& frame) {
    frame.lane = read_reliable_lane(in);
    frame.below = in.varint();
}

template <FrameType Type>
void read_fields(Reader& in, Sequences<Type>& frame) {
    frame.lane = read_reliable_lane(in);
    frame.range.begin = in.varint();
    const std::uint64_t count = in.varint();
    in.require(count > 0);
    frame.range.end = frame.range.begin + count;
}

void read_fields(Reader& in, Messages& frame) {
    frame.lane = read_lane(in);
    frame.first = in.varint();
    const ByteSpan start = in.rest();
    for (bool more = true; more;) {
        const std::uint64_t prefix = in.varint();
        in.bytes(prefix >> 1);
        more = (prefix & 1) != 0;
    }
    frame.entries = consumed(start, in);
}

void read_fields(Reader& in, Fragment& frame) {
    frame.lane = read_lane(in);
    frame.sequence = in.varint();
    frame.message_size = in.varint();
    frame.offset = in.varint();
    frame.bytes = in.bytes(in.varint());
    const std::uint64_t end = frame.offset + frame.bytes.size();
    in.require(!frame.bytes.empty() && end <= frame.message_size);
    in.require(frame.offset % fragment_unit == 0);
    in.require(end % fragment_unit == 0 || end == frame.message_size);
}

void read_fields(Reader& in, LossReport& frame) {
    frame.packets = in.varint();
    frame.lost = in.varint();
    frame.runs = in.varint();
    in.require(frame.runs <= frame.lost && frame.lost <= frame.packets);
}

void read_fields(Reader& in, Repair& frame) {
    frame.distance = in.varint();
    frame.mask = in.varint();
    frame.symbol = in.bytes(in.varint());
    in.require(frame.distance > 0 && (frame.mask & 1) != 0 && frame.symbol.size() > 2);
}

void read_fields(Reader& in, Clock& frame) {
    frame.age_us = in.u64();
    in.require(frame.age_us <= max_microseconds);
}

void read_fields(Reader& in, Deadline& frame) {
    frame.sent_us = in.varint();
    frame.remaining_us = in.varint();
    in.require(frame.sent_us <= max_microseconds && frame.remaining_us <= max_microseconds);
}

void read_fields(Reader& in, Key& frame) {
    const std::uint64_t low = in.varint();
    const std::uint64_t high = in.varint();
    in.require(low <= UINT32_MAX && high <= UINT32_MAX);
    frame.key = high << 32 | low;
    frame.order = in.varint();
}

void read_sized_fields(Reader& in, auto& frame) {
    Reader fields(in.bytes(in.varint()));
    read_fields(fields, frame);
    in.require(fields.ok() && fields.empty());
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

void read_frame(Reader& in, Frame& frame) {
    const std::uint8_t type = in.u8();
    switch (static_cast<FrameType>(type)) {
    case FrameType::Padding:
        return read_fields(in, frame.emplace<Padding>());
    case FrameType::Ack:
        return read_fields(in, frame.emplace<Ack>());
    case FrameType::Delivered:
        return read_fields(in, frame.emplace<Delivered>());
    case FrameType::Dropped:
        return read_fields(in, frame.emplace<Dropped>());
    case FrameType::Settled:
        return read_fields(in, frame.emplace<Settled>());
    case FrameType::Messages:
        return read_fields(in, frame.emplace<Messages>());
    case FrameType::Fragment:
        return read_fields(in, frame.emplace<Fragment>());
    case FrameType::Skip:
        return read_fields(in, frame.emplace<Skip>());
    case FrameType::LossReport:
        return read_fields(in, frame.emplace<LossReport>());
    case FrameType::Repair:
        return read_fields(in, frame.emplace<Repair>());
    case FrameType::Patience:
        frame = Patience{in.u8()};
        return;
    case FrameType::Ping:
        frame = Ping{};
        return;
    case FrameType::Close:
        frame = Close{};
        return;
    case FrameType::Clock:
        return read_sized_fields(in, frame.emplace<Clock>());
    case FrameType::Deadline:
        return read_sized_fields(in, frame.emplace<Deadline>());
    case FrameType::Key:
        return read_sized_fields(in, frame.emplace<Key>());
    default:
        in.require(type >= first_extension);
        frame = Extension{type, in.bytes(in.varint())};
    }
}

} // namespace taut::wire
