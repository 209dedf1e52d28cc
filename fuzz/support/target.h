#pragma once

#include <string_view>
#include <vector>

#include "taut/types.h"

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
extern const Target repair_target;
extern const Target secure_target;
extern const Target scenario_target;

/// Aborts unless `holds`, so that libFuzzer keeps the input.
void require(bool holds, const char* promise);

inline Bytes copy_of(ByteSpan bytes) {
    return {bytes.begin(), bytes.end()};
}

inline ByteSpan bytes_of(std::string_view text) {
    return std::as_bytes(std::span(text));
}

inline std::string_view text_of(ByteSpan bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

} // namespace taut::fuzz
