#include "textbook/packet.h"

namespace taut::lab::textbook {
namespace {

// A byte for the kind, the two numbers, the message, and a checksum of all before it.
constexpr std::size_t word_size = 4;
constexpr std::size_t sequence_at = 1;
constexpr std::size_t number_at = sequence_at + word_size;
constexpr std::size_t header_size = number_at + word_size;

void put_word(std::span<std::byte> bytes, std::uint32_t word) {
    for (std::size_t i = 0; i < word_size; ++i) {
        bytes[i] = static_cast<std::byte>(word >> (8 * i));
    }
}

std::uint32_t word_at(ByteSpan bytes, std::size_t offset) {
    return static_cast<std::uint32_t>(Digest::little_endian(bytes.subspan(offset, word_size)));
}

std::uint32_t checksum_of(ByteSpan packet) {
    return static_cast<std::uint32_t>(
        Digest().add(packet.first(packet.size() - word_size)).value());
}

} // namespace

void encode(const Packet& packet, std::vector<std::byte>& bytes) {
    bytes.assign(header_size + packet.bytes + word_size, {});
    const std::span<std::byte> whole(bytes);
    whole[0] = static_cast<std::byte>(packet.is_ack);
    put_word(whole.subspan(sequence_at), packet.sequence);
    put_word(whole.subspan(number_at), packet.number);
    if (!packet.is_ack) {
        packet.tag.write(whole.subspan(header_size));
    }
    put_word(whole.last(word_size), checksum_of(whole));
}

std::optional<Packet> decode(ByteSpan bytes) {
    if (word_at(bytes, bytes.size() - word_size) != checksum_of(bytes)) {
        return std::nullopt;
    }
    const bool is_ack = bytes[0] != std::byte{};
    return Packet{is_ack, word_at(bytes, sequence_at), word_at(bytes, number_at),
                  is_ack ? Tag{} : Tag::read(bytes.subspan(header_size)),
                  bytes.size() - header_size - word_size};
}

std::vector<PacketPart> inspect(ByteSpan bytes) {
    const bool is_ack = bytes[0] != std::byte{};
    const std::size_t end = bytes.size() - word_size;
    std::vector<PacketPart> parts;
    parts.push_back(
        {0, header_size, "header",
         (is_ack ? "ack " : "sequence number ") + std::to_string(word_at(bytes, sequence_at))});
    if (!is_ack) {
        parts.push_back({header_size, end - header_size, "data", "one message"});
    }
    parts.push_back({end, word_size, "checksum", "of all before it"});
    return parts;
}

} // namespace taut::lab::textbook
