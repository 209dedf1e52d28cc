#pragma once

#include <optional>

#include <CLI/CLI.hpp>

#include "common/program.h"

namespace taut::tools {

/// Not a plain option, which would take an empty name for no name, and so turn sealing off.
inline void add_key_file_option(CLI::App& app, std::optional<std::string>& path) {
    const auto store = [&path](const std::string& name) { path = name; };
    app.add_option_function<std::string>("--key-file", store, "Encrypt with keys from taut keygen")
        ->type_name("FILE");
}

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
