#pragma once

#include "file/link.h"

namespace taut::tools::file {

/// A transfer that succeeded.
struct Receipt {
    Digest digest{};
    std::uint64_t bytes = 0;
    Duration elapsed{};
};

/// Each returns only when the receiver has the whole file, verified, and otherwise throws.
Receipt send(const Options& options);
Receipt receive(const Options& options);

/// Makes a role on `link`, plays it to the end and parts from the other end.
template <typename SomeRole, typename... Arguments>
Receipt play(Link& link, Arguments&&... arguments) {
    Receipt receipt;
    try {
        SomeRole role(link, std::forward<Arguments>(arguments)...);
        link.run(role);
        receipt = {role.digest(), role.progress().done, link.elapsed()};
    } catch (const std::exception& error) {
        link.abandon(error.what());
        throw;
    }
    link.close();
    return receipt;
}

/// All of `send_file` or `recv_file`. Gives the exit status.
int transfer_main(Side side, int argc, char** argv);

} // namespace taut::tools::file
