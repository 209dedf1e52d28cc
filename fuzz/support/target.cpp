#include "support/target.h"

#include <cstdio>
#include <cstdlib>

namespace taut::fuzz {

void require(bool holds, const char* promise) {
    if (!holds) {
        std::fprintf(stderr, "broken promise: %s\n", promise);
        std::abort();
    }
}

} // namespace taut::fuzz
