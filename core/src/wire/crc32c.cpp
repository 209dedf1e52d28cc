#include "wire/crc32c.h"

#include "wire/bytes.h"

#if defined(__x86_64__)
#include <nmmintrin.h>
#include <wmmintrin.h>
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

std::uint64_t word_at(ByteSpan data, std::size_t index) {
    return load_little_endian<std::uint64_t>(&data[8 * index]);
}

std::uint32_t add_word(std::uint32_t state, std::uint64_t word) {
    word ^= state;
    state = 0;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < 8; ++i) {
        state ^= tables[7 - i][(word >> (8 * i)) & 0xff];
    }
    return state;
}

using WordPair [[gnu::vector_size(16)]] = std::uint64_t;

/// The square of x^209 + x^144 + x^54 + x^39 + x^14 + 1 is a multiple of the polynomial, so a bit
/// can be cleared by flipping those this far after it, with no table (arXiv:2412.16398).
constexpr std::array<std::size_t, 5> lags = {130, 310, 340, 390, 418};
constexpr std::size_t pairs_reached = lags.back() / 128 + 1;

/// Clears all but the last few pairs of words, and leaves those to the tables.
std::uint32_t add_pairs(std::uint32_t state, ByteSpan data, std::size_t pairs) {
    // `flips[n]` is for the two words that start `n - 1` words from the pair being read.
    std::array<WordPair, 2 * pairs_reached + 1> flips{WordPair{0, state}};
    const auto take = [&](std::size_t pair) {
        const WordPair read = {word_at(data, 2 * pair), word_at(data, 2 * pair + 1)};
        const WordPair flipped = read ^ flips[1] ^ WordPair { flips[0][1], flips[2][0] };
        flips = {flips[2], flips[3], flips[4], flips[5], flips[6], flips[7], flips[8]};
        return flipped;
    };
    for (std::size_t pair = 0; pair < pairs - pairs_reached; ++pair) {
        const WordPair cleared = take(pair);
#pragma GCC unroll 5
        for (const std::size_t lag : lags) {
            flips[lag / 64 - 1] ^= cleared << (lag % 64);
            flips[lag / 64] ^= cleared >> (64 - lag % 64);
        }
    }
    state = 0;
    for (std::size_t pair = pairs - pairs_reached; pair < pairs; ++pair) {
        const WordPair left = take(pair);
        state = add_word(add_word(state, left[0]), left[1]);
    }
    return state;
}

#if defined(__x86_64__)
constexpr std::size_t shortest_lane = 4; // In words.
constexpr std::size_t longest_lane = 64;

/// `shifts[n]` is x^(64 n - 33). Multiplying a state by it, then taking the CRC of the product,
/// has the effect of `n` zero words.
constexpr auto shifts = [] {
    std::array<std::uint32_t, 2 * longest_lane + 1> made{0, 1};
    for (std::size_t words = 2; words < made.size(); ++words) {
        made[words] = made[words - 1];
        for (int byte = 0; byte < 8; ++byte) {
            made[words] = (made[words] >> 8) ^ tables[0][made[words] & 0xff];
        }
    }
    return made;
}();

[[gnu::target("sse4.2,pclmul")]] std::uint64_t shifted(std::uint64_t state, std::size_t words) {
    const __m128i product = _mm_clmulepi64_si128(_mm_cvtsi64_si128(static_cast<long long>(state)),
                                                 _mm_cvtsi64_si128(shifts[words]), 0);
    return _mm_crc32_u64(0, static_cast<std::uint64_t>(_mm_cvtsi128_si64(product)));
}

[[gnu::target("sse4.2,pclmul"), gnu::hot]] std::uint32_t crc32c_sse(ByteSpan data,
                                                                    std::uint32_t previous) {
    std::uint64_t wide = ~previous;
    // The instruction takes three cycles but can start in each, so three lanes run side by side.
    while (data.size() >= 24 * shortest_lane) {
        const std::size_t lane = std::min(data.size() / 48 * 2, longest_lane);
        std::uint64_t second = 0;
        std::uint64_t third = 0;
#pragma GCC unroll 2
        for (std::size_t i = 0; i < lane; ++i) {
            wide = _mm_crc32_u64(wide, word_at(data, i));
            second = _mm_crc32_u64(second, word_at(data, lane + i));
            third = _mm_crc32_u64(third, word_at(data, 2 * lane + i));
        }
        wide = shifted(wide, 2 * lane) ^ shifted(second, lane) ^ third;
        data = data.subspan(24 * lane);
    }
    for (; data.size() >= 8; data = data.subspan(8)) {
        wide = _mm_crc32_u64(wide, word_at(data, 0));
    }
    auto state = static_cast<std::uint32_t>(wide);
    const std::byte* next = data.data();
    if ((data.size() & 4) != 0) {
        state = _mm_crc32_u32(state, load_little_endian<std::uint32_t>(next));
        next += 4;
    }
    if ((data.size() & 2) != 0) {
        state = _mm_crc32_u16(state, load_little_endian<std::uint16_t>(next));
        next += 2;
    }
    if ((data.size() & 1) != 0) {
        state = _mm_crc32_u8(state, std::to_integer<std::uint8_t>(*next));
    }
    return ~state;
}
#endif

} // namespace

[[gnu::noinline]] std::uint32_t crc32c_portable(ByteSpan data, std::uint32_t previous) {
    std::uint32_t state = ~previous;
    if (const std::size_t pairs = data.size() / 16; pairs > pairs_reached) {
        state = add_pairs(state, data, pairs);
        data = data.subspan(16 * pairs);
    }
    for (; data.size() >= 8; data = data.subspan(8)) {
        state = add_word(state, word_at(data, 0));
    }
    for (const std::byte byte : data) {
        state = (state >> 8) ^ tables[0][(state & 0xff) ^ std::to_integer<std::uint8_t>(byte)];
    }
    return ~state;
}

std::uint32_t crc32c(ByteSpan data, std::uint32_t previous) {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("pclmul")) [[likely]] {
        return crc32c_sse(data, previous);
    }
#elif defined(__ARM_FEATURE_CRC32) && defined(__AARCH64EL__)
    // Asking an Arm CPU takes a system call, so the compiler's target decides there.
    std::uint32_t state = ~previous;
    for (; data.size() >= 8; data = data.subspan(8)) {
        state = __crc32cd(state, word_at(data, 0));
    }
    previous = ~state;
#endif
    return crc32c_portable(data, previous);
}

} // namespace taut::wire
