#pragma once

#include <optional>

#include <CLI/CLI.hpp>

#include "common/program.h"

namespace taut::tools {

/// Adds `--version` and parses. Gives an exit status if the program has no more to do: after
/// `--help`, `--version` or a mistake.
inline std::optional<int> parse_command_line(CLI::App& app, int argc, char** argv) {
    app.set_version_flag("--version", app.get_name() + " " TAUT_VERSION);
    try {
        app.parse(argc, argv);
        return std::nullopt;
    } catch (const CLI::Success& request) {
        return app.exit(request);
    } catch (const CLI::ParseError& error) {
        print_error(app.get_name(), std::string(error.what()) + " (see --help)");
        return exit_usage;
    }
}

} // namespace taut::tools
