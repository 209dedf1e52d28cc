#pragma once

#include <span>
#include <string>
#include <string_view>

#include "taut/types.h"

namespace taut::detail {

/// One JSON object on one line. It is all ASCII, so a file that is cut anywhere is still text.
class JsonLine {
public:
    /// What is not UTF-8 is replaced.
    JsonLine& text(std::string_view key, std::string_view value);
    JsonLine& texts(std::string_view key, std::span<const std::string_view> values);
    JsonLine& number(std::string_view key, std::uint64_t value);
    JsonLine& numbers(std::string_view key, std::span<const std::uint64_t> values);
    JsonLine& flag(std::string_view key, bool value);

    /// To the microsecond, and at least zero.
    JsonLine& milliseconds(std::string_view key, Duration value);

    std::string line() const { return json_ + "}\n"; }

private:
    std::string& begin(std::string_view key);

    std::string json_;
};

} // namespace taut::detail
