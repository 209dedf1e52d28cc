#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "taut/types.h"

namespace taut::lab {

/// A fast 64-bit hash that is the same on every platform. It tells runs apart, and is no defence
/// against somebody who wants a collision.
class Digest {
public:
    Digest& add(std::uint64_t word) {
        state_ = (state_ ^ word) * 0x9e3779b97f4a7c15;
        state_ ^= state_ >> 29;
        return *this;
    }

    Digest& add(ByteSpan bytes) {
        add(bytes.size());
        for (; bytes.size() >= 8; bytes = bytes.subspan(8)) {
            add(little_endian(bytes.first(8)));
        }
        return add(little_endian(bytes));
    }

    std::uint64_t value() const { return Digest(*this).add(1).add(2).state_; }

    /// Of at most eight bytes.
    static std::uint64_t little_endian(ByteSpan bytes) {
        std::array<std::byte, 8> word{};
        std::ranges::copy(bytes, word.begin());
        if constexpr (std::endian::native == std::endian::big) {
            std::ranges::reverse(word);
        }
        return std::bit_cast<std::uint64_t>(word);
    }

private:
    std::uint64_t state_ = 0x7461757420736d31;
};

} // namespace taut::lab
