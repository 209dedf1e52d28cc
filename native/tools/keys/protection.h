#pragma once

#include <optional>
#include <string>

namespace taut::tools {

/// `--key-file`, `--identity` and `--allow-plaintext`. With none, a program keeps to loopback.
struct Protection {
    std::optional<std::string> key_file;
    bool allow_plaintext = false;
    std::optional<std::string> identity{};
    std::string key_log{};
    std::string peer_name{}; ///< Only for a file transfer.
};

} // namespace taut::tools
