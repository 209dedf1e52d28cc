#pragma once

#include <array>

#include "membership/rig/packets.h"
#include "wire/frames.h"
#include "wire/packet.h"

namespace taut::bounds {

using rig::encode;
using test::Bytes;

inline constexpr std::array ping_frame{static_cast<std::byte>(wire::FrameType::Ping)};

/// A whole datagram of a connection, for a cluster with no name.
inline Bytes encode(const wire::Header& header, ByteSpan frames) {
    const auto write = [&](wire::Writer& out) {
        wire::write_header(out, header);
        out.bytes(frames);
    };
    return test::with_checksum(test::written(write, wire::max_header_size + frames.size()));
}

inline ByteSpan body_of(ByteSpan datagram) {
    return datagram.first(datagram.size() - wire::checksum_size);
}

inline wire::Introduction introduction_of(wire::Life life) {
    return {.life = life, .token = 1, .max_message = 1000, .credit = 100'000, .max_datagram = 1200};
}

} // namespace taut::bounds
