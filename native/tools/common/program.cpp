#include "common/program.h"

#include <cstdio>
#include <exception>
#include <string>

#include "common/text.h"

namespace taut::tools {

void print_error(std::string_view program, std::string_view message) {
    const std::string line = std::string(program) + ": " + printable(message) + "\n";
    std::fputs(line.c_str(), stderr);
}

int run_program(std::string_view program, const std::function<int()>& body) {
    try {
        return body();
    } catch (const std::exception& error) {
        print_error(program, error.what());
        return exit_failure;
    }
}

} // namespace taut::tools
