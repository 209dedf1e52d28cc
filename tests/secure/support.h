#pragma once

#include <numeric>
#include <string>
#include <vector>

#include "taut/secure.h"

namespace taut::test {

using Bytes = std::vector<std::byte>;

inline ByteSpan bytes_of(std::string_view text) {
    return std::as_bytes(std::span(text));
}

inline std::string text_of(ByteSpan bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// The key whose bytes count up from `first`.
inline Key counting_key(unsigned char first) {
    std::array<unsigned char, 32> secret{};
    std::iota(secret.begin(), secret.end(), first);
    return Key(std::as_bytes(std::span(secret)));
}

} // namespace taut::test
