#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace taut::tools {

struct CaOptions {
    enum class Command : std::uint8_t { Init, Issue, Revoke, Retire };

    Command command = Command::Init;
    std::string authority; ///< For `Init`, the one to replace, if any.
    std::string name;
    std::string out;
    std::vector<std::string> join;
    std::string cluster;
    bool for_good = false;
};

/// `taut ca`. It gives the exit status.
int run_ca(const CaOptions& options);

} // namespace taut::tools
