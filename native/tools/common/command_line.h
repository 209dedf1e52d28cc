#pragma once

#include <optional>

#include <CLI/CLI.hpp>

#include "common/program.h"
#include "common/quantity.h"
#include "keys/protection.h"

namespace taut::tools {

inline CLI::Option* add_quantity(CLI::App& app, const std::string& flag,
                                 const std::string& placeholder, const std::string& help,
                                 const Quantity& quantity,
                                 const std::function<void(double)>& store) {
    const auto parse = [=](const std::string& text) {
        try {
            store(quantity.read(text));
        } catch (const std::invalid_argument& mistake) {
            throw CLI::ValidationError(flag, mistake.what());
        }
    };
    return app.add_option_function<std::string>(flag, parse, help)->type_name(placeholder);
}

inline void add_protection_flags(CLI::App& app, Protection& protection) {
    // Not a plain option, which would take an empty name for no name, and so turn sealing off.
    const auto store = [&protection](const std::string& name) { protection.key_file = name; };
    const auto store_identity = [&protection](const std::string& name) {
        protection.identity = name;
    };
    auto* const key_file = app.add_option_function<std::string>(
                                  "--key-file", store, "Encrypt with keys from taut keygen")
                               ->type_name("FILE");
    app.add_option_function<std::string>("--identity", store_identity,
                                         "Encrypt as one member of a fleet, from taut ca issue")
        ->type_name("FILE")
        ->excludes(key_file);
    app.add_flag("--allow-plaintext", protection.allow_plaintext,
                 "Go beyond loopback with no key: anybody can read and forge");
    app.add_option("--key-log", protection.key_log, "Append every key in use, to read a capture")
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
