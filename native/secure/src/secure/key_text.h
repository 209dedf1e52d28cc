#pragma once

#include <string_view>

namespace taut::secure {

/// A key is written `taut-key-1:<id>:<secret>`, the last two in hex. The 1 is the version.
inline constexpr std::string_view key_label = "taut-key-";
inline constexpr std::string_view key_version = "1";
inline constexpr std::size_t id_digits = 8;
inline constexpr std::size_t secret_digits = 64;

} // namespace taut::secure
