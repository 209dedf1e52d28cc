#pragma once

#include "wire/envelope.h"

namespace taut::wire {

/// A piece of a gossip packet that might be too long for the path.
struct Part {
    std::uint32_t whole = 0; ///< The CRC-32C of all the pieces together, which names them.
    std::uint8_t index = 0;
    std::uint8_t count = 0;
    ByteSpan bytes;
};

inline constexpr std::size_t part_header_size = 7;
inline constexpr std::size_t max_parts = 4;

inline void write_packet(Writer& out, const Part& part) {
    out.u8(first_byte(PacketType::Part));
    out.u32(part.whole);
    out.u8(part.index);
    out.u8(part.count);
    out.bytes(part.bytes);
}

inline std::optional<Part> read_part(ByteSpan body) {
    Reader in(body);
    in.require(in.u8() == first_byte(PacketType::Part));
    Part part;
    part.whole = in.u32();
    part.index = in.u8();
    part.count = in.u8();
    part.bytes = in.rest();
    in.require(part.index < part.count && part.count <= max_parts && !part.bytes.empty());
    return in.ok() ? std::optional(part) : std::nullopt;
}

} // namespace taut::wire
