#include "keygen.h"

#include <sys/stat.h>
#include <unistd.h>

#include <iostream>

#include "common/program.h"
#include "keys/sealing.h"

namespace taut::tools {
namespace {

bool everyone_may_read_output() {
    struct stat output{};
    return fstat(STDOUT_FILENO, &output) == 0 && S_ISREG(output.st_mode) &&
           (output.st_mode & S_IROTH) != 0;
}

} // namespace

int run_keygen() {
    if (!(std::cout << new_key_line() << '\n' << std::flush)) {
        throw std::runtime_error("cannot write the key to standard output");
    }
    if (everyone_may_read_output()) {
        // A comment, in case standard error goes to the same file.
        std::cerr << "# taut: every user may read this key's file; `chmod 600` it\n";
    }
    return 0;
}

} // namespace taut::tools
