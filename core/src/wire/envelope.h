#pragma once

#include <optional>
#include <string_view>

#include "wire/bytes.h"
#include "wire/crc32c.h"

namespace taut::wire {

inline constexpr std::uint8_t version = 2;
inline constexpr std::size_t checksum_size = 4;

/// Lets a fuzzer's inputs past the checksum, while damage is still caught.
#ifdef TAUT_ACCEPT_ZERO_CHECKSUM
inline constexpr bool accepts_zero_checksum = true;
#else
inline constexpr bool accepts_zero_checksum = false;
#endif

/// Names one `Session` or `Node` object. Random, and never zero.
using Life = std::uint64_t;

enum class PacketType : std::uint8_t {
    Hello = 0,
    Welcome = 1,
    Reset = 2,
    Ack = 3,
    Numbered = 4,
    Opening = 5,
    Gossip = 6,
    Part = 7,
    Relayed = 8,
    Routing = 9,
    Check = 10,
};

/// Every datagram starts with its version, two flags and its type.
constexpr std::uint8_t first_byte(PacketType type, std::uint8_t flags = 0) {
    return static_cast<std::uint8_t>((version - 1) << 6 | flags << 4 |
                                     static_cast<std::uint8_t>(type));
}

constexpr std::uint8_t version_of(std::uint8_t first) {
    return static_cast<std::uint8_t>((first >> 6) + 1);
}

constexpr std::uint8_t flags_of(std::uint8_t first) {
    return (first >> 4) & 3;
}

constexpr PacketType type_of(std::uint8_t first) {
    return static_cast<PacketType>(first & 15);
}

/// `body` must not be empty.
constexpr std::uint8_t first_of(ByteSpan body) {
    return std::to_integer<std::uint8_t>(body.front());
}

/// The checksum at the end of every datagram, keyed by the cluster's name.
class Checksum {
public:
    explicit Checksum(std::string_view cluster) : key_(crc32c(std::as_bytes(std::span(cluster)))) {}

    /// Fills the last four bytes of `datagram`.
    void fill(std::span<std::byte> datagram) const {
        const ByteSpan body = datagram.first(datagram.size() - checksum_size);
        Writer(datagram.last(checksum_size)).u32(crc32c(body, key_));
    }

    /// Gives what precedes a correct checksum: at least the first byte.
    std::optional<ByteSpan> verify(ByteSpan datagram) const {
        if (datagram.size() <= checksum_size) {
            return std::nullopt;
        }
        const ByteSpan body = datagram.first(datagram.size() - checksum_size);
        const std::uint32_t claimed = Reader(datagram.last(checksum_size)).u32();
        if (!(accepts_zero_checksum && claimed == 0) && claimed != crc32c(body, key_)) {
            return std::nullopt;
        }
        return body;
    }

private:
    std::uint32_t key_;
};

} // namespace taut::wire
