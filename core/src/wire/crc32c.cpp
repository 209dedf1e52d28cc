#include "wire/crc32c.h"

#include <array>
#include <cstring>

#if defined(__x86_64__)
#include <nmmintrin.h>
#elif defined(__ARM_FEATURE_CRC32) && defined(__AARCH64EL__)
#include <arm_acle.h>
#endif

namespace taut::wire {
namespace {

constexpr std::uint32_t reflected_polynomial = 0x82f63b78;

using Table = std::array<std::uint32_t, 256>;

/// `tables[n][b]` is the effect of byte `b` followed by `n` zero bytes.
constexpr std::array<Table, 8> tables = [] {
    std::array<Table, 8> made{};
    for (std::uint32_t byte = 0; byte < 256; ++byte) {
        std::uint32_t state = byte;
        for (Table& table : made) {
            for (int bit = 0; bit < 8; ++bit) {
                state = (state >> 1) ^ ((state & 1) != 0 ? reflected_polynomial : 0);
            }
            table[byte] = state;
        }
    }
    return made;
}();

[[maybe_unused]] std::uint64_t load_word(ByteSpan data) {
    std::uint64_t word = 0;
    std::memcpy(&word, data.data(), sizeof word);
    return word;
}

#if defined(__x86_64__)
__attribute__((target("sse4.2"))) std::uint32_t crc32c_sse(ByteSpan data, std::uint32_t previous) {
    std::uint64_t wide = ~previous;
    for (; data.size() >= 8; data = data.subspan(8)) {
        wide = _mm_crc32_u64(wide, load_word(data));
    }
    auto state = static_cast<std::uint32_t>(wide);
    for (const std::byte byte : data) {
        state = _mm_crc32_u8(state, std::to_integer<std::uint8_t>(byte));
    }
    return ~state;
}
#endif

} // namespace

std::uint32_t crc32c_portable(ByteSpan data, std::uint32_t previous) {
    std::uint32_t state = ~previous;
    for (; data.size() >= 8; data = data.subspan(8)) {
        const auto at = [&](std::size_t i) { return std::to_integer<std::uint8_t>(data[i]); };
        state = tables[7][at(0) ^ (state & 0xff)] ^ tables[6][at(1) ^ ((state >> 8) & 0xff)] ^
                tables[5][at(2) ^ ((state >> 16) & 0xff)] ^ tables[4][at(3) ^ (state >> 24)] ^
                tables[3][at(4)] ^ tables[2][at(5)] ^ tables[1][at(6)] ^ tables[0][at(7)];
    }
    for (const std::byte byte : data) {
        state = (state >> 8) ^ tables[0][(state & 0xff) ^ std::to_integer<std::uint8_t>(byte)];
    }
    return ~state;
}

std::uint32_t crc32c(ByteSpan data, std::uint32_t previous) {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("sse4.2")) {
        return crc32c_sse(data, previous);
    }
#elif defined(__ARM_FEATURE_CRC32) && defined(__AARCH64EL__)
    // Asking an Arm CPU takes a system call, so the compiler's target decides there.
    std::uint32_t state = ~previous;
    for (; data.size() >= 8; data = data.subspan(8)) {
        state = __crc32cd(state, load_word(data));
    }
    previous = ~state;
#endif
    return crc32c_portable(data, previous);
}

} // namespace taut::wire
