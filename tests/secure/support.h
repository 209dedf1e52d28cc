#pragma once

#include <numeric>
#include <string>
#include <vector>

#include "support/bytes.h"
#include "taut/secure.h"

namespace taut::test {

/// The key whose bytes count up from `first`.
inline Key counting_key(unsigned char first) {
    std::array<unsigned char, 32> secret{};
    std::iota(secret.begin(), secret.end(), first);
    return Key(std::as_bytes(std::span(secret)));
}

} // namespace taut::test
