#pragma once

#include <sodium.h>

#include <cstddef>
#include <span>
#include <stdexcept>

namespace taut::secure {

/// Must come before any other use of libsodium. Thread-safe, and harmless to repeat.
inline void start_sodium() {
    if (sodium_init() < 0) {
        throw std::runtime_error("taut: libsodium could not start");
    }
}

inline const unsigned char* readable(std::span<const std::byte> bytes) {
    return reinterpret_cast<const unsigned char*>(bytes.data());
}

inline unsigned char* writable(std::span<std::byte> bytes) {
    return reinterpret_cast<unsigned char*>(bytes.data());
}

/// Wipes a buffer at the end of a scope, however that ends.
class WipeOnExit {
public:
    explicit WipeOnExit(std::span<std::byte> bytes) : bytes_(bytes) {}
    WipeOnExit(const WipeOnExit&) = delete;
    WipeOnExit& operator=(const WipeOnExit&) = delete;
    ~WipeOnExit() { sodium_memzero(bytes_.data(), bytes_.size()); }

private:
    std::span<std::byte> bytes_;
};

} // namespace taut::secure
