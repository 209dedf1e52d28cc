#pragma once

#include <string>
#include <vector>

#include "taut/types.h"

namespace taut::test {

using Bytes = std::vector<std::byte>;

inline ByteSpan bytes_of(std::string_view text) {
    return std::as_bytes(std::span(text));
}

inline std::string text_of(ByteSpan bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// Spaces are ignored.
inline Bytes from_hex(std::string text) {
    std::erase(text, ' ');
    Bytes bytes;
    for (std::size_t i = 0; i < text.size(); i += 2) {
        bytes.push_back(static_cast<std::byte>(std::stoi(text.substr(i, 2), nullptr, 16)));
    }
    return bytes;
}

} // namespace taut::test
