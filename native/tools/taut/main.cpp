// The command line of `taut`. CLI11 is slow to compile, so no other file of this program has it.

#include "common/command_line.h"

namespace taut::tools {
namespace {

/// What the chosen subcommand does, set while parsing. It gives the exit status.
using Action = std::function<int()>;

int run(int argc, char** argv) {
    CLI::App app("Reliable UDP for small messages on lossy, closed meshes.", "taut");
    app.require_subcommand(0, 1);
    Action action = [&app] {
        std::cerr << app.help();
        return exit_usage;
    };

    const auto status = parse_command_line(app, argc, argv);
    return status ? *status : action();
}

} // namespace
} // namespace taut::tools

int main(int argc, char** argv) {
    return taut::tools::run_program("taut", [&] { return taut::tools::run(argc, argv); });
}
