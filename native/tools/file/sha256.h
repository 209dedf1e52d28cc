#pragma once

#include <sodium.h>

#include <stdexcept>

#include "file/protocol.h"

namespace taut::tools::file {

class Sha256 {
public:
    Sha256() {
        if (sodium_init() < 0) {
            throw std::runtime_error("cannot start libsodium");
        }
        crypto_hash_sha256_init(&state_);
    }

    void add(ByteSpan bytes) {
        crypto_hash_sha256_update(&state_, reinterpret_cast<const unsigned char*>(bytes.data()),
                                  bytes.size());
    }

    /// Of the bytes added so far.
    Digest digest() const {
        crypto_hash_sha256_state spent = state_;
        Digest result{};
        crypto_hash_sha256_final(&spent, result.data());
        return result;
    }

private:
    crypto_hash_sha256_state state_{};
};

inline std::string to_hex(const Digest& digest) {
    std::array<char, 2 * sizeof digest + 1> text{};
    return sodium_bin2hex(text.data(), text.size(), digest.data(), digest.size());
}

} // namespace taut::tools::file
