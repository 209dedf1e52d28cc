#pragma once

#include <string>

#include "taut/sim_net.h"

namespace taut::bench {

struct LinkOptions {
    std::string name = "taut"; ///< The namespaces are `<name>-a` and `<name>-b`.
    std::string backend = "auto";
    std::uint64_t seed = 1;
    Impairments impairments{.loss = 0.05,
                            .delay = std::chrono::milliseconds(30),
                            .jitter = std::chrono::milliseconds(10),
                            .dup = 0.005,
                            .reorder = 0.01};
};

/// Joins two named namespaces, checks the link, prints what it found and then `ready`, and carries
/// the link until the process is killed.
[[noreturn]] void serve_link(const LinkOptions& options);

} // namespace taut::bench
