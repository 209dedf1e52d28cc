#pragma once

#include <string_view>

namespace taut::detail {

/// Of the character that the text starts with, or zero unless that is UTF-8 (RFC 3629).
inline std::size_t character_size(std::string_view letters) {
    const auto byte = [&](std::size_t i) {
        return i < letters.size() ? static_cast<unsigned char>(letters[i]) : 0U;
    };
    const unsigned first = byte(0);
    if (first < 0xc2 || first > 0xf4) {
        return first < 0x80 ? 1 : 0;
    }
    const std::size_t size = first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
    const unsigned least = first == 0xe0 ? 0xa0 : first == 0xf0 ? 0x90 : 0x80;
    const unsigned most = first == 0xed ? 0x9f : first == 0xf4 ? 0x8f : 0xbf;
    bool valid = byte(1) >= least && byte(1) <= most;
    for (std::size_t i = 2; i < size; ++i) {
        valid = valid && byte(i) >> 6 == 2;
    }
    return valid ? size : 0;
}

} // namespace taut::detail
