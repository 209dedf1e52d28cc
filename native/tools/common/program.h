#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace taut::tools {

inline constexpr int exit_failure = 1;
inline constexpr int exit_usage = 2;

/// Follows "it", or a peer's name.
inline constexpr const char* speaks_another_version =
    "speaks another version of taut's wire format: upgrade every end together";

/// `program: message`, as one line that is safe for a terminal.
std::string error_line(std::string_view program, std::string_view message);

/// Prints that line on stderr, and waits for room if it must.
void print_error(std::string_view program, std::string_view message);

/// Gives the exit status of `body`. An exception becomes one line on stderr, and `exit_usage` if
/// it is a `std::invalid_argument`, or else `exit_failure`.
int run_program(std::string_view program, const std::function<int()>& body);

} // namespace taut::tools
