#pragma once

#include <string>

#include "rig/narrows.h"

namespace taut::bench {

struct LinkOptions {
    std::string name = "taut"; ///< The namespaces are `<name>-a`, `<name>-b` and so on.
    std::size_t hosts = 2;
    std::string backend = "auto";
    std::uint64_t seed = 1;
    Impairments impairments{.loss = 0.05,
                            .delay = std::chrono::milliseconds(30),
                            .jitter = std::chrono::milliseconds(10),
                            .dup = 0.005,
                            .reorder = 0.01};
    std::optional<std::size_t> mtu;
    Narrows out;         ///< Towards a later letter.
    Narrows back;        ///< If it is not set, the same as `out`.
    bool shared = false; ///< All ways take turns on one half-duplex channel, which `out` describes.
};

/// Joins named namespaces, checks the link, prints what it found and then `ready`, and carries
/// the link until the process is killed.
[[noreturn]] void serve_link(const LinkOptions& options);

} // namespace taut::bench
