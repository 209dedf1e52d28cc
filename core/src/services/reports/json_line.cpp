#include "services/reports/json_line.h"

#include <utility>

#include "services/reports/utf8.h"

namespace taut::detail {
namespace {

constexpr std::uint32_t replacement_character = 0xfffd;

std::uint32_t code_point_of(std::string_view character) {
    const std::uint32_t first = static_cast<unsigned char>(character.front());
    std::uint32_t point = character.size() == 1 ? first : first & (0x7fU >> character.size());
    for (const char next : character.substr(1)) {
        point = point << 6 | (static_cast<unsigned char>(next) & 0x3fU);
    }
    return point;
}

void append_utf16_escape(std::string& json, std::uint32_t unit) {
    constexpr std::string_view digits = "0123456789abcdef";
    json += "\\u";
    for (const unsigned shift : {12U, 8U, 4U, 0U}) {
        json += digits[unit >> shift & 0xfU];
    }
}

void append_quoted(std::string& json, std::string_view text) {
    json += '"';
    while (!text.empty()) {
        const std::size_t size = character_size(text);
        const std::uint32_t point =
            size == 0 ? replacement_character : code_point_of(text.substr(0, size));
        if (point >= ' ' && point <= '~' && point != '"' && point != '\\') {
            json += text.front();
        } else if (point < 0x10000) {
            append_utf16_escape(json, point);
        } else {
            append_utf16_escape(json, 0xd800 + ((point - 0x10000) >> 10));
            append_utf16_escape(json, 0xdc00 + (point & 0x3ff));
        }
        text.remove_prefix(size == 0 ? 1 : size);
    }
    json += '"';
}

} // namespace

std::string& JsonLine::begin(std::string_view key) {
    json_ += json_.empty() ? "{\"" : ",\"";
    return json_.append(key).append("\":");
}

JsonLine& JsonLine::text(std::string_view key, std::string_view value) {
    append_quoted(begin(key), value);
    return *this;
}

JsonLine& JsonLine::texts(std::string_view key, std::span<const std::string_view> values) {
    begin(key) += '[';
    const char* separator = "";
    for (const std::string_view value : values) {
        append_quoted(json_.append(std::exchange(separator, ",")), value);
    }
    json_ += ']';
    return *this;
}

JsonLine& JsonLine::number(std::string_view key, std::uint64_t value) {
    begin(key) += std::to_string(value);
    return *this;
}

JsonLine& JsonLine::numbers(std::string_view key, std::span<const std::uint64_t> values) {
    begin(key) += '[';
    const char* separator = "";
    for (const std::uint64_t value : values) {
        json_.append(std::exchange(separator, ",")).append(std::to_string(value));
    }
    json_ += ']';
    return *this;
}

JsonLine& JsonLine::flag(std::string_view key, bool value) {
    begin(key) += value ? "true" : "false";
    return *this;
}

JsonLine& JsonLine::milliseconds(std::string_view key, Duration value) {
    const auto micros = value < Duration{} ? 0 : value.count() / 1000;
    std::string decimals = std::to_string(1000 + micros % 1000);
    decimals.front() = '.';
    begin(key).append(std::to_string(micros / 1000)).append(decimals);
    return *this;
}

} // namespace taut::detail
