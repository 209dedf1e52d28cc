#pragma once

#include <string>
#include <string_view>

#include "taut/types.h"

namespace taut::tools {

/// Makes anybody's text safe to print within one line of a terminal. Control characters, marks
/// that reorder text and bytes that are not UTF-8 become `\xNN`; the rest is unchanged.
std::string printable(std::string_view text);

/// `999 B`, `1.5 kB`, `12.3 MB`: powers of 1,000.
std::string format_bytes(double bytes);

/// `9.6 kbit/s`, `120.0 Mbit/s`.
std::string format_bit_rate(double bits_per_second);

/// `0:07`, `12:30`, `1:02:03`.
std::string format_clock(Duration duration);

/// `0.25 s`, `30 s`: three digits at most, except for whole seconds.
std::string format_seconds(Duration duration);

} // namespace taut::tools
