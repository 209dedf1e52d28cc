#include <algorithm>

#include "wire/frames.h"

namespace taut::wire {
namespace {

/// Takes a `Writer`'s place to measure a frame, so that each layout is written down once.
struct Ruler {
    std::size_t size = 0;

    void u8(std::uint8_t /*value*/) { ++size; }
    void u16(std::uint16_t /*value*/) { size += 2; }
    void u64(std::uint64_t /*value*/) { size += 8; }
    void varint(std::uint64_t value) { size += varint_size(value); }
    void bytes(ByteSpan data) { size += data.size(); }
};

/// Likewise for the most that a frame can take, which is mostly known when compiling.
struct RoughRuler : Ruler {
    void varint(std::uint64_t /*value*/) { size += max_varint_size; }
};

void put_type(auto& out, FrameType type) {
    out.u8(static_cast<std::uint8_t>(type));
}

void put_sized(auto& out, ByteSpan bytes) {
    out.varint(bytes.size());
    out.bytes(bytes);
}

void put(auto& out, const Padding& frame) {
    for (std::size_t i = 0; i < frame.size; ++i) {
        put_type(out, FrameType::Padding);
    }
}

void put(auto& out, const Ping& /*frame*/) {
    put_type(out, FrameType::Ping);
}

void put(auto& out, const Close& /*frame*/) {
    put_type(out, FrameType::Close);
}

void put(auto& out, const Ack& frame) {
    put_type(out, FrameType::Ack);
    out.varint(frame.largest);
    out.varint(frame.delay_us);
    out.u16(frame.arrived);
    out.u8(frame.range_count);
    out.bytes(frame.ranges);
}

template <FrameType Type>
void put(auto& out, const Mark<Type>& frame) {
    put_type(out, Type);
    out.u8(frame.lane.index());
    out.varint(frame.below);
}

template <FrameType Type>
void put(auto& out, const Sequences<Type>& frame) {
    put_type(out, Type);
    out.u8(frame.lane.index());
    out.varint(frame.range.begin);
    out.varint(frame.range.end - frame.range.begin);
}

void put(auto& out, const Messages& frame) {
    put_type(out, FrameType::Messages);
    out.u8(frame.lane.index());
    out.varint(frame.first);
    out.bytes(frame.entries);
}

void put(auto& out, const Fragment& frame) {
    put_type(out, FrameType::Fragment);
    out.u8(frame.lane.index());
    out.varint(frame.sequence);
    out.varint(frame.message_size);
    out.varint(frame.offset);
    put_sized(out, frame.bytes);
}

void put(auto& out, const LossReport& frame) {
    put_type(out, FrameType::LossReport);
    out.varint(frame.packets);
    out.varint(frame.lost);
    out.varint(frame.runs);
}

void put(auto& out, const Repair& frame) {
    put_type(out, FrameType::Repair);
    out.varint(frame.distance);
    out.varint(frame.mask);
    put_sized(out, frame.symbol);
}

void put(auto& out, const Patience& frame) {
    put_type(out, FrameType::Patience);
    out.u8(frame.milliseconds);
}

void put(auto& out, const Clock& frame) {
    put_type(out, FrameType::Clock);
    out.varint(8);
    out.u64(frame.age_us);
}

void put_sized_varints(auto& out, std::initializer_list<std::uint64_t> values) {
    std::size_t size = 0;
    for (const std::uint64_t value : values) {
        size += varint_size(value);
    }
    out.varint(size);
    for (const std::uint64_t value : values) {
        out.varint(value);
    }
}

void put(auto& out, const Deadline& frame) {
    put_type(out, FrameType::Deadline);
    put_sized_varints(out, {frame.sent_us, frame.remaining_us});
}

void put(auto& out, const Key& frame) {
    put_type(out, FrameType::Key);
    put_sized_varints(out, {frame.key & UINT32_MAX, frame.key >> 32, frame.order});
}

void put(auto& out, const Extension& frame) {
    out.u8(frame.type);
    put_sized(out, frame.bytes);
}

template <typename Gauge = Ruler>
std::size_t measure(const auto& frame) {
    Gauge ruler;
    put(ruler, frame);
    return ruler.size;
}

void put_range(auto& out, std::span<const Range> ranges, std::size_t index) {
    if (index > 0) {
        out.varint(ranges[index - 1].begin - ranges[index].end - 1);
    }
    out.varint(ranges[index].end - ranges[index].begin - 1);
}

std::size_t ranges_that_fit(std::span<const Range> ranges, std::size_t used, std::size_t room) {
    Ruler ruler{used};
    for (std::size_t i = 0; i < ranges.size(); ++i) {
        put_range(ruler, ranges, i);
        if (ruler.size > room) {
            return i;
        }
    }
    return ranges.size();
}

} // namespace

bool write_frame(Writer& out, const Frame& frame) {
    const auto write = [&out](const auto& fields) {
        if (measure<RoughRuler>(fields) > out.room() && measure(fields) > out.room()) {
            return false;
        }
        put(out, fields);
        return true;
    };
    return std::visit(write, frame);
}

std::size_t write_ack(Writer& out, std::span<const Range> ranges, std::uint64_t delay_us,
                      std::uint16_t arrived) {
    Ack ack{ranges.front().end - 1, delay_us, 0, {}, arrived};
    std::size_t count = std::min(ranges.size(), max_ack_ranges);
    if (measure<RoughRuler>(ack) + count * 2 * max_varint_size > out.room()) {
        count = ranges_that_fit(ranges.first(count), measure(ack), out.room());
        if (count == 0) {
            return 0;
        }
    }
    ack.range_count = static_cast<std::uint8_t>(count);
    put(out, ack);
    for (std::size_t i = 0; i < count; ++i) {
        put_range(out, ranges, i);
    }
    return count;
}

std::size_t fragment_capacity(std::size_t room, std::uint64_t sequence, std::size_t message_size,
                              std::size_t offset) {
    const std::size_t header = 2 + varint_size(sequence) + varint_size(message_size) +
                               varint_size(offset) + varint_size(room);
    const std::size_t space = room - std::min(room, header);
    const std::size_t left = message_size - offset;
    return left <= space ? left : space - space % fragment_unit;
}

} // namespace taut::wire
