#pragma once

#include <optional>
#include <string>
#include <variant>

#include "keys/protection.h"
#include "taut/types.h"

namespace taut::tools::file {

enum class Side : std::uint8_t { Sender, Receiver };

constexpr const char* program_name(Side side) {
    return side == Side::Sender ? "send_file" : "recv_file";
}

struct Options {
    Side side = Side::Sender;
    std::string bind;
    std::string peer;
    std::string path;
    Protection protection;
    Duration timeout = std::chrono::seconds(30);
    Duration wait = Duration::max(); ///< For the other end to appear.
    std::optional<std::size_t> window;
    std::optional<std::uint64_t> rate;
};

/// Gives the options, or an exit status after `--help`, `--version` or a mistake.
std::variant<Options, int> parse_options(Side side, int argc, char** argv);

} // namespace taut::tools::file
