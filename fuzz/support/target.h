#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "wire/envelope.h"

namespace taut::fuzz {

using Bytes = std::vector<std::byte>;

struct Target {
    /// Aborts if the input shows a fault.
    void (*run)(ByteSpan input);

    /// The inputs to start from. They are the same on every run.
    std::vector<Bytes> (*seeds)();
};

extern const Target decode_target;
extern const Target session_target;
extern const Target node_target;
extern const Target messaging_target;
extern const Target repair_target;
extern const Target secure_target;
extern const Target identity_target;
extern const Target scenario_target;

/// Aborts unless `holds`, so that libFuzzer keeps the input.
void require(bool holds, const char* promise);

inline Bytes copy_of(ByteSpan bytes) {
    return {bytes.begin(), bytes.end()};
}

inline ByteSpan body_of(ByteSpan datagram) {
    return datagram.first(datagram.size() - wire::checksum_size);
}

/// That checksum passes in a fuzzing build. The size is exact, so that ASan sees a read past it.
inline Bytes with_zero_checksum(ByteSpan body) {
    Bytes datagram(body.size() + wire::checksum_size);
    std::ranges::copy(body, datagram.begin());
    return datagram;
}

inline ByteSpan bytes_of(std::string_view text) {
    return std::as_bytes(std::span(text));
}

inline std::string_view text_of(ByteSpan bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

} // namespace taut::fuzz
