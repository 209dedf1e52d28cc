#pragma once

#include <functional>
#include <string_view>

namespace taut::tools {

inline constexpr int exit_failure = 1;
inline constexpr int exit_usage = 2;

/// Prints `program: message` on stderr, as one line that is safe for a terminal.
void print_error(std::string_view program, std::string_view message);

/// Gives the exit status of `body`. An exception becomes one line on stderr, and `exit_usage` if
/// it is a `std::invalid_argument`, or else `exit_failure`.
int run_program(std::string_view program, const std::function<int()>& body);

} // namespace taut::tools
