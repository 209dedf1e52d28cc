#include "common/text.h"

#include <array>
#include <bit>
#include <cstdio>

namespace taut::tools {
namespace {

template <typename... Values>
std::string format(const char* pattern, Values... values) {
    std::array<char, 64> text{};
    std::snprintf(text.data(), text.size(), pattern, values...);
    return text.data();
}

bool is_harmless(char32_t code) {
    const bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
    const bool breaks_or_reorders =
        (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    const bool no_character = (code >= 0xd800 && code <= 0xdfff) || code > 0x10ffff;
    return !control && !breaks_or_reorders && !no_character;
}

/// The length of the first character if it is harmless, well-formed UTF-8 (RFC 3629), or else 0.
std::size_t harmless_prefix(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text.front());
    const auto length = static_cast<std::size_t>(std::countl_one(lead));
    if (length == 0) {
        return is_harmless(lead) ? 1 : 0;
    }
    if (length == 1 || length > 4 || length > text.size()) {
        return 0;
    }
    char32_t code = lead & (0x7fU >> length);
    for (const char next : text.substr(1, length - 1)) {
        if ((next & 0xc0) != 0x80) {
            return 0;
        }
        code = code << 6 | (next & 0x3f);
    }
    constexpr std::array<char32_t, 5> least_for_length{0, 0, 0x80, 0x800, 0x10000};
    return code >= least_for_length[length] && is_harmless(code) ? length : 0;
}

} // namespace

std::string printable(std::string_view text) {
    std::string result;
    while (!text.empty()) {
        if (const std::size_t length = harmless_prefix(text); length > 0) {
            result += text.substr(0, length);
            text.remove_prefix(length);
        } else {
            result += format("\\x%02x", static_cast<unsigned char>(text.front()));
            text.remove_prefix(1);
        }
    }
    return result;
}

std::string format_bytes(double bytes) {
    constexpr std::array units{"B", "kB", "MB", "GB", "TB", "PB", "EB"};
    std::size_t unit = 0;
    for (; bytes >= 999.95 && unit + 1 < units.size(); ++unit) {
        bytes /= 1000;
    }
    return format(unit == 0 ? "%.0f %s" : "%.1f %s", bytes, units[unit]);
}

std::string format_bit_rate(double bits_per_second) {
    std::string text = format_bytes(bits_per_second);
    text.pop_back();
    return text + "bit/s";
}

std::string format_clock(Duration duration) {
    const long long seconds = std::chrono::round<std::chrono::seconds>(duration).count();
    if (seconds < 3600) {
        return format("%lld:%02lld", seconds / 60, seconds % 60);
    }
    return format("%lld:%02lld:%02lld", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

std::string format_seconds(Duration duration) {
    const double seconds = std::chrono::duration<double>(duration).count();
    return format(seconds < 100 ? "%.3g s" : "%.0f s", seconds);
}

} // namespace taut::tools
