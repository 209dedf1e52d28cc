#pragma once

#include "wire/packet.h"

namespace taut::wire {

/// Asks whether a session's peer is really at a new address (RFC 9000, section 8.2), or answers.
struct Check {
    Token token = 0;         ///< The receiver's.
    std::uint64_t nonce = 0; ///< Random. The answer returns it.
    bool answer = false;

    friend bool operator==(const Check&, const Check&) = default;
};

inline void write_packet(Writer& out, const Check& check) {
    out.u8(first_byte(PacketType::Check, check.answer ? 1 : 0));
    out.u32(check.token);
    out.u64(check.nonce);
}

inline std::optional<Check> read_check(ByteSpan body) {
    Reader in(body);
    const std::uint8_t first = in.u8();
    Check check{.answer = first == first_byte(PacketType::Check, 1)};
    check.token = in.u32();
    check.nonce = in.u64();
    in.require(in.empty() && (check.answer || first == first_byte(PacketType::Check)));
    return in.ok() ? std::optional(check) : std::nullopt;
}

} // namespace taut::wire
