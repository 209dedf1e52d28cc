#include "json/writer.h"

#include <algorithm>
#include <cassert>
#include <cmath>

#include "json/document.h"

namespace taut::lab {
namespace {

constexpr std::int64_t million = 1'000'000;

bool needs_no_escape(char c) {
    return c >= ' ' && c <= '~' && c != '"' && c != '\\';
}

} // namespace

JsonWriter& JsonWriter::key(std::string_view name) {
    value(name);
    text_ += ':';
    return *this;
}

JsonWriter& JsonWriter::raw(std::string_view json) {
    separate();
    text_ += json;
    return *this;
}

JsonWriter& JsonWriter::value(std::string_view text) {
    if (!std::ranges::all_of(text, needs_no_escape)) {
        return raw(quote(text));
    }
    open('"');
    text_ += text;
    return close('"');
}

JsonWriter& JsonWriter::value(double number) {
    if (number >= 1e12) {
        return value(std::llround(number));
    }
    return millionths(std::llround(number * million));
}

JsonWriter& JsonWriter::open(char bracket) {
    separate();
    text_ += bracket;
    return *this;
}

JsonWriter& JsonWriter::close(char bracket) {
    text_ += bracket;
    return *this;
}

JsonWriter& JsonWriter::millionths(std::int64_t count) {
    assert(count >= 0);
    value(count / million);
    if (count % million != 0) {
        std::string decimals = std::to_string(million + count % million);
        decimals.front() = '.';
        decimals.erase(decimals.find_last_not_of('0') + 1);
        text_ += decimals;
    }
    return *this;
}

void JsonWriter::separate() {
    if (!text_.empty() && text_.back() != '{' && text_.back() != '[' && text_.back() != ':') {
        text_ += ',';
    }
}

} // namespace taut::lab
