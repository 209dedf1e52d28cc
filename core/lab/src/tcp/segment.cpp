#include "tcp/segment.h"

#include <cstring>

namespace taut::lab::tcp {
namespace {

constexpr std::size_t timestamps_size = 12;
constexpr std::size_t checksum_offset = 16;

constexpr std::uint32_t flag_syn = 0x02;
constexpr std::uint32_t flag_rst = 0x04;
constexpr std::uint32_t flag_ack = 0x10;

// Each option is led by two no-op bytes, which keep it aligned.
constexpr std::uint32_t timestamps_lead = 0x0101080a;
constexpr std::uint32_t sack_lead = 0x01010500;

void append(std::vector<std::byte>& bytes, std::uint64_t word) {
    for (int shift = 24; shift >= 0; shift -= 8) {
        bytes.push_back(static_cast<std::byte>(word >> shift));
    }
}

std::uint32_t word_at(ByteSpan bytes, std::size_t offset) {
    std::uint32_t word = 0;
    for (const std::byte byte : bytes.subspan(offset, 4)) {
        word = word << 8 | std::to_integer<std::uint32_t>(byte);
    }
    return word;
}

/// RFC 1071. It is zero over bytes that hold their own checksum. Summing whole words in the
/// machine's byte order gives the same bytes as summing pairs in the network's.
std::uint16_t checksum(ByteSpan bytes) {
    std::uint64_t sum = 0;
    std::uint32_t word = 0;
    for (; bytes.size() >= sizeof word; bytes = bytes.subspan(sizeof word)) {
        std::memcpy(&word, bytes.data(), sizeof word);
        sum += word;
    }
    word = 0;
    std::memcpy(&word, bytes.data(), bytes.size());
    return static_cast<std::uint16_t>((0xffff - (sum + word) % 0xffff) % 0xffff);
}

/// The SYN takes sequence number 0, so the stream's offset 0 is number 1.
std::uint64_t widen(std::uint32_t sequence, std::uint64_t near) {
    const auto distance =
        static_cast<std::int32_t>(sequence - 1 - static_cast<std::uint32_t>(near));
    const std::int64_t offset = static_cast<std::int64_t>(near) + distance;
    return offset < 0 ? 0 : static_cast<std::uint64_t>(offset);
}

std::size_t header_size(const Segment& segment) {
    return fixed_header + (segment.timestamps ? timestamps_size : 0) +
           (segment.sacks.empty() ? 0 : 4 + 8 * segment.sacks.size());
}

void decode_options(ByteSpan options, std::uint64_t sent, Segment& segment) {
    if (options.size() >= timestamps_size && word_at(options, 0) == timestamps_lead) {
        segment.timestamps = Timestamps{word_at(options, 4), word_at(options, 8)};
        options = options.subspan(timestamps_size);
    }
    for (std::size_t at = 4; at + 8 <= options.size(); at += 8) {
        segment.sacks.push_back(
            {widen(word_at(options, at), sent), widen(word_at(options, at + 4), sent)});
    }
}

std::string describe(Range range) {
    return std::to_string(range.begin) + " to " + std::to_string(range.end);
}

} // namespace

void encode(const Segment& segment, std::vector<std::byte>& bytes) {
    const std::size_t header = header_size(segment);
    const std::uint32_t flags =
        (segment.syn ? flag_syn : 0) | (segment.rst ? flag_rst : 0) | (segment.ack ? flag_ack : 0);
    bytes.clear();
    append(bytes, std::uint32_t{segment.source_port} << 16 | segment.destination_port);
    append(bytes, segment.syn ? 0 : segment.data.begin + 1);
    append(bytes, segment.ack ? *segment.ack + 1 : 0);
    append(bytes, header / 4 << 28 | flags << 16 | 0xffff);
    append(bytes, 0);
    if (segment.timestamps) {
        append(bytes, timestamps_lead);
        append(bytes, segment.timestamps->value);
        append(bytes, segment.timestamps->echo);
    }
    if (!segment.sacks.empty()) {
        append(bytes, sack_lead | (2 + 8 * segment.sacks.size()));
    }
    for (const Range& block : segment.sacks) {
        append(bytes, block.begin + 1);
        append(bytes, block.end + 1);
    }
    append(bytes, segment.number.value_or(0));
    bytes.resize(header + static_cast<std::size_t>(segment.data.end - segment.data.begin));

    const std::uint16_t sum = checksum(bytes);
    std::memcpy(&bytes[checksum_offset], &sum, sizeof sum);
}

std::optional<Segment> decode(ByteSpan bytes, std::uint64_t received, std::uint64_t sent) {
    if (bytes.size() < fixed_header || checksum(bytes) != 0) {
        return std::nullopt;
    }
    const std::size_t header = (word_at(bytes, 12) >> 28) * 4;
    if (header < fixed_header || header > bytes.size()) {
        return std::nullopt;
    }
    const std::uint32_t flags = word_at(bytes, 12) >> 16;
    Segment segment;
    segment.source_port = static_cast<std::uint16_t>(word_at(bytes, 0) >> 16);
    segment.destination_port = static_cast<std::uint16_t>(word_at(bytes, 0));
    segment.syn = (flags & flag_syn) != 0;
    segment.rst = (flags & flag_rst) != 0;
    segment.data.begin = segment.syn ? 0 : widen(word_at(bytes, 4), received);
    segment.data.end = segment.data.begin + bytes.size() - header;
    if ((flags & flag_ack) != 0) {
        segment.ack = widen(word_at(bytes, 8), sent);
    }
    decode_options(bytes.subspan(fixed_header, header - fixed_header), sent, segment);
    if (bytes.size() >= header + 4) {
        segment.number = word_at(bytes, header);
    }
    return segment;
}

std::vector<PacketPart> inspect(ByteSpan bytes) {
    constexpr std::uint64_t any_offset_below_4_gib = std::uint64_t{1} << 31;
    const std::optional<Segment> segment =
        decode(bytes, any_offset_below_4_gib - 1, any_offset_below_4_gib - 1);
    if (!segment) {
        return {{0, bytes.size(), "damaged", "the checksum does not match"}};
    }
    std::vector<PacketPart> parts;
    const auto add = [&parts](std::size_t size, const char* name, std::string summary) {
        const std::size_t offset = parts.empty() ? 0 : parts.back().offset + parts.back().size;
        parts.push_back({offset, size, name, std::move(summary)});
    };
    add(fixed_header, "header",
        std::string(segment->syn ? "SYN, " : "") + (segment->rst ? "RST, " : "") +
            (segment->ack ? "acknowledges " + std::to_string(*segment->ack) + " bytes" : "no ack"));
    if (segment->timestamps) {
        add(timestamps_size, "timestamps",
            "sent at " + std::to_string(segment->timestamps->value) + " ms, echoes " +
                std::to_string(segment->timestamps->echo) + " ms");
    }
    if (!segment->sacks.empty()) {
        std::string blocks;
        for (const Range& block : segment->sacks) {
            blocks += (blocks.empty() ? "also has bytes " : ", ") + describe(block);
        }
        add(4 + 8 * segment->sacks.size(), "sack", blocks);
    }
    if (bytes.size() > header_size(*segment)) {
        add(bytes.size() - header_size(*segment), "data", "bytes " + describe(segment->data));
    }
    return parts;
}

} // namespace taut::lab::tcp
